"""The scene's settings for bodies and keys, and the Keys panel. Like `properties`, the settings are a file format."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from typing import ClassVar

import bpy
from bpy.props import BoolProperty, FloatProperty, PointerProperty, StringProperty

from . import layers, result
from .characters import is_character

_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


class MAMMOS_PG_bodies(bpy.types.PropertyGroup):
    reduce_keys: BoolProperty(
        name="Reduce Keys",
        description="From the next populate on, write only the keys that the motion needs, as Bezier curves",
        options=set(),
    )
    key_tolerance: FloatProperty(
        name="Tolerance (mm)",
        description="How far any joint may stray from the solved motion. Planted feet are held tighter",
        default=5,
        min=0.5,
        max=50,
        precision=1,
        options=set(),
    )
    smplx_model: StringProperty(
        name="Model",
        description="Your own licensed SMPL-X .npz, or the folder that holds one for each sex. "
        "With it, people get SMPL-X bodies",
        subtype="FILE_PATH",
        options=_RELATIVE,
    )


def armature_of(context: bpy.types.Context) -> bpy.types.Object | None:
    """The one that the artist means: the active one, that of the active mesh, or that of the active character."""
    if (obj := context.object) is None or obj.type == "ARMATURE":
        return obj
    if is_character(obj):
        return obj.mammos.rig or result.rigs(context.scene).get(obj.name)
    return obj.find_armature()


class ClosedPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "MAMMOS"
    bl_options: ClassVar = {"DEFAULT_CLOSED"}


class MAMMOS_OT_tweaks_add(bpy.types.Operator):
    """Let the keys that you set on this person add to the baked motion, and survive the next populate"""

    bl_idname = "mammos.tweaks_add"
    bl_label = "Add Tweak Layer"
    bl_options: ClassVar = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select a baked person who has no tweak layer")
        rig = armature_of(context)
        return bool(rig and rig.is_editable and layers.motion_of(rig) and not layers.has_tweaks(rig))

    def execute(self, context: bpy.types.Context) -> set[str]:
        layers.add_tweaks(armature_of(context))
        return {"FINISHED"}


class MAMMOS_OT_tweaks_remove(bpy.types.Operator):
    """Play the baked motion alone. The tweaks stay in the file, and return with the layer"""

    bl_idname = "mammos.tweaks_remove"
    bl_label = "Remove Tweak Layer"
    bl_options: ClassVar = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select a person who has a tweak layer")
        rig = armature_of(context)
        return bool(rig and rig.is_editable and layers.has_tweaks(rig))

    def execute(self, context: bpy.types.Context) -> set[str]:
        layers.remove_tweaks(armature_of(context))
        return {"FINISHED"}


class MAMMOS_PT_keys(ClosedPanel):
    bl_label = "Keys"
    bl_parent_id = "MAMMOS_PT_populate"

    def draw(self, context: bpy.types.Context) -> None:
        layout, stored = self.layout, context.scene.mammos_bodies
        layout.prop(stored, "reduce_keys")
        row = layout.row()
        row.active = stored.reduce_keys
        row.prop(stored, "key_tolerance")
        layout.operator(
            "mammos.tweaks_remove" if bpy.ops.mammos.tweaks_remove.poll() else "mammos.tweaks_add", icon="NLA"
        )


CLASSES = (MAMMOS_PG_bodies, MAMMOS_OT_tweaks_add, MAMMOS_OT_tweaks_remove, MAMMOS_PT_keys)


def register() -> None:
    bpy.types.Scene.mammos_bodies = PointerProperty(type=MAMMOS_PG_bodies)


def unregister() -> None:
    del bpy.types.Scene.mammos_bodies
