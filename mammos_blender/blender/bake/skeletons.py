"""Armatures with SMPL-X's bones, in the pose that a figure is modelled in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy

from ...body.kinematics import Joints
from ...body.skeleton import JOINT, JOINTS, PARENTS
from ...core.numeric import Floats, length

_AIMS_AT = {"pelvis": "spine1", "spine3": "neck", "left_wrist": "left_middle1", "right_wrist": "right_middle1"}
_END_BONES = {"head": (0, 0, 0.14), "jaw": (0, -0.07, -0.04), "smplhf": (0, -0.025, 0), "foot": (0, -0.07, 0)}  # metres


def build_armatures(names: Sequence[str], binds: Sequence[Joints]) -> list[bpy.types.Object]:
    """In no collection yet. A change of mode costs more the larger the file is, so all are made in one."""
    rigs = [bpy.data.objects.new(name, bpy.data.armatures.new(name)) for name in names]
    if rigs:
        with _editing(rigs):
            for rig, bind in zip(rigs, binds, strict=True):
                _add_bones(rig.data, bind)
    return rigs


@contextmanager
def _editing(rigs: Sequence[bpy.types.Object]) -> Iterator[None]:
    """Bones can only be made in edit mode. A scene of its own keeps that from the artist's mode and selection."""
    scene = bpy.data.scenes.new("Rigging")
    try:
        layer, first = scene.view_layers[0], rigs[0]
        for rig in rigs:
            scene.collection.objects.link(rig)
        layer.update()
        for rig in rigs:
            rig.select_set(True, view_layer=layer)
        layer.objects.active = first
        # With the artist's viewport in the context, only what shows in it would enter the mode.
        apart = {"area": None, "scene": scene, "view_layer": layer, "active_object": first, "object": first}
        with bpy.context.temp_override(**apart, edit_object=None):
            bpy.ops.object.mode_set(mode="EDIT")
        try:
            yield
        finally:
            with bpy.context.temp_override(**apart, edit_object=first):
                bpy.ops.object.mode_set(mode="OBJECT")
            for rig in rigs:  # or they would come into the artist's scene selected
                rig.select_set(False, view_layer=layer)
    finally:
        bpy.data.scenes.remove(scene)


def _add_bones(armature: bpy.types.Armature, bind: Joints) -> None:
    armature.display_type = "WIRE"
    bones = [armature.edit_bones.new(name) for name in JOINTS]
    for joint, bone in enumerate(bones):
        span, frame = _span(bind, joint), bind.orientations[joint]
        bone.head, bone.tail = bind.positions[joint].tolist(), (bind.positions[joint] + span).tolist()
        upright = abs(span @ frame[:, 2]) > 0.7 * length(span)
        bone.align_roll((-frame[:, 1] if upright else frame[:, 2]).tolist())
        bone.parent = bones[PARENTS[joint]] if joint else None


def _span(bind: Joints, joint: int) -> Floats:
    """From a bone's head to its tail."""
    name, at = JOINTS[joint], bind.positions
    if (end := name.rpartition("_")[2]) in _END_BONES:
        return bind.orientations[joint] @ _END_BONES[end]
    if joint not in PARENTS:  # a fingertip
        return at[joint] - at[PARENTS[joint]]
    return at[JOINT[_AIMS_AT[name]] if name in _AIMS_AT else PARENTS.index(joint)] - at[joint]
