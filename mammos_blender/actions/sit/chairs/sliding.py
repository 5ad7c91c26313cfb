"""Fitting one body to a chair that cannot move, from the side."""

from itertools import product

import numpy as np

from ....body.skeleton import Body
from ....cast.action_table import Posture
from ....core.numeric import Floats, direction, frames
from ....plan.poses.resting_arms import rest_arms
from ....plan.poses.standing import set_down, standing_pose
from ....plan.types import Anchor, Approach
from ....scene.field.patches import field_of
from ....scene.floor.walkable import nearest_cell
from ....scene.types import Seat, Site
from .at_table import anchor_of, at_table, hitches_between, paced, shoes_pass, sitter_depth, under_hips, upright_sitter
from .level_frames import carried, shifted, within
from .types import NoRoom, Seating, Table

SWIVELS = np.radians([60, 75, 90, 105])  # from facing the table, of somebody who sits down from the side
# Metres that the hips end forward of their furthest back, and that they land to one side and ahead of that.
LANDINGS = ((0.0, 0.06, 0.04), (0.05, 0.08, 0.03), (0.09, 0.1, 0.03), (0.04, 0.14, 0.0))
STEPPING_ON = frames(0.6)  # before the walk has come to rest
SQUEEZE = 0.033  # metres that flesh may press in on the way, which refinement then eases


def slide_in(
    site: Site, seat: Seat, home: Floats, table: Table, region: int, body: Body, rng: np.random.Generator
) -> Anchor:
    """Sit down on one side of the seat, and swing the legs under the table. Raises NoRoom."""
    field, floor = site.field, site.floor
    sitter, front = upright_sitter(field, body, seat, home, rng)
    back, upright = under_hips(sitter, home), standing_pose(body, rng)
    feet, against_back = within(back, front[:3])[:2], sitter
    for (forwards, aside, ahead), swivel, side in product(LANDINGS, SWIVELS, (1, -1)):
        hips = shifted(back, forwards)
        landed, sitter = shifted(hips, ahead, side * aside, side * swivel), carried(against_back, back, hips)
        spot = shifted(landed, *feet)
        wished = spot[:3] + 0.3 * direction(home[3] + side * 2.3)
        cell, off = nearest_cell(floor, wished, floor.region == region)
        if off > 0.2 or abs(floor.positions[cell, 2] - home[2]) > 0.03:
            continue
        start = np.append(floor.positions[cell], home[3] + side * swivel / 3)
        curve = np.linspace(start, spot, 3)
        if sitter_depth(field, body, carried(set_down(upright, spot[:3], spot[3]), spot, curve[1:])).max() > -0.01:
            continue
        swinging = carried(sitter, hips, np.linspace(hips, landed, 7))
        if not shoes_pass(field, body, swinging).all() or sitter_depth(field, body, swinging).max() > SQUEEZE:
            continue
        on_lap = rest_arms(field_of(np.zeros((0, 3, 3))), body, sitter, seat.heading, rng)  # on no armrest
        pose = at_table(field, body, sitter, table, rng)
        stands = hitches_between(landed, hips)
        landing = Anchor(Posture.SEATED, carried(on_lap, hips, landed), spot[:3], float(spot[3]))
        approach = Approach(paced(curve), STEPPING_ON, landing, field)
        upright, laid = set_down(upright, start[:3], start[3]), None if pose is None else table
        seating = Seating(upright, 0, 0, np.zeros((0, 3)), stands, stands, laid, None, approach=approach)
        return anchor_of(seating, on_lap if pose is None else pose, hips)
    raise NoRoom("an arm, a leg of the table or a neighbour is in the way, or the table is too close to its back")
