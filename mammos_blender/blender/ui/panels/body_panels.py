"""Choosing who plays a character: the Body panel, and the bone map that an armature stores."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

import bpy
from bpy.props import CollectionProperty, StringProperty

from ....body.rigs.bonemap import REQUIRED, check_map, guess_map
from ....body.rigs.rigify import is_rigify
from ....body.skeleton import BODY_JOINTS, JOINTS, SIDES
from ....cast.appearance import Appearance
from ....cast.schema import keys_of
from ....core.errors import PopulateError
from ...data import stored_traces
from ...data.body_settings import editable_armature
from ...data.selection import armature_of, character_of
from ...rigs.armatures import bones_of, stored_map
from ..buttons import Edit, needs
from ..sidebar import ClosedPanel, paragraph

_LISTED = sorted(JOINTS[:BODY_JOINTS], key=lambda joint: [*map(joint.startswith, SIDES[::-1])])  # trunk, left, right


class MAMMOS_PG_bone(bpy.types.PropertyGroup):
    """Its name is the joint's."""

    bone: StringProperty(name="Bone", description="The bone whose head lies at this joint", options=set())


class _MapEdit(Edit):
    poll = needs("Select an armature of this file", editable_armature)


class MAMMOS_OT_bone_map_edit(_MapEdit):
    """List which bone plays each joint, starting from those that were recognised"""

    bl_idname = "mammos.bone_map_edit"
    bl_label = "Edit Bone Map"

    def act(self, context: bpy.types.Context) -> None:
        rig = armature_of(context)
        assert rig
        known = stored_map(rig) or guess_map(bones_of(rig))
        rig.mammos_bones.clear()
        for joint in JOINTS:
            entry = rig.mammos_bones.add()
            entry.name, entry.bone = joint, known.get(joint, "")


class MAMMOS_OT_bone_map_clear(_MapEdit):
    """Forget this bone map, and recognise the bones by their names again"""

    bl_idname = "mammos.bone_map_clear"
    bl_label = "Clear Bone Map"

    def act(self, context: bpy.types.Context) -> None:
        rig = armature_of(context)
        assert rig
        rig.mammos_bones.clear()


class MAMMOS_PT_body(ClosedPanel):
    bl_label = "Body"
    bl_parent_id = "MAMMOS_PT_character"

    def draw(self, context: bpy.types.Context) -> None:
        layout, empty = self.layout, character_of(context)
        character, baked = empty.mammos, stored_traces.recall(context.scene).get(empty.name)
        if baked and (looks := baked.facts.get("looks")):
            paragraph(layout.box(), context, looks, "USER")
        layout.use_property_split, layout.use_property_decorate, wish = True, False, character.appearance
        layout.prop(character, "rig")
        layout.prop(wish, "sex")
        if character.rig:
            return
        smplx = bool(context.scene.mammos_bodies.smplx_model)
        for key in ("betas",) if smplx else ("dress_code", "top", "trousers", "shoes", "hair"):
            layout.prop(wish, key)
        for key in (key for key in keys_of(Appearance) if hasattr(wish, f"use_{key}")):
            row = layout.row(heading=wish.bl_rna.properties[key].name.replace(" Colour", ""), align=True)
            row.prop(wish, f"use_{key}", text="")
            value = row.row(align=True)
            value.active = getattr(wish, f"use_{key}")
            value.prop(wish, key, text="")
        layout.prop(wish, "plain")


class MAMMOS_PT_bone_map(ClosedPanel):
    bl_label = "Bone Map"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        rig = armature_of(context)
        return rig is not None and (_has_map(rig) or not all(joint in rig.data.bones for joint in JOINTS))

    def draw(self, context: bpy.types.Context) -> None:
        layout, rig = self.layout, armature_of(context)
        assert rig
        if is_rigify(bones := bones_of(rig)):
            layout.label(text="Rigify: its FK controls are keyed", icon="CHECKMARK")
            return
        try:
            check_map(bones, bone_map := stored_map(rig) or guess_map(bones))
            layout.label(text=f"{len(bone_map)} of {len(JOINTS)} joints have a bone", icon="CHECKMARK")
        except PopulateError as error:
            paragraph(layout, context, f"It {error}.", "ERROR")
        if not _has_map(rig):
            layout.operator("mammos.bone_map_edit", icon="BONE_DATA")
            return
        _draw_joints(layout, rig, _LISTED)
        header, body = layout.panel("mammos_fingers", default_closed=True)
        header.label(text="Face and Fingers")
        if body:
            _draw_joints(body, rig, list(JOINTS[BODY_JOINTS:]))
        layout.operator("mammos.bone_map_clear", icon="X")


def _has_map(rig: bpy.types.Object) -> bool:
    return rig.is_property_set("mammos_bones") and len(rig.mammos_bones) > 0


def _draw_joints(layout: bpy.types.UILayout, rig: bpy.types.Object, joints: list[str]) -> None:
    column = layout.column(align=True)
    for entry in filter(None, map(rig.mammos_bones.get, joints)):
        row = column.row()
        row.alert = entry.name in REQUIRED and not entry.bone
        label = entry.name.removesuffix("_smplhf").replace("_foot", "_toes").replace("_", " ").title()
        row.prop_search(entry, "bone", rig.data, "bones", text=label)


_BONES = CollectionProperty(name="Bone Map", type=MAMMOS_PG_bone, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})
STORED = {(bpy.types.Object, "mammos_bones"): _BONES}
