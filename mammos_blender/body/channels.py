"""A motion as the numbers that Blender keys on an armature's bones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ..numeric import Floats, length, unit, wrap
from .humanoid import Humanoid, transform, undo
from .kinematics import Pose
from .rotations import from_quaternion, from_vector, to_quaternion, unflipped


@dataclass(frozen=True)
class Drive:
    """A bone that is keyed to follow a joint."""

    bone: str
    joint: int
    parent: int | None  # the joint whose bone carries this one; that bone's drive comes earlier
    moves: bool  # whether it needs a location as well as a rotation
    mode: str  # Blender's rotation mode: QUATERNION, AXIS_ANGLE or an Euler order


@dataclass(frozen=True, eq=False)
class Channels:
    drive: Drive
    rest: Floats  # (4, 4) the bone in upright space
    values: Floats  # (T, C) the rotation in the bone's mode, then for a bone that moves its location in metres

    @property
    def width(self) -> int:
        """Of the rotation."""
        return self.values.shape[1] - 3 * self.drive.moves

    def carrier(self, values: Floats) -> Floats:
        """(T, 4, 4) what such values do to all that the bone carries, in upright space."""
        shifts = values[:, self.width :] if self.drive.moves else np.zeros((len(values), 3))
        return self.rest @ transform(_decode(self.drive.mode, values[:, : self.width]), shifts) @ undo(self.rest)


def channels_of(humanoid: Humanoid, drives: Sequence[Drive], pose: Pose) -> list[Channels]:
    """`pose` is in upright space. Bones take their joints' turns in the world, so their own axes do not matter."""
    carriers, channels = humanoid.carriers(pose), []
    for drive in drives:
        rest, own = humanoid.bone_at_rest(drive.bone), carriers[:, drive.joint]
        basis = undo(rest) @ (own if drive.parent is None else undo(carriers[:, drive.parent]) @ own) @ rest
        values = _encode(drive.mode, basis[:, :3, :3])
        channels.append(Channels(drive, rest, np.hstack([values, basis[:, :3, 3]]) if drive.moves else values))
    return channels


def _encode(mode: str, rotations: Floats) -> Floats:
    """Each frame's numbers are those nearest to the frame's before, so that no bone takes the long way round."""
    if mode in ("QUATERNION", "AXIS_ANGLE"):
        quaternions = unflipped(to_quaternion(rotations))
        if mode == "QUATERNION":
            return quaternions
        axes = unflipped(unit(quaternions[:, 1:]))
        angles = 2 * np.arctan2((quaternions[:, 1:] * axes).sum(1), quaternions[:, 0])
        return np.column_stack([np.unwrap(angles), axes])
    angles = Rotation.from_matrix(rotations).as_euler(mode.lower())
    twins = np.pi + angles * (1, -1, 1)  # the same rotations
    swaps = length(wrap(twins[1:] - angles[:-1])) < length(wrap(angles[1:] - angles[:-1]))
    swapped = np.append(0, swaps.cumsum()) % 2 == 1
    return np.unwrap(np.where(swapped[:, None], twins, angles), axis=0)[:, [mode.index(axis) for axis in "XYZ"]]


def _decode(mode: str, values: Floats) -> Floats:
    if mode == "QUATERNION":
        return from_quaternion(values)
    if mode == "AXIS_ANGLE":
        return from_vector(values[:, :1] * unit(values[:, 1:]))
    return Rotation.from_euler(mode.lower(), values[:, ["XYZ".index(axis) for axis in mode]]).as_matrix()
