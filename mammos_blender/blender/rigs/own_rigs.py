"""Reading the artist's own characters for the solver."""

import bpy
import numpy as np
from scipy import sparse

from ...body.figure.casting import Likeness
from ...body.figure.likeness import SHINS, feet_among, scatter
from ...body.kinematics import Pose, forward
from ...body.rigs.humanoid import Humanoid
from ...body.rotations import from_vector
from ...body.skeleton import JOINT, JOINTS, pair
from ...body.wardrobe.piece import renumbered
from ...core.errors import PopulateError
from ...core.numeric import UP, Floats, length
from .drives import joints_of_bones
from .posing import write_pose
from .rig_reading import read_bones, recognise
from .skins import Skin, read_skins

HEIGHTS = (0.86, 2.4)  # metres, the least and the greatest that rooms and furniture suit
_USUAL_HEIGHT = 1.72
_HEAD_TO_CROWN = 1.1  # a body's height, over that of its head's joint
_HAND = 0.35  # metres from its wrist that no hand reaches
_OBEYS = 0.02  # metres by which a hand or a foot may miss its place in a trial pose


def read_likeness(rig: bpy.types.Object) -> Likeness:
    """Or PopulateError, if the armature cannot play a person. Everything is left as it was."""
    humanoid = recognise(rig)
    _check_free(rig)
    skins = [skin for skin in read_skins(rig, humanoid) if skin.shows]
    for skin in skins:
        _check_bound(rig, skin)
    carriers = joints_of_bones(rig, humanoid)
    _check_height(rig, _height(humanoid, skins, carriers))
    _check_obeys(rig, humanoid)
    return _likeness(humanoid, [skin for skin in skins if not _is_held(humanoid, skin, carriers)], carriers)


def _check_free(rig: bpy.types.Object) -> None:
    if not rig.is_editable:
        raise PopulateError(f'"{rig.name}" is linked from another file. Make a library override of it.')
    if rig.data.pose_position != "POSE":
        raise PopulateError(f'"{rig.name}" is held in its Rest Position. Choose Pose Position in its Data tab.')
    obj = rig
    while obj:
        animation = obj != rig and obj.animation_data
        if any(each.enabled for each in obj.constraints) or (animation and (animation.action or animation.nla_tracks)):
            cause = "a constraint" if obj == rig else f'its parent "{obj.name}"'
            raise PopulateError(f'"{rig.name}" is moved by {cause}, so its feet would slide. Free it from that.')
        obj = obj.parent


def _check_obeys(rig: bpy.types.Object, humanoid: Humanoid) -> None:
    """Drivers and switches can overrule keys in more ways than could be listed, so a pose is tried."""
    pose = Pose(np.ones((1, 3)), from_vector(np.random.default_rng(0).normal(0, 0.2, (1, len(JOINTS), 3))))
    ends = [*pair("ankle"), *pair("wrist"), JOINT["head"]]
    names = [humanoid.shown[JOINTS[joint]] for joint in ends]
    action = write_pose(rig, humanoid, pose, np.ones(1, int), "Trial")
    try:
        played = read_bones(rig, names, [1], action)
    finally:
        bpy.data.actions.remove(action)
    for name, wanted in zip(names, forward(humanoid.rest, pose).positions[0, ends], strict=True):
        if (miss := length(played[name][0, :3, 3] - wanted)) > _OBEYS:
            raise PopulateError(
                f'"{rig.name}" does not follow its keys: in a trial pose "{name}" ends up {100 * miss:.0f} cm off. '
                "Switch that limb to FK, turn off the drivers that move it, or correct the Bone Map."
            )


def _check_bound(rig: bpy.types.Object, skin: Skin) -> None:
    if not np.isfinite(skin.vertices).all():
        raise PopulateError(f'A mesh of "{rig.name}" has coordinates that are not numbers. Repair it, or hide it.')
    if skin.loose:
        raise PopulateError(
            f'{skin.loose} vertices of "{skin.name}" follow no bone of "{rig.name}", and would be left behind. '
            "Give them weights (Select > Select All by Trait > Ungrouped Vertices finds most), parent the mesh to a "
            "bone, or hide it."
        )


def _height(humanoid: Humanoid, skins: list[Skin], carriers: Floats) -> float:
    """To the top of the head's skin, since legs say little about a cartoon. A bare armature has a usual head."""
    head = JOINT["head"]
    tops = (skin.vertices[skin.weights @ carriers[:, head] > 0.5, 2].max(initial=0) for skin in skins)
    return float(max(tops, default=0) or humanoid.bind.positions[head, 2] * _HEAD_TO_CROWN)


def _check_height(rig: bpy.types.Object, height: float) -> None:
    if not HEIGHTS[0] <= height <= HEIGHTS[1]:
        raise PopulateError(
            f'"{rig.name}" is {height:.3g} m tall, and no furniture fits that. '
            f"Scale it by about {_USUAL_HEIGHT / height:.2g}, or check the scene's Unit Scale."
        )


def _is_held(humanoid: Humanoid, skin: Skin, carriers: Floats) -> bool:
    """A sword is no part of the body, which could stand nowhere if it had to keep that off the floor."""
    shares = skin.weights.mean(0) @ carriers
    at = humanoid.bind.positions
    return any(shares[wrist] > 0.99 and length(skin.vertices - at[wrist]).max() > _HAND for wrist in pair("wrist"))


def _likeness(humanoid: Humanoid, skins: list[Skin], carriers: Floats) -> Likeness:
    joints = humanoid.bind.positions
    if not skins:
        return Likeness(joints, np.zeros((0, 3)), np.zeros((0, len(JOINTS))))
    vertices = np.concatenate([skin.vertices for skin in skins])
    triangles = renumbered([skin.triangles for skin in skins], [len(skin.vertices) for skin in skins])
    on_bones = sparse.vstack([skin.weights for skin in skins], "csr")
    feet = feet_among(joints, vertices, on_bones @ (carriers @ SHINS))
    lift = min(vertices[np.concatenate(feet), 2], default=0.0) * UP  # the soles, whatever the armature stands on
    joints, vertices = joints - lift, vertices - lift
    corners, shares = scatter(joints, vertices, triangles, feet)
    held = on_bones[corners.ravel()] @ carriers
    points = np.einsum("nk,nkd->nd", shares, vertices[corners])
    weights = np.einsum("nk,nkd->nd", shares, held.reshape(*corners.shape, -1))
    bound = weights.sum(1) > 0
    return Likeness(joints, points[bound], weights[bound] / weights[bound].sum(1, keepdims=True))
