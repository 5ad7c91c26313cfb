"""Fitting one body to a seat that stays where it is: sitting down beside it or askew, and swinging or shuffling in."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from ....body.kinematics import Pose
from ....body.skeleton import Body
from ....cast.action_table import Posture
from ....core.numeric import UP, Bools, Floats, bearing, length, wrap
from ....plan.places.candidates import cells_around
from ....plan.poses.footing import on_ground
from ....plan.poses.resting_arms import rest_arms
from ....plan.poses.standing import set_down, standing_pose
from ....plan.types import Anchor, Approach
from ....scene.field.patches import field_of
from ....scene.triangles import thinned
from ....scene.types import Field, Seat, Site
from .at_table import (
    anchor_of,
    at_table,
    hitched_along,
    hitches_between,
    paced,
    shoes_pass,
    sitter_depth,
    under_hips,
    upright_sitter,
)
from .height_plan import SINKING, Layers
from .level_frames import carried, shifted, within
from .types import EDGING, NoRoom, Seating, Table
from .way_in import through, trouble

# Where the hips end, from their furthest back: metres forward, metres aside, and radians askew. Best first.
_ENDS = product((0.0, 0.05, 0.09, -0.04), (0.0, 0.08, -0.08), (0.0, 0.3, -0.3, 0.6, -0.6))
ENDS = np.array(sorted(_ENDS, key=lambda end: np.abs(end) @ (2, 9, 1)))
# And where they land, from that and to either side.
_SWIVELLING = [
    (ahead, aside, turn)
    for turn in np.radians([30, 60, 75, 90, 105])
    for ahead, aside in ((0.04, 0.06), (0.03, 0.1), (0.0, 0.14))
]
_SHUFFLING = [(0.02, aside, turn) for aside in np.arange(0.28, 1.3, 0.14) for turn in (0.0, 0.7, 1.3)]
LANDINGS = np.array(
    [(0, 0, 0), *(np.multiply(each, (1, side, side)) for each in _SWIVELLING + _SHUFFLING for side in (1, -1))]
)
SQUEEZE = 0.033  # metres that flesh may press in on the way, which refinement then eases
SHUFFLE = 0.3  # metres in one hitch
EVEN = 0.06  # metres by which a seat may rise or dip on the way
TRIED_ENDS, TRIED_LANDINGS = 3, 16
STEPS = (0.2, 1.2)  # metres from where the walk ends to where one sits down
BENDS = np.array([(0, 0), (0.08, 0), (-0.08, 0), (0, 0.08), (0, -0.08)])  # metres, of the middle of those steps


@dataclass(frozen=True, eq=False)
class Fixed:
    site: Site
    seat: Seat
    home: Floats
    table: Table | None
    bare: Field  # of the seat, without what stands before it or over it
    layers: Layers  # of everything


def seated_in_place(fixed: Fixed, body: Body, rng: np.random.Generator) -> tuple[Pose, Floats, Floats]:
    """A sitter on the bare seat, the stand between their feet, and stands (N, 4) for their hips. Raises NoRoom.

    The first is under the pose, and the others are where it fits among the furniture.
    """
    sitter, front = upright_sitter(fixed.bare, body, fixed.seat, fixed.home, rng)
    ends = shifted(back := under_hips(sitter, fixed.home), *ENDS.T)
    ends = ends[_borne(fixed, ends)]
    fitting = sitter_depth(fixed.site.field, body, carried(sitter, back, ends)) < SQUEEZE - 0.005
    if not fitting.any():
        cure = "Leave 0.45 m from its back to the table and 0.2 m over it, or 0.4 m of floor in front"
        raise NoRoom("what stands before it leaves no room for a sitter", cure)
    return sitter, front, np.vstack([back, ends[fitting]])


def hands_on_lap(body: Body, sitter: Pose, heading: float, rng: np.random.Generator) -> Pose:
    """And on no armrest."""
    return rest_arms(field_of(np.zeros((0, 3, 3))), body, sitter, heading, rng)


def slide_in(fixed: Fixed, region: int, body: Body, rng: np.random.Generator) -> Anchor:
    """Raises NoRoom."""
    field, (at_back, front, (back, *ends)) = fixed.site.field, seated_in_place(fixed, body, rng)
    feet, upright = within(back, front[:3])[:2], standing_pose(body, rng)
    for hips in ends[:TRIED_ENDS] + ends[TRIED_ENDS :: max(len(ends) // 2, 1)]:
        sitter = carried(at_back, back, hips)
        for landed, curve in islice(_landings(fixed, region, hips, feet), TRIED_LANDINGS):
            stands = hitches_between(landed, hips, SHUFFLE)
            moving = carried(sitter, hips, hitched_along(stands, 4))
            if not shoes_pass(field, body, moving).all() or sitter_depth(field, body, moving).max() > SQUEEZE:
                continue
            on_lap, pose = hands_on_lap(body, sitter, hips[3], rng), at_table(field, body, sitter, fixed.table, rng)
            landing = Anchor(Posture.SEATED, carried(on_lap, hips, landed), curve[2, :3], float(curve[2, 3]))
            approach, laid = Approach(paced(curve), EDGING, landing, field), None if pose is None else fixed.table
            start = on_ground(field, body, set_down(upright, curve[0, :3], curve[0, 3]))
            seating = Seating(start, 0, 0, stands[:, :3], stands, stands, laid, None, approach=approach)
            return anchor_of(seating, on_lap if pose is None else pose, hips)
    cure = "Leave 0.8 m of floor beside it, or 0.4 m in front"
    raise NoRoom("an arm, a leg of the table or a neighbour is in the way", cure)


def _borne(fixed: Fixed, hips: Floats) -> Bools:
    """(...,) whether there is seat under the stands (..., 4)."""
    level = hips[..., :3] * (1, 1, 0) + fixed.seat.edge[2] * UP
    return np.isfinite(fixed.site.field.cast(level + EVEN * UP, level - EVEN * UP))


def _landings(fixed: Fixed, region: int, hips: Floats, feet: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Stands for the hips that have room to sit down on to them, each with the curve of the steps that lead there."""
    landings = shifted(hips, *LANDINGS.T)
    spots = shifted(landings, *feet)
    good = fixed.layers.room(fixed.home, shifted(spots, 0.03), SINKING) > -0.01
    good &= _borne(fixed, np.linspace(hips, landings, 6)).mean(0) > 0.8
    for landed, spot in zip(landings[good], spots[good], strict=True):
        if (curve := _steps_to(fixed, region, spot)) is not None:
            yield landed, curve


