"""Reading the artist's own characters for the solver."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ...body.figure.casting import Likeness
from ...body.figure.likeness import ground_under, scatter
from ...body.kinematics import Pose, forward
from ...body.rigs.humanoid import Humanoid
from ...body.rotations import from_vector
from ...body.skeleton import JOINT, JOINTS, pair
from ...core.errors import PopulateError
from ...core.numeric import UP, Floats, Ints, length
from .armatures import attached
from .posing import write_pose
from .rig_reading import read_bones, recognise

SIZES = (0.5, 1.4)  # the least and the greatest that furniture suits, where 1 is the usual adult
_USUAL_HEIGHT = 1.72  # metres
_OBEYS = 0.02  # metres by which a hand or a foot may miss its place in a trial pose


def read_likeness(rig: bpy.types.Object) -> Likeness:
    """Or PopulateError, if the armature cannot play a person. Everything is left as it was."""
    humanoid = recognise(rig)
    _check_free(rig)
    if not SIZES[0] <= humanoid.size <= SIZES[1]:
        raise PopulateError(
            f'"{rig.name}" is built like somebody {_USUAL_HEIGHT * humanoid.size:.3g} m tall, whom no furniture fits. '
            f"Scale it by about {1 / humanoid.size:.2g}, or check the scene's Unit Scale."
        )
    _check_obeys(rig, humanoid)
    with _at_rest(rig) as graph:
        meshes = [obj.evaluated_get(graph) for obj in attached(rig) if _shows(obj)]
        return _likeness(rig, humanoid, [obj for obj in meshes if obj.data.polygons], graph)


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


def _shows(obj: bpy.types.Object) -> bool:
    return obj.type == "MESH" and not obj.hide_render and obj.visible_get()


@contextmanager
def _at_rest(rig: bpy.types.Object) -> Iterator[bpy.types.Depsgraph]:
    """Evaluated meshes include what Mirror modifiers and shape keys add."""
    rig.data.pose_position = "REST"
    try:
        yield bpy.context.evaluated_depsgraph_get()
    finally:
        rig.data.pose_position = "POSE"
        bpy.context.view_layer.update()


def _likeness(
    rig: bpy.types.Object, humanoid: Humanoid, meshes: list[bpy.types.Object], graph: bpy.types.Depsgraph
) -> Likeness:
    joints = humanoid.bind.positions
    if not meshes:
        return Likeness(joints, np.zeros((0, 3)), np.zeros((0, len(JOINTS))))
    from_world = humanoid.upright @ np.linalg.inv(rig.evaluated_get(graph).matrix_world)
    surfaces = [_surface(obj.data, from_world @ np.array(obj.matrix_world)) for obj in meshes]
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in surfaces)])
    vertices = np.concatenate([vertices for vertices, _ in surfaces])
    if not np.isfinite(vertices).all():
        raise PopulateError(f'A mesh of "{rig.name}" has coordinates that are not numbers. Repair it, or hide it.')
    triangles = np.concatenate([triangles + start for (_, triangles), start in zip(surfaces, starts, strict=False)])
    lift = ground_under(joints, vertices) * UP
    joints, vertices = joints - lift, vertices - lift
    corners, shares = scatter(joints, vertices, triangles)
    owners, carriers = np.searchsorted(starts, corners.ravel(), "right") - 1, _carriers(humanoid)
    held = [
        _weights(meshes[owner], vertex - starts[owner], carriers)
        for owner, vertex in zip(owners, corners.ravel(), strict=True)
    ]
    points = np.einsum("nk,nkd->nd", shares, vertices[corners])
    weights = np.einsum("nk,nkd->nd", shares, np.reshape(held, (*corners.shape, -1)))
    bound = weights.sum(1) > 0
    return Likeness(joints, points[bound], weights[bound] / weights[bound].sum(1, keepdims=True))


def _surface(mesh: bpy.types.Mesh, matrix: Floats) -> tuple[Floats, Ints]:
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.vertices.foreach_get("co", vertices.ravel())
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    return vertices @ matrix[:3, :3].T + matrix[:3, 3], triangles


def _carriers(humanoid: Humanoid) -> dict[str, int]:
    """For each bone, the joint that it rides on. Rigify deforms by twins of the bones that show the joints."""
    joints = {bone: JOINT[joint] for joint, bone in humanoid.shown.items()}
    joints |= {bone.replace("ORG-", "DEF-"): joint for bone, joint in joints.items()}
    chains = {bone: [bone, *humanoid.bones.above(bone)] for bone in humanoid.bones.parents}
    return {bone: next((joints[each] for each in chain if each in joints), 0) for bone, chain in chains.items()}


def _weights(obj: bpy.types.Object, vertex: int, carriers: dict[str, int]) -> Floats:
    """(55,) A mesh without weights moves whole, with the bone that it hangs from."""
    weights, groups = np.zeros(len(JOINTS)), obj.vertex_groups
    for member in obj.data.vertices[vertex].groups:
        if member.group < len(groups) and (name := groups[member.group].name) in carriers:
            weights[carriers[name]] += member.weight
    while obj and not weights.any():
        if obj.parent_type == "BONE" and obj.parent_bone in carriers:
            weights[carriers[obj.parent_bone]] = 1
        obj = obj.parent
    return weights / max(weights.sum(), 1e-9)
