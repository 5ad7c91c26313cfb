"""Which of a scene's chairs at tables can be used, how, and the CPU time that each takes to plan and to play.

python -m benchmarks.chairs SCENE.blend
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from mammos_blender.actions.sit.chairs import taking_a_seat  # noqa: F401  registers its routine
from mammos_blender.actions.sit.chairs.access import tucked_places
from mammos_blender.actions.sit.chairs.taking_a_seat import take_seat
from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.plan.poses.standing import standing_pose
from mammos_blender.plan.types import Misfit, Visit
from mammos_blender.scene.survey import survey

from .survey import _read

BODIES = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=Path)
    with ProcessPoolExecutor(1, get_context("spawn")) as blender:  # the bpy module can hang at exit
        geometry = blender.submit(_read, parser.parse_args().scene).result()
    scene, rng = survey(geometry), np.random.default_rng(0)
    bodies = [make_figure(rng).body for _ in range(BODIES)]
    standing_pose(bodies[0], rng)  # loads the network
    places, costs = tucked_places(scene), []
    for number, access in enumerate(places.access):
        body, start = bodies[number % BODIES], time.process_time()
        if isinstance(anchor := access.fit(scene, body, rng), Misfit):
            print(f"{number}: {anchor.problem}")
            continue
        planned, total = time.process_time(), anchor.settling + anchor.leaving
        visit = Visit(anchor, 0, anchor.settling, anchor.settling, total)
        moved = take_seat(anchor.routine, body, visit).moved
        costs.append((planned - start, time.process_time() - planned))
        print(f"{number}: {'pulled out' if moved else 'taken from the side'}")
    print(f"{len(costs)} of {len(places)} can be used")
    if costs:
        print("median CPU seconds: {:.2f} to plan, {:.2f} to play".format(*np.median(costs, axis=0)))


if __name__ == "__main__":
    main()