def _steps_to(fixed: Fixed, region: int, spot: Floats) -> Floats | None:
    """(3, 4) from walkable floor: walking up and turning, or sidling in."""
    floor = fixed.site.floor
    cells = cells_around(floor, spot[:3], STEPS[1])
    points = floor.positions[cells[floor.region[cells] == region]].astype(float)
    points = points[(length(points - spot[:3]) > STEPS[0]) & (np.abs(points[:, 2] - spot[2]) < 0.04)]
    if not len(points):
        return None
    points = points[thinned(points, 0.12)]
    walking = wrap(bearing(spot[:3] - points) - spot[3])
    starts = np.vstack([np.column_stack([points, spot[3] + share * walking]) for share in (0.0, 0.6)])
    starts, bends = (np.array(each) for each in zip(*product(starts, BENDS), strict=True))
    curves = np.stack(np.broadcast_arrays(starts, shifted((starts + spot) / 2, *bends.T), spot), 1)
    ways = through(curves, np.linspace(0, 1, 12))
    cost = trouble(ways, fixed.layers.room(fixed.home, ways[:, :-2]).min(1))
    cost += 2 * np.abs(wrap(starts[:, 3] - bearing(spot[:3] - starts[:, :3]))) / np.pi
    return curves[cost.argmin()] if np.isfinite(cost.min()) else None
