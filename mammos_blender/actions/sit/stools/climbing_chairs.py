"""A chair at a table, for somebody whose feet will not reach the floor.

They turn it towards themselves, hitch up on to it from the front, and pull themselves round to the table.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

import numpy as np

from ....body.ik import ARMS
from ....body.kinematics import Pose
from ....body.limbs import Aim, aim, palm_on
from ....body.skeleton import Body
from ....core.numeric import UP, Floats, direction, ease, frames, unit
from ....motion.curves import SPINE, turned
from ....plan.places.candidates import OFF_CELL
from ....plan.types import NO_REASON, Anchor, Misfit
from ....scene.floor.walkable import nearest_cell
from ....scene.types import Seat
from ..chairs.access import TightSeat
from ..chairs.at_table import sitter_depth
from ..chairs.level_frames import carried, displacement, point_of, shifted, within
from ..chairs.types import NoRoom
from ..chairs.way_in import drawn_out
from .mounting import BRUSH, Drawing, Hitch, Mount, hands_at_table

DRAWING, SCOOTING = frames(1.0), frames(1.3)
GAPS = (-0.04, 0.04, 0.12, 0.2)  # metres from the seat's edge to the table's, in the end
FURTHEST_IN = 0.2  # metres past where the artist put it
BACKS, TURNS = (0.05, 0.15, 0.25, 0.4), (1.15, -1.15, 1.5, -1.5)  # metres and radians, for getting on
ANKLES_AHEAD = np.arange(0.15, 0.3, 0.03)  # metres from the seat's edge
TRIED = 5


def climbed_chair(tight: TightSeat, body: Body, rng: np.random.Generator) -> Anchor | Misfit:
    with suppress(NoRoom):
        for out, spot in islice(_ways_out(tight), TRIED):
            field, seat = tight.movable.with_chair_at(out), _seat_at(tight, out)
            anchor = Mount(seat, seat, out[:3], spot).fit_in(field, body, rng)
            if not (isinstance(anchor, Anchor) and isinstance(hitch := anchor.routine, Hitch)):
                continue
            if (end := _way_in(tight, body, anchor.pose, out)) is not None:
                near = tight.movable.with_chair_at(end)
                pose = hands_at_table(near, body, carried(anchor.pose, out, end), _seat_at(tight, end), rng)
                more, held = DRAWING + SCOOTING, shifted(end, np.array([0.0, 0.25]))[:, :3]
                hitch = replace(hitch, settling=hitch.settling + more, leaving=hitch.leaving + more, held=held)
                drawing, loads = Drawing(tight.home, out, end, field), tight.movable.around.chair.loads
                swept = np.vstack([hitch.swept, shifted(out, -0.15)[:3], held])
                return replace(anchor, pose=pose, routine=replace(hitch, drawing=drawing, swept=swept, moves=loads))
    return NO_REASON


def _seat_at(tight: TightSeat, stand: Floats) -> Seat:
    return replace(tight.seat, edge=point_of(stand, within(tight.home, tight.seat.edge)), heading=float(stand[3]))


def _ways_out(tight: TightSeat) -> Iterator[tuple[Floats, Floats]]:
    """Stands for the chair, each with a spot before it. Raises NoRoom."""
    around, floor = tight.movable.around, tight.site.floor
    for back, turn in product(BACKS, TURNS * around.chair.turns):
        spots = shifted(out := shifted(tight.home, -back, 0, turn), tight.seat.depth / 2 + ANKLES_AHEAD)[:, :3]
        walkable = nearest_cell(floor, spots, floor.region == floor.region[tight.cell])[1] < OFF_CELL
        if walkable.any() and around.lets_pass(drawn_out(tight.home, out, np.linspace(0, 1, 10)))[-1]:
            yield out, spots[walkable.argmax()]


def _way_in(tight: TightSeat, body: Body, pose: Pose, out: Floats) -> Floats | None:
    """The chair's stand as near the table as it gets with its sitter."""
    around = tight.movable.around
    to_table = within(around.square, around.table.edge[:3])[0] - tight.seat.depth / 2 if around.table else 0.0
    for gap in GAPS:
        end = shifted(around.square, min(to_table - gap, FURTHEST_IN))
        way = drawn_out(end, out, np.linspace(1, 0, 10))
        if (
            around.lets_pass(way)[-1]
            and sitter_depth(tight.movable.fixed, body, carried(pose, out, way)).max() < BRUSH / 2
        ):
            return end
    return None


def turning_it_out(hitch: Hitch, drawing: Drawing, body: Body, standing: Pose) -> tuple[Pose, Floats]:
    """With a tug at its nearer front corner. Gives the chair's (T, 4) stands too."""
    time, behind = np.linspace(0, 1, len(standing)), -direction(hitch.side.heading)
    stands, holding = (
        drawn_out(drawing.home, drawing.out, ease(time, 0.25, 0.9)),
        ease(time, 0, 0.3) * ease(time, 1, 0.6),
    )
    side, depth = int(drawing.out[3] > drawing.home[3]), hitch.side.depth
    corner = np.array([depth / 2, (2 * side - 1) * depth / 2, hitch.side.edge[2] - drawing.home[2] + 0.08])
    turned_to = turned(standing, SPINE, np.outer(holding, (0.03, 0, (0.3, -0.3)[side]))[:, None])
    outwards = (2 * side - 1) * np.cross(UP, behind)
    hand = palm_on(side, unit(behind + outwards - UP), unit(UP + 0.5 * (behind + outwards)))
    grip = point_of(drawn_out(drawing.home, drawing.out, 0.6 * ease(time, 0.25, 0.75)), corner) + 0.05 * outwards
    return aim(body.rest, turned_to, ARMS[side], Aim(grip, behind + outwards - 0.5 * UP, hand), holding), stands


def scooting_in(hitch: Hitch, drawing: Drawing, held: Pose, count: int) -> tuple[Pose, Floats]:
    """In two heaves. Gives the chair's (T, 4) stands too."""
    time = np.linspace(0, 1, count)
    stands = drawn_out(drawing.end, drawing.out, 1 - 0.3 * ease(time, 0, 0.45) - 0.7 * ease(time, 0.35, 0.85))
    poses = hitch.settled.pose.towards(carried(held, drawing.end, drawing.out), ease(time, 0.45, 0.95))
    heaves = 0.07 * np.sin(2 * np.pi * time) ** 2
    poses = turned(poses, SPINE, np.outer(heaves, (1, 0, 0))[:, None])
    return poses.moved(*displacement(drawing.out, stands)), stands
