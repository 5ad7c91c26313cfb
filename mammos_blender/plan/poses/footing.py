"""Poses are made for a level floor. Here their soles are laid on the ground that is really there."""

from dataclasses import dataclass

import numpy as np

from ...body.ik import LEGS, reach
from ...body.kinematics import Pose, forward
from ...body.rotations import between, heading_of, inverse, rotate
from ...body.skeleton import BODY_JOINTS, Body, pair
from ...core.numeric import UP, Floats, direction
from ...scene.floor.underfoot import plane_under
from ...scene.types import Field

LEVEL = 0.003  # metres by which a sole may be off the ground, and be left so


@dataclass(frozen=True, eq=False)
class Footing:
    ankles: Floats  # (2, 3)
    soles: Floats  # (2, 3, 3)

    def within(self, turn: Floats, origin: Floats) -> "Footing":
        return Footing((self.ankles - origin) @ turn, inverse(turn) @ self.soles)

    def taken(self, body: Body, pose: Pose) -> Pose:
        for leg, ankle, sole in zip(LEGS, self.ankles, self.soles, strict=True):
            pose = reach(body.rest, pose, leg, ankle, sole)
        return pose


def footing_of(field: Field, body: Body, pose: Pose) -> Footing | None:
    """None where the flat feet of the pose are on the ground already."""
    joints, height = forward(body.rest[:BODY_JOINTS], pose), body.rest[LEGS[0].end, 2]
    flat, soles = joints.positions[pair("ankle")] - height * UP, joints.orientations[pair("ankle")]
    rise, normals = plane_under(field, flat, direction(heading_of(soles)), body.heel, body.toe)
    if max(np.abs(rise).max(), body.toe * np.abs(normals[:, :2]).max()) < LEVEL:
        return None
    tilts = between(UP, normals)
    return Footing(flat + rise[:, None] * UP + rotate(tilts, height * UP), tilts @ soles)


def on_ground(field: Field, body: Body, standing: Pose) -> Pose:
    """The hips follow the lower foot."""
    if (footing := footing_of(field, body, standing)) is None:
        return standing
    rise = (footing.ankles - forward(body.rest[:BODY_JOINTS], standing).positions[pair("ankle")])[:, 2].min()
    return footing.taken(body, Pose(standing.pelvis + rise * UP, standing.rotations))
