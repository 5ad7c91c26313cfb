"""What a director's note changes: each cast is populated, and again with one person leaving one step 2 s later.

python -m benchmarks.notes SCENES_FOLDER SCENE.STORY.json ...
"""

import argparse
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from mammos_blender import Cast, Report, populate, read_cast
from mammos_blender.blender import blend_files
from mammos_blender.blender.data import stored_traces
from mammos_blender.core.numeric import Floats, length

DELAY = 2.0  # seconds


def _played(cast: Cast) -> tuple[Report, Floats]:
    report, baked = populate(cast), stored_traces.recall(bpy.context.scene).values()
    return report, np.array([stay.pin for each in baked for stay in each.trace(np.zeros(3)).stays])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("casts", type=Path, nargs="+")
    args = parser.parse_args()
    rng, outcomes = np.random.default_rng(0), []
    for path in args.casts:
        blend_files.open_scene(args.scenes / f"{path.name.partition('.')[0]}.blend")
        report, places = _played(cast := read_cast(path))
        choices = [(who, number) for who, each in enumerate(cast.people) for number in range(len(each.steps) - 1)]
        who, number = choices[rng.integers(len(choices))]
        frame, people = report.people[who].steps[number].end + round(DELAY * report.fps), list(cast.people)
        steps = list(people[who].steps)
        steps[number] = replace(steps[number], leave_at=frame)
        people[who] = replace(people[who], steps=tuple(steps))
        noted, moved = _played(replace(cast, people=tuple(people)))
        met, told = noted.people[who].steps[number].end == frame, [w for w in noted.warnings if "leaves at" in w]
        outcomes.append((met, bool(told), float(length(moved - places).max())))
        print(f"{path.stem}: {'met' if met else 'NOT MET'}, places moved {outcomes[-1][2]:.2f} m", *told, flush=True)
    met_count, refused, _ = np.sum(outcomes, 0)
    print(f"{met_count:.0f} met and {refused:.0f} refused of {len(outcomes)}; at most {np.max(outcomes, 0)[2]:.2f} m")


if __name__ == "__main__":
    main()
