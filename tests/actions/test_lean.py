"""Leaning on what a room has, through the whole solver."""

import numpy as np
import pytest

from mammos_blender.body.kinematics import forward
from mammos_blender.body.rotations import heading_of
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.cast.appearance import Appearance
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.contact.still_body import above_soles, carried_by, depth_in
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import frames, length, unit, wrap
from mammos_blender.job.settings import Settings
from mammos_blender.pipeline import perform
from mammos_blender.scene.survey import survey
from tests.support.rooms import box, chair, join, placed, room
from tests.support.strollers import sharpest, slide

RAIL = join(box((1, -1, 1.03), (1.05, 1, 1.08)), *(box((1, y, 0), (1.04, y + 0.04, 1.03)) for y in (-1, 0.96)))
THINGS = {
    "back": (room(), Step("lean", at=(2.7, 0, 0), face=(0, 0, 1.5)), "spine", np.pi),
    "shoulder": (room(), Step("lean", at=(2.6, 0, 0), face=(2.6, 2, 1.5)), "shoulder", np.pi / 2),
    "counter": (join(room(), box((1, -1, 0), (1.6, 1, 0.95))), Step("lean", at=(0.6, 0, 0)), "elbow", 0),
    "rail": (join(room(), RAIL), Step("lean", at=(0.6, 0, 0)), "elbow", 0),
}


def leaning(geometry, step, height=None):
    steps = Step("stand", seconds=0.5, at=(-1, 0.5, 0)), step, Step("stand", seconds=0.5, at=(-1, -0.5, 0))
    return perform(geometry, Cast((Person("Ann", steps, appearance=Appearance(height=height)),)), Settings()).roles[0]


@pytest.mark.parametrize(("name", "height"), list(zip(THINGS, (1.6, 1.85, 1.6, 1.85), strict=True)))
def test_the_right_part_bears_on_it_and_nothing_sinks_in(name, height):
    geometry, step, part, heading = THINGS[name]
    role, field = leaning(geometry, step, height), survey(geometry).field
    body, held = role.figure.body, role.motion[slice(*map(frames, role.holds[1]))]
    assert depth_in(field, body, held, carried_by(body, part, "pelvis")).min() > -0.015
    assert depth_in(field, body, role.motion[::2], above_soles(body)).max() < 0.02
    joints = forward(body.rest, held).positions
    assert length((joints[:, JOINT["neck"]] - joints[:, pair("ankle")].mean(1))[:, :2]).min() > 0.12
    assert np.abs(wrap(heading_of(held.rotations[:, 0]) - heading)).max() < 0.2
    assert sharpest(body.rest, role.motion) < 80 and slide(body.rest, held) < 0.1


def test_a_leaner_and_a_stander_talk():
    people = Person("Ann", (Step("lean", 1, 8),)), Person("Bo", (Step("stand", 1, 8),))
    ann, bo = (forward(role.figure.body.rest, role.motion) for role in perform(room(), Cast(people), Settings()).roles)
    sight = unit(bo.positions - ann.positions)[:, JOINT["head"]]
    assert np.median((-ann.orientations[:, JOINT["head"], :, 1] * sight).sum(-1)) > np.cos(np.radians(20))
    assert np.ptp(ann.positions[:, pair("wrist")], axis=0).max() > 0.1 > 10 * np.ptp(ann.positions[:, 0], axis=0).max()


@pytest.mark.parametrize(
    ("thing", "at"),
    [
        (room(), (0, 0, 0)),
        (join(room(), box((1, -1, 0), (1.6, 1, 0.7))), (0.6, 0, 0)),
        (join(room(), chair((1, 0))), (0.4, 0, 0)),
    ],
)
def test_open_floor_a_low_table_and_a_chair_are_nothing_to_lean_on(thing, at):
    with pytest.raises(PopulateError, match=r"Ann, step 2 \(lean\): there is no wall, counter or rail at its pin"):
        leaning(thing, Step("lean", at=at))


def test_a_scene_with_nothing_to_lean_on_says_so():
    with pytest.raises(PopulateError, match="the scene has no wall, counter or rail"):
        leaning(placed(box((-3, -3, -0.1), (3, 3, 0))), Step("lean"))
