"""How long re-rolling one person takes, from the click to the keys, once the scene has been populated.

python -m benchmarks.reroll SCENE.blend CAST.json [--takes N]
"""

import argparse
import statistics
import time
from dataclasses import replace
from pathlib import Path

from mammos_blender import read_cast
from mammos_blender.blender import addon, blend_files
from mammos_blender.blender.populate import bake_scene, populate_scene, read_scene
from mammos_blender.core.work import finished
from mammos_blender.worker import jobs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("cast", type=Path)
    parser.add_argument("--takes", type=int, default=1, help="of each person")
    args = parser.parse_args()
    cast, totals = read_cast(args.cast), []
    blend_files.open_scene(args.scene)
    with addon.registered():
        first = populate_scene(cast)
        print(f"{len(cast.people)} people, {(first.frame_end - first.frame_start) / first.fps:.0f} s of story")
        for take in range(args.takes):
            retaken = replace(cast, people=tuple(replace(person, take=take) for person in cast.people))
            for person in cast.people:
                began = time.perf_counter()
                reading = read_scene(retaken, reroll=person.name)
                read = time.perf_counter()
                performance = jobs.call(*reading.problem)
                solved = time.perf_counter()
                report = finished(bake_scene(reading, performance))
                totals.append(time.perf_counter() - began)
                stages = f"read {read - began:.2f}, solve {solved - read:.2f}, bake {began + totals[-1] - solved:.2f}"
                print(f"{person.name}: {totals[-1]:.2f} s ({stages})", *report.warnings, sep="\n  ")
    print(f"median {statistics.median(totals):.2f} s, longest {max(totals):.2f} s")


if __name__ == "__main__":
    main()
