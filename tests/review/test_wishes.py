"""A wish is met, refused or named, in any action."""

import numpy as np
import pytest

from mammos_blender import PopulateError, Step
from mammos_blender.actions.use.acts.stooping import posture_for
from mammos_blender.body.kinematics import forward
from mammos_blender.body.skeleton import JOINT
from mammos_blender.core.numeric import frames, length, unit
from mammos_blender.job.settings import Settings
from mammos_blender.pipeline import perform
from mammos_blender.scene.survey import survey
from tests.actions.test_use import offsets_of
from tests.support.rooms import join, room, table
from tests.support.talkers import anchor, figure
from tests.support.things import block, cast_of, cylinder, leaf, scene_of, stand, two_rooms, use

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


def test_a_drawer_takes_its_contents_along_and_they_are_picked_up_from_there():
    walls = (block((0.01, 0.5, 0.12), (side * 0.25, 2.2, 0.8)) for side in (-1, 1))
    drawer = join(block((0.5, 0.5, 0.01), (0, 2.2, 0.8)), block((0.5, 0.01, 0.12), (0, 1.95, 0.8)), *walls)
    cup, pen = cylinder(0.035, 0.1, (0.1, 2.1, 0.81)), block((0.01, 0.1, 0.01), (-0.1, 2.2, 0.81))
    geometry = scene_of(Room=room(), Drawer=(drawer, "drawer"), Cup=(cup, "cup"), Pen=pen)
    steps = [stand(0), use("Drawer", "open"), use("Cup"), use("Drawer", "close")]
    performance = perform(geometry, cast_of(Ann=steps), Settings())
    (role,) = performance.roles
    drawer, cup, pen = (offsets_of(performance, name) for name in ("Drawer", "Cup", "Pen"))
    taken = frames(role.holds[2][0])
    assert length(drawer[taken, :3, 3]) > 0.2
    assert np.array_equal(pen, drawer) and np.array_equal(cup[:taken], drawer[:taken])
    wrist = forward(role.figure.body.rest, role.motion[-1]).positions[JOINT["right_wrist"]]
    assert length((cup[-1] @ (0.1, 2.1, 0.86, 1))[:3] - wrist) < 0.14
    assert length(np.diff(cup[:, :3] @ (0.1, 2.1, 0.86, 1), axis=0)).max() < 0.08
