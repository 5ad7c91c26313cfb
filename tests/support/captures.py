"""A small dance, written as BVH in the ways that real files are."""

import numpy as np
from scipy.spatial.transform import Rotation

from mammos_blender.body.kinematics import forward
from mammos_blender.body.rotations import about, between
from mammos_blender.body.skeleton import JOINT
from mammos_blender.core.numeric import unit

Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_TRUNK = {"Hips": (0, 0, 0), "Spine": (0, 0, 0.12), "Chest": (0, 0, 0.2), "Neck": (0, 0, 0.2), "Head": (0, 0, 0.1)}
_LEG = {"UpLeg": (0.09, 0, -0.06), "Leg": (0, 0, -0.42), "Foot": (0, 0, -0.41), "ToeBase": (0, -0.13, -0.06)}
_ARM = {"Shoulder": (0.04, 0, 0.15), "Arm": (0.14, 0, 0), "ForeArm": (0.28, 0, 0), "Hand": (0.25, 0, 0)}
LIMB_ENDS = {"hip": "UpLeg", "knee": "Leg", "ankle": "Foot", "shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand"}
HIPS = 0.975  # metres above the floor


def _skeleton():
    """Each joint's parent and offset, in metres with Z up."""
    joints = {name: (above, np.array(_TRUNK[name])) for above, name in zip([None, *_TRUNK], _TRUNK, strict=False)}
    for side, sign in (("Left", 1), ("Right", -1)):
        for above, limb in (("Hips", _LEG), ("Chest", _ARM)):
            for name, offset in limb.items():
                joints[side + name], above = (above, np.multiply(offset, (sign, 1, 1))), side + name
    return joints


SKELETON = _skeleton()


def dance(times):
    """Each joint's world positions and orientations: standing on the left leg, kicking, waving and turning."""
    swing = (1 - np.cos(2 * times)) / 2
    turns = {
        "Hips": about((0, 0, 1), 0.4 + swing),
        "Spine": about((1, 0, 0), 0.3 * swing),
        "RightUpLeg": about((1, 0, 0), -swing),
        "RightLeg": about((1, 0, 0), 1.2 * swing),
        "LeftArm": about((0, 1, 0), 1.3 - 2 * swing),
        "LeftForeArm": about((0, 0, 1), -swing),
        "RightArm": about((0, 1, 0), -1.3 + 0 * swing),
    }
    at, world = {None: np.array([1, 2, HIPS])}, {None: np.tile(np.eye(3), (len(times), 1, 1))}
    for name, (parent, offset) in SKELETON.items():
        at[name], world[name] = at[parent] + world[parent] @ offset, world[parent] @ turns.get(name, np.eye(3))
    return at, world


def bvh_text(seconds=2, fps=30, metres=0.01, axes=Y_UP, rest_axes=None, floor=0, t_pose=False, order="ZXY", line=False):
    """With `line`, the zero pose has each limb along one axis, as in files that come from a game's rig."""
    at, world = dance(np.arange(round(seconds * fps) + 1) / fps)
    root = at["Hips"] + (0, 0, floor)
    if t_pose:
        root = np.concatenate([[(0, 0, HIPS)], root])
        world = {name: np.concatenate([[np.eye(3)], each]) for name, each in world.items()}
    columns, lines = [root @ axes.T / metres], ["HIERARCHY"]

    def own_axes(name):
        child = next((offset for parent, offset in SKELETON.values() if parent == name), np.array([0, -1.0, 0]))
        return between(unit(child), unit(np.array([1, 0.01, 0]))) if line else axes if rest_axes is None else rest_axes

    def write(name, above):
        parent, offset = SKELETON[name]
        turn = axes @ world[name] @ own_axes(name).T
        columns.append(Rotation.from_matrix(above.swapaxes(-1, -2) @ turn).as_euler(order, degrees=True))
        channels = [f"{axis}position" for axis in "XYZ" * (not parent)] + [f"{axis}rotation" for axis in order]
        x, y, z = own_axes(parent) @ offset / metres
        lines.extend([f"{'JOINT' if parent else 'ROOT'} {name}", "{", f"\tOFFSET {x:f} {y:f} {z:f}"])
        lines.append(f"\tCHANNELS {len(channels)} {' '.join(channels)}")
        for child in (children := [child for child in SKELETON if SKELETON[child][0] == name]):
            write(child, turn)
        lines.extend(["End Site", "{", f"OFFSET 0 {0.05 / metres:f} 0", "}"] * (not children) + ["}"])

    write("Hips", np.eye(3))
    rows = [" ".join(f"{value:f}" for value in row) for row in np.concatenate(columns, 1)]
    return "\n".join([*lines, "MOTION", f"Frames: {len(rows)}", f"Frame Time: {1 / fps:f}", *rows, ""])


def assert_is_the_dance(rest, motion, start=0, within=0.002, placed=lambda points: points):

    assert len(motion) in (60, 61)  # a fast capture may lose less than a frame at either end
    found, (wanted, _) = forward(rest, motion).positions, dance(start + np.arange(len(motion)) / 30)
    for side in ("left", "right"):
        for ours, theirs in LIMB_ENDS.items():
            miss = np.abs(found[:, JOINT[f"{side}_{ours}"]] - placed(wanted[side.capitalize() + theirs])).max()
            assert miss < within, f"{side} {ours} is {miss:.3f} m off"
