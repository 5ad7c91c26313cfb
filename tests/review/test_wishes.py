"""A wish is met, refused or named, in any action."""

import numpy as np
import pytest

from mammos_blender import PopulateError, Step
from mammos_blender.actions.use.acts.stooping import posture_for
from mammos_blender.body.kinematics import forward
from mammos_blender.body.skeleton import JOINT
from mammos_blender.core.numeric import frames, unit
from mammos_blender.job.settings import Settings
from mammos_blender.pipeline import perform
from mammos_blender.scene.survey import survey
from tests.support.rooms import room, table
from tests.support.talkers import anchor, figure
from tests.support.things import cast_of, cylinder, leaf, scene_of, stand, two_rooms, use

KITCHEN = scene_of(Room=room(), Table=table((0, 1.5)), Cup=(cylinder(0.035, 0.11, (0, 1.25, 0.75)), "cup"))


def test_somebody_looks_where_they_are_told_while_they_use_a_thing():
    target = (2.5, 2.0, 2.0)
    performance = perform(KITCHEN, cast_of(Ann=[stand(0), use("Cup", look_at=target)]), Settings())
    (role,) = performance.roles
    joints = forward(role.figure.body.rest, role.motion[frames(np.mean(role.holds[1]))])
    sight = unit(target - joints.positions[JOINT["head"]])
    assert -joints.orientations[JOINT["head"], :, 1] @ sight > np.cos(np.radians(30)) and not performance.warnings


def test_nobody_climbs_with_a_cup():
    cast = cast_of(Ann=[stand(0), use("Cup"), Step("climb", object="Table")])
    with pytest.raises(PopulateError, match=r'step 3 \(climb\): it takes both hands, and one holds "Cup". Add an'):
        perform(KITCHEN, cast, Settings())


def test_a_pin_that_a_door_has_no_use_for_is_named():
    geometry = scene_of(Room=two_rooms(), Door=(leaf(), "hinged"))
    (warning,) = perform(geometry, cast_of(Ann=[stand(-1.5), use("Door", at=(-3, 1.5, 0))]), Settings()).warnings
    assert warning.startswith("Ann, step 2 (use): comes no nearer than 2.1 m to its pin")


def test_nobody_reaches_behind_their_back():
    field, pose = survey(room()).field, anchor(0, "sit", 0, 0, -90).pose
    ahead, behind = (posture_for(field, figure(0).body, pose, True, 1, np.array([0.1, y, 0.85])) for y in (-0.4, 0.4))
    assert ahead and behind is None
