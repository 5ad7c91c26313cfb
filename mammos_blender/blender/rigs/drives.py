"""Which of an armature's bones are keyed: those that play joints, and any other that would tear the skin."""

from collections.abc import Iterator, Set

import bpy
import numpy as np

from ...body.rigs import rigify
from ...body.rigs.humanoid import Humanoid
from ...body.rigs.keyed_channels import Drive
from ...body.rigs.riders import Escort, Rider, Twist, nearest_joint, twists_among
from ...body.skeleton import JOINT, JOINTS, PARENTS
from ...core.numeric import Floats
from .armatures import attached
from .skins import Skin, hanger_of, read_skins

_CARRYING = {"COPY_TRANSFORMS", "COPY_LOCATION", "CHILD_OF", "ARMATURE"}  # constraints that take a bone along


def drives_of(rig: bpy.types.Object, humanoid: Humanoid) -> list[Drive]:
    """Each after the one that carries it."""
    bones, posed = humanoid.bones, rig.pose.bones
    joints, riders = _keyed_joints(rig, humanoid), _riders(rig, humanoid)
    drives = _rigify_drives(rig, humanoid) if rigify.is_rigify(bones) else []
    numbers = joints | {bone: number for number, bone in enumerate(riders, len(JOINTS))}
    for bone in sorted(riders if drives else numbers, key=lambda bone: len(bones.above(bone))):
        parent = next((numbers[above] for above in bones.above(bone) if above in numbers), None)
        moves = parent is None or (not _stays_on(humanoid, bone, joints, riders) and not posed[bone].bone.use_connect)
        drives.append(Drive(bone, numbers[bone], parent, moves, posed[bone].rotation_mode, riders.get(bone)))
    return drives


def joints_of_bones(rig: bpy.types.Object, humanoid: Humanoid) -> Floats:
    """(bones, 55) the shares in which each goes with the joints."""
    return _shares(humanoid, _riders(rig, humanoid))


def _keyed_joints(rig: bpy.types.Object, humanoid: Humanoid) -> dict[str, int]:
    if rigify.is_rigify(humanoid.bones):
        return {bone: JOINT[joint] for joint, bone in rigify.rigify_maps(humanoid.bones)[1].items()}
    joints = {bone: JOINT[joint] for joint, bone in humanoid.shown.items()}
    top = _free_bone(rig, humanoid.shown["pelvis"])
    joints[top] = joints.pop(humanoid.shown["pelvis"])
    return joints


def _free_bone(rig: bpy.types.Object, name: str) -> str:
    """A connected bone cannot leave its parent, so that one travels."""
    bone = rig.data.bones[name]
    return _free_bone(rig, bone.parent.name) if bone.use_connect else name


def _rigify_drives(rig: bpy.types.Object, humanoid: Humanoid) -> list[Drive]:
    joints, root = _keyed_joints(rig, humanoid), JOINT[rigify.ROOT]
    above = {joint: _mapped_parent(joint, humanoid) for joint in joints.values()} | {0: root, root: None}
    return [
        Drive(bone, joint, above[joint], joint == root, rig.pose.bones[bone].rotation_mode)
        for bone, joint in joints.items()
    ]


def _mapped_parent(joint: int, humanoid: Humanoid) -> int | None:
    parent = PARENTS[joint]
    return None if parent < 0 else parent if JOINTS[parent] in humanoid.shown else _mapped_parent(parent, humanoid)


def _stays_on(humanoid: Humanoid, bone: str, joints: dict[str, int], riders: dict[str, Rider]) -> bool:
    """Whether its parent takes it to its place, so that it only needs turning."""
    on_joints = joints | {name: rider.joint for name, rider in riders.items() if isinstance(rider, Twist)}
    carrier = next(on_joints.get(above) for above in humanoid.bones.above(bone) if above in joints or above in riders)
    wanted = _mapped_parent(joints[bone], humanoid) if bone in joints else on_joints.get(bone)
    return carrier is not None and carrier == wanted


