"""Which of a scene's chairs at tables can be used, how, and the CPU time that each takes to plan and to play.

python -m benchmarks.chairs SCENE.blend
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from mammos_blender.actions.sit.chairs.access import tight_places
from mammos_blender.actions.sit.chairs.taking_a_seat import take_seat
from mammos_blender.actions.sit.chairs.types import EARLY, REACH
from mammos_blender.actions.sit.stools.mounting import is_high
from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.cast.action_table import Posture
from mammos_blender.motion.gait.stepping import step_through
from mammos_blender.motion.take import take_of
from mammos_blender.plan.poses.standing import standing_pose
from mammos_blender.plan.types import Anchor, Itinerary, Misfit, Visit
from mammos_blender.scene.survey import survey

from .survey import _read

BODIES = 4
WAIT = EARLY + REACH  # frames on the spot, in the place of a walk


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=Path)
    with ProcessPoolExecutor(1, get_context("spawn")) as blender:  # the bpy module can hang at exit
        geometry = blender.submit(_read, parser.parse_args().scene).result()
    scene, rng = survey(geometry), np.random.default_rng(0)
    bodies = [make_figure(rng).body for _ in range(BODIES)]
    standing_pose(bodies[0], rng)  # loads the network
    low = [seat for seat in scene.seats if not is_high(seat)]
    places, costs = tight_places(scene, low, set(low)), []
    for number, access in enumerate(places.access):
        body, start = bodies[number % BODIES], time.process_time()
        if isinstance(anchor := access.fit(scene, body, rng), Misfit):
            print(f"{number}: {anchor.problem}")
            continue
        planned, seated = time.process_time(), WAIT + anchor.settling
        stand, last = Anchor(Posture.STANDING, anchor.grounded, anchor.spot, anchor.heading), 2 * seated
        sit = Visit(anchor, WAIT, seated, seated, last - WAIT)
        visits = Visit(stand, 0, 0, 0, 0), sit, Visit(stand, last, last, last, last)
        way = Itinerary(visits, np.tile(anchor.spot, (last + 1, 1)), np.full(last + 1, anchor.heading))
        stepping = step_through(way, body, scene.field)
        moved = take_seat(anchor.routine, sit, take_of(body, stepping.motion, stepping.feet)).moved
        costs.append((planned - start, time.process_time() - planned))
        print(f"{number}: {'pulled out' if moved else 'taken from the side'}")
    print(f"{len(costs)} of {len(places)} can be used")
    if costs:
        print("median CPU seconds: {:.2f} to plan, {:.2f} to play".format(*np.median(costs, axis=0)))


if __name__ == "__main__":
    main()
