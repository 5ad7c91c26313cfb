"""How long a change to one person takes, from the click to the keys, once the scene has been populated.

python -m benchmarks.reroll SCENE.blend CAST.json

Each person in turn is re-rolled, and then given a note: to hold their last step a second longer, by Update Changed.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from mammos_blender import Cast, read_cast
from mammos_blender.blender import addon, blend_files
from mammos_blender.blender.populate import Snapshot, bake_scene, populate_scene, read_scene
from mammos_blender.core.work import finished
from mammos_blender.worker import jobs


def _seconds(label: str, read: Callable[[], Snapshot]) -> float:
    began = time.perf_counter()
    reading = read()
    sent = time.perf_counter()
    performance = jobs.call(*reading.problem)
    solved = time.perf_counter()
    report = finished(bake_scene(reading, performance))
    ended = time.perf_counter()
    stages = f"read {sent - began:.2f}, solve {solved - sent:.2f}, bake {ended - solved:.2f}"
    print(f"{label}: {ended - began:.2f} s ({stages})", *report.warnings, sep="\n  ")
    return ended - began


def _with_note(cast: Cast, name: str) -> Cast:
    people = [*cast.people]
    who = [person.name for person in people].index(name)
    *steps, last = people[who].steps
    people[who] = replace(people[who], steps=(*steps, replace(last, seconds=last.least_seconds + 1)))
    return replace(cast, people=tuple(people))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("cast", type=Path)
    args = parser.parse_args()
    cast, notes = read_cast(args.cast), []
    names = [person.name for person in cast.people]
    blend_files.open_scene(args.scene)
    with addon.registered():
        first = populate_scene(cast)
        print(f"{len(names)} people, {(first.frame_end - first.frame_start) / first.fps:.0f} s of story")
        rerolls = [_seconds(f"Re-roll {name}", partial(read_scene, cast, reroll=name)) for name in names]
        for name in names:
            populate_scene(cast)
            notes.append(_seconds(f"Note to {name}", partial(read_scene, _with_note(cast, name), only_changes=True)))
    for label, totals in (("Re-rolls", rerolls), ("Notes", notes)):
        print(f"{label}: median {statistics.median(totals):.2f} s, longest {max(totals):.2f} s")


if __name__ == "__main__":
    main()
