"""One plain story, and measures of a walk, for the tests of style and variation."""

from functools import cache

import numpy as np

from mammos_blender.body.kinematics import forward
from mammos_blender.body.skeleton import BODY_JOINTS, pair
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.numeric import FPS, frames, length
from mammos_blender.job.settings import Settings
from mammos_blender.pipeline import perform
from tests.support import rooms

HALL = rooms.join(rooms.room(10, 4), rooms.chair((4, 0), np.pi))


@cache
def role(style=None):
    """Stands, walks 8 m along X, and sits."""
    person = Person("Ann", (Step("stand", at=(-4, 0, 0)), Step("sit")), style)
    return perform(HALL, Cast((person,)), Settings()).roles[0]


def story():
    return role().figure.body.rest, role().motion


def walk():
    """Six seconds at full stride."""
    rest, motion = story()
    start = int(np.argmax(motion.pelvis[:, 0] > -3.5))
    return rest, motion[start : start + frames(5.5)]


def joints(rest, pose):
    return forward(rest[:BODY_JOINTS], pose).positions


def slide(rest, pose):
    """Mean cm/s of the stillest ankle or ball."""
    feet = joints(rest, pose)[:, [*pair("ankle"), *pair("foot")], :2]
    return 100 * FPS * length(np.diff(feet, axis=0)).min(1).mean()


def sharpest(rest, pose):
    """The greatest acceleration of any joint, in m/s²."""
    return length(np.diff(joints(rest, pose), 2, axis=0)).max() * FPS**2
