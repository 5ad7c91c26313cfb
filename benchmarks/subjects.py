"""People standing and walking in a bare hall, for the physics to be tried on. They face along +X."""

from functools import cache

import numpy as np

from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.cast.action_table import Posture
from mammos_blender.core.numeric import FPS, Floats, ease, frames
from mammos_blender.motion.gait.footsteps import lay_footsteps
from mammos_blender.motion.gait.stepping import step_through
from mammos_blender.physics.planned_motion import Setting
from mammos_blender.plan.poses.standing import set_down, standing_pose
from mammos_blender.plan.types import Anchor, Itinerary, Visit
from mammos_blender.scene.field.patches import field_of
from mammos_blender.scene.types import Field

SECONDS, REST, PACE = 16, frames(1), 1.1


def sheet(corner: tuple[float, ...], one: tuple[float, ...], other: tuple[float, ...]) -> Floats:
    """The two triangles of a rectangle."""
    return np.array(corner) + np.array([[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]]) @ np.array([one, other])


def hall(*more: Floats) -> Field:
    return field_of(np.concatenate([sheet((-4, -4, 0), (24, 0, 0), (0, 8, 0)), *more]))


@cache
def subject(seed: int, walking: bool) -> Setting:
    rng = np.random.default_rng(seed)
    body, field, now = make_figure(rng).body, hall(), np.arange(frames(SECONDS))
    speed = PACE * walking * ease(now, REST, 2 * REST) * ease(now, now[-1] - REST, now[-1] - 2 * REST)
    track = np.outer(np.cumsum(speed) / FPS, [1, 0, 0])
    pose, last = standing_pose(body, rng), int(now[-1])
    start, goal = (Anchor(Posture.STANDING, set_down(pose, spot, 0.0), spot, 0.0) for spot in track[[0, -1]])
    visits = [Visit(start, 0, 0, REST, REST), Visit(goal, last - REST, last - REST, last, last)]
    way = Itinerary(tuple(visits) if walking else (Visit(start, 0, 0, last, last),), track, np.zeros(len(now)))
    return Setting(body, step_through(way, body, field).motion, lay_footsteps(way, body, field), field)
