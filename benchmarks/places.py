"""The CPU time that choosing and fitting places takes, for a cast or for made-up crowds without pins.

python -m benchmarks.places SCENE.blend [CAST.json] [--crowd PEOPLE STEPS]...
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from mammos_blender.body.figure.casting import Casting
from mammos_blender.body.figure.dressing import cast_figures
from mammos_blender.cast.json_files import read_cast
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.compiled import load_kernels
from mammos_blender.core.numeric import length
from mammos_blender.core.seeds import Seeds
from mammos_blender.nets.pose_net import pose_net
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.survey import survey

from .stages import anchors_of
from .survey import _read

TEAM = 10  # people who talk among themselves
SITTERS = 12  # at most, and otherwise one in four


def made_up(people: int, steps: int) -> Cast:
    """Every third step is a talk with somebody of one's team. Steps and walks take about 24 s each."""
    rng, stories = np.random.default_rng(0), [list[Step]() for _ in range(people)]
    sitters = range(0, people, max(4, people // SITTERS))
    for number in range(steps):
        order = np.concatenate([first + rng.permutation(min(TEAM, people - first)) for first in range(0, people, TEAM)])
        for place, who in enumerate(order.tolist()):
            if number % 3 == 1 and place < people - people % 2:
                stories[who].append(Step("stand", number * people + place // 2, 15))
            else:
                stories[who].append(Step("sit" if who in sitters and number % 3 == 0 else "stand", seconds=12))
    return Cast(tuple(Person(f"P{who}", tuple(story)) for who, story in enumerate(stories)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=Path)
    parser.add_argument("cast", type=Path, nargs="?", help="without pins or things to use")
    parser.add_argument("--crowd", type=int, nargs=2, action="append", default=[], metavar=("PEOPLE", "STEPS"))
    args = parser.parse_args()
    with ProcessPoolExecutor(1, get_context("spawn")) as blender:  # the bpy module can hang at exit
        geometry = blender.submit(_read, args.scene).result()
    casts = {args.cast.name: read_cast(args.cast)} if args.cast else {}
    casts |= {f"{people} people, {steps} steps each": made_up(people, steps) for people, steps in args.crowd}
    pose_net()
    load_kernels()
    print("| Cast | First time | Another seed | That seed again | Median walk | Longest |\n" + "| --- " * 6 + "|")
    for name, cast in casts.items():
        scene, seconds = survey(geometry), []
        for settings in (PlanOptions(Seeds(0)), PlanOptions(Seeds(1)), PlanOptions(Seeds(1))):
            bodies = [figure.body for figure in cast_figures(cast.people, Casting(), settings.seeds)]
            start = time.process_time()
            people = anchors_of(scene, cast, bodies, settings)
            seconds.append(f"{time.process_time() - start:.2f} s")
        walks = [float(length(b.spot - a.spot)) for anchors in people for a, b in pairwise(anchors)] or [0.0]
        print(f"| {name} | {' | '.join(seconds)} | {np.median(walks):.1f} m | {max(walks):.1f} m |")


if __name__ == "__main__":
    main()
