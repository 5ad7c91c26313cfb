"""Reading capture and labelling its contacts, on motion made here."""

import gzip

import numpy as np
import pytest

from mammos_blender.body.ik import LEGS, reach
from mammos_blender.body.kinematics import Pose
from mammos_blender.core.numeric import UP
from mammos_blender.motion.gait.contacts import Footprints, strides_of
from mammos_blender.motion.gait.features import RootFrame
from training import bvh
from training.footfall import find_footprints
from training.reference import REST

ARM = """HIERARCHY
ROOT top
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT arm
  {
    OFFSET 10 0 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 20 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.0333333
0 100 50 0 0 0 0 0 0
0 100 50 90 0 0 0 0 -90
"""


def test_bvh_comes_in_metres_with_z_up(tmp_path):
    (tmp_path / "arm.bvh.gz").write_bytes(gzip.compress(ARM.encode()))
    tip = bvh.read(tmp_path / "arm.bvh.gz").positions["arm.end"]
    assert tip == pytest.approx(np.array([[0.3, -0.5, 1.0], [0, -0.7, 1.1]]))


def stepping():
    """One step with each foot, 0.4 m along -Y, on a floor that is 5 cm too high."""
    feet = tuple(
        Footprints(
            np.array([[x, 0, 0.05], [x, -0.4, 0.05]]),
            np.full(2, -np.pi / 2),
            np.array([-np.inf, lift + 14]),
            np.array([lift, np.inf]),
        )
        for x, lift in ((0.1, 20), (-0.1, 38))
    )
    strides = strides_of(feet, 80)
    pose = Pose(strides.root()[0] + 0.93 * UP, np.tile(np.eye(3), (80, 55, 1, 1)))
    for side, leg in enumerate(LEGS):
        pose = reach(REST, pose, leg, strides.position[:, side] + REST[leg.end, 2] * UP)
    return pose, strides


def test_footprints_are_found_where_they_were_laid_and_the_floor_is_levelled():
    pose, laid = stepping()
    grounded, found = find_footprints(pose)
    assert found.position[[0, -1]] == pytest.approx(laid.position[[0, -1]] - 0.05 * UP, abs=0.005)
    assert ((found.swing > 0) == (laid.swing > 0)).mean() > 0.95
    assert grounded.pelvis[:, 2] == pytest.approx(0.93, abs=0.002)


def test_a_pose_survives_the_networks_encoding_on_a_body_of_any_size():
    pose, strides = stepping()
    root = RootFrame(0.85 * REST, *strides.root())
    decoded = root.decode(root.encode(pose))
    assert decoded.pelvis == pytest.approx(pose.pelvis)
    assert decoded.rotations[:, :22] == pytest.approx(pose.rotations[:, :22], abs=1e-9)