def _riders(rig: bpy.types.Object, humanoid: Humanoid) -> dict[str, Rider]:
    """A twist bone that the artist has constrained or driven is left to that."""
    keyed = {*_keyed_joints(rig, humanoid), *humanoid.shown.values()}
    others = [bone for bone in rig.pose.bones if bone.name not in keyed]
    if not others:
        return {}
    riders: dict[str, Rider] = {}
    if not rigify.is_rigify(humanoid.bones):
        drivers = [curve.data_path for curve in rig.animation_data.drivers] if rig.animation_data else []
        free = (b for b in others if not (b.constraints or any(p.startswith(b.path_from_id()) for p in drivers)))
        riders |= twists_among(humanoid, (bone.name for bone in free))
    return riders | _escorts(rig, humanoid, {*keyed, *riders}, riders)


def _escorts(rig: bpy.types.Object, humanoid: Humanoid, keyed: Set[str], twists: dict[str, Rider]) -> dict[str, Escort]:
    """For the bones that would stay behind with skin on them, or with a bone of the body pulled towards them."""
    bones, travelling, objects = humanoid.bones, _travelling(rig, keyed), attached(rig)
    behind = [bone for bone in bones.parents if bone not in travelling]
    needed = {hanger_of(obj, rig) for obj in objects}
    if not rigify.is_rigify(bones):  # its IK controls are switched off
        needed |= {target for bone in travelling - keyed for _, target in _targets(rig, bone)}
    grouped = {group.name for obj in objects if obj.type == "MESH" for group in obj.vertex_groups}
    suspects = [bone for bone in behind if bone in needed or (bone in grouped and rig.data.bones[bone].use_deform)]
    skins = read_skins(rig, humanoid) if suspects else []
    known = _shares(humanoid, twists) * np.array([bone in travelling for bone in bones.parents])[:, None]
    escorts = {}
    for bone in suspects:
        company, centre = _company(skins, [*bones.parents].index(bone), known)
        if centre is not None or bone in needed:
            nearest = nearest_joint(humanoid, humanoid.head(bone) if centre is None else centre)
            shares = company / company.sum() if company.any() else np.eye(len(JOINTS))[nearest]
            escorts[_free_bone(rig, bone)] = Escort(shares)
    return escorts


def _company(skins: list[Skin], bone: int, known: Floats) -> tuple[Floats, Floats | None]:
    """How much skin a bone shares with each joint, and the middle of its skin if it has any."""
    held = [(skin, skin.weights[:, [bone]].toarray()[:, 0]) for skin in skins]
    company = sum(((own @ skin.weights) @ known for skin, own in held), np.zeros(len(JOINTS)))
    total = sum(own.sum() for _, own in held)
    return company, sum(own @ skin.vertices for skin, own in held) / total if total else None


def _travelling(rig: bpy.types.Object, keyed: Set[str]) -> set[str]:
    """The bones that go along with the keyed ones. Those above them do not: their constraints are keyed off."""
    above = {parent.name for bone in keyed for parent in rig.data.bones[bone].parent_recursive}
    carriers = {
        bone.name: {bone.parent and bone.parent.name}
        | {target for kind, target in _targets(rig, bone.name) if kind in _CARRYING and bone.name not in above}
        for bone in rig.data.bones
    }
    found = set(keyed)
    while more := {bone for bone, each in carriers.items() if bone not in found and not found.isdisjoint(each)}:
        found |= more
    return found


def _targets(rig: bpy.types.Object, bone: str) -> Iterator[tuple[str, str]]:
    """The type of each of its constraints, with each bone of the same armature that it looks to."""
    for constraint in rig.pose.bones[bone].constraints:
        for each in getattr(constraint, "targets", [constraint]) if constraint.enabled else ():
            for prefix in ("", "pole_"):
                if getattr(each, f"{prefix}target", None) == rig:
                    yield constraint.type, getattr(each, f"{prefix}subtarget", "")


def _shares(humanoid: Humanoid, riders: dict[str, Rider]) -> Floats:
    """Each bone goes with the nearest above it that is known. Rigify deforms by twins of the bones that show joints."""
    whole = np.eye(len(JOINTS))
    known = {bone: whole[JOINT[joint]] for joint, bone in humanoid.shown.items()}
    known |= {bone.replace("ORG-", "DEF-"): shares for bone, shares in known.items()}
    known |= {bone: whole[each.joint] if isinstance(each, Twist) else each.shares for bone, each in riders.items()}
    chains = ([bone, *humanoid.bones.above(bone)] for bone in humanoid.bones.parents)
    return np.array([next((known[each] for each in chain if each in known), whole[0]) for chain in chains])
