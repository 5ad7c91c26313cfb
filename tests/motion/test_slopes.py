"""Streets and gardens: people stand, walk and sit on ground that is not level."""

from functools import cache

import numpy as np
import pytest

from mammos_blender.body.kinematics import forward
from mammos_blender.body.skeleton import pair
from mammos_blender.cast.types import Step
from mammos_blender.core.numeric import FPS, length
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Geometry
from tests.support.diners import meal
from tests.support.perches import bench
from tests.support.rooms import join, placed

GROUNDS = {
    "street": lambda x, y: np.tan(np.radians(6)) * x + 0 * y,
    "steep": lambda x, y: np.tan(np.radians(14.5)) * (0.8 * x + 0.6 * y),
    "rolling": lambda x, y: 0.35 * np.sin(x / 2) + 0.25 * np.cos(y / 1.7),
}


def terrain(height):
    x, y = (grid.ravel() for grid in np.meshgrid(*[np.linspace(-7, 7, 57)] * 2, indexing="ij"))
    corner = np.add.outer(57 * np.arange(56), np.arange(56)).reshape(-1, 1)
    return Geometry(np.column_stack([x, y, height(x, y)]), (corner + np.array([0, 57, 58, 0, 58, 1])).reshape(-1, 3))


@cache
def outing(name):
    """Along the slope and across it, to a bench that is dug in level."""
    height = GROUNDS[name]
    seat = placed(
        bench(),
        (2, 2, height(2, 2)),
        np.arctan2(*(np.subtract(height(*np.transpose([(2, 2.1), (2.1, 2)])), height(2, 2)))) + np.pi / 2,
    )
    stands = (Step("stand", seconds=6, at=(x, y, height(x, y))) for x, y in ((-3, -3), (2, -2)))
    return meal(survey(join(terrain(height), seat)), [*stands, Step("sit", seconds=3), Step("stand")])


@pytest.mark.parametrize("name", GROUNDS)
def test_soles_lie_on_the_ground_and_do_not_slide(name):
    done, body = outing(name), outing(name).bodies[0]
    joints = forward(body.rest, done.animation.motions[0]).positions
    feet = joints[:, pair("ankle") + pair("foot")]
    over = feet[..., 2] - GROUNDS[name](feet[..., 0], feet[..., 1]) - body.rest[pair("ankle") + pair("foot"), 2]
    assert over.min() > -0.015
    assert over.min(1).max() < 0.02
    for visit in done.plan.itineraries[0].visits[:2]:
        assert np.abs(over[(visit.start + visit.end) // 2]).max() < 0.012
    assert (length(np.diff(feet, axis=0)).min(1) * FPS > 0.2).mean() < 0.005
    assert not done.animation.flaws


@pytest.mark.parametrize("name", GROUNDS)
def test_all_of_it_is_ground_to_stay_on(name):
    floor = outing(name).scene.floor
    assert floor.stairs.mean() < 0.01 and floor.region.max() == 0
