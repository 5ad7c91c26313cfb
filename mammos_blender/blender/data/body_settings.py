"""The scene's settings for bodies and keys, and their panels. Like `properties`, the settings are a file format."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty

from ..bake import tweak_layer
from ..bake.previews import show_previews
from ..record import result
from ..ui.buttons import Edit, needs
from ..ui.sidebar import ClosedPanel
from . import stored_traces
from .properties import RELATIVE
from .selection import armature_of

CROWD = 12  # people; more get light bodies
MOST_POSES = 20_000  # people times frames; a key on every frame of more would take over half a gigabyte
CROWD_TOLERANCE = 0.002  # metres
_LIGHT_BODIES = (
    ("CROWDS", "For Crowds", f"Give light bodies to a cast of more than {CROWD}", 0),
    ("ALWAYS", "Always", "Give light bodies to any cast, from the next populate on", 1),
    ("NEVER", "Never", "Show the full bodies", 2),
)


def _switch_previews(stored: bpy.types.PropertyGroup, _: bpy.types.Context) -> None:
    scene = stored.id_data
    show_previews(result.made(scene), wants_previews(scene, len(stored_traces.recall(scene))))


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
    reduce_crowds: BoolProperty(
        name="Reduce Large Bakes",
        description="With Reduce Keys off, still reduce the keys of a large cast or a long story, to within "
        f"{1000 * CROWD_TOLERANCE:g} mm. A key on every frame takes 30 kB of memory for each person and frame",
        default=True,
        options=set(),
    )
    light_bodies: EnumProperty(
        name="Light Bodies",
        description="Show coarser meshes in the viewport, so that it plays faster. Renders use the full ones",
        items=_LIGHT_BODIES,
        update=_switch_previews,
        options=set(),
    )
    smplx_model: StringProperty(
        name="Model",
        description="Your own licensed SMPL-X .npz, or the folder that holds one for each sex. "
        "With it, people get SMPL-X bodies",
        subtype="FILE_PATH",
        options=RELATIVE,
    )


def key_tolerance(scene: bpy.types.Scene, poses: int = 0) -> float:
    """Metres, for a bake of so many people times frames; zero for a key on every frame."""
    stored = getattr(scene, "mammos_bodies", None)
    if stored and stored.reduce_keys:
        return stored.key_tolerance / 1000
    return CROWD_TOLERANCE if poses > MOST_POSES and (not stored or stored.reduce_crowds) else 0.0


def wants_previews(scene: bpy.types.Scene, people: int) -> bool:
    choice = scene.mammos_bodies.light_bodies if hasattr(scene, "mammos_bodies") else "CROWDS"
    return choice == "ALWAYS" or (choice == "CROWDS" and people > CROWD)


def editable_armature(context: bpy.types.Context) -> bpy.types.Object | None:
    rig = armature_of(context)
    return rig if rig and rig.is_editable else None


class MAMMOS_OT_tweaks_add(Edit):
    """Let the keys that you set on this person add to the baked motion, and survive the next populate"""

    bl_idname = "mammos.tweaks_add"
    bl_label = "Add Tweak Layer"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select a baked person who has no tweak layer")
        rig = editable_armature(context)
        return bool(rig and tweak_layer.motion_of(rig) and not tweak_layer.has_tweaks(rig))

    def act(self, context: bpy.types.Context) -> None:
        tweak_layer.add_tweaks(armature_of(context))


class MAMMOS_OT_tweaks_remove(Edit):
    """Play the baked motion alone. The tweaks stay in the file, and return with the layer"""

    bl_idname = "mammos.tweaks_remove"
    bl_label = "Remove Tweak Layer"

    poll = needs(
        "Select a person who has a tweak layer",
        lambda context: (rig := editable_armature(context)) and tweak_layer.has_tweaks(rig),
    )

    def act(self, context: bpy.types.Context) -> None:
        tweak_layer.remove_tweaks(armature_of(context))


class MAMMOS_PT_keys(ClosedPanel):
    bl_label = "Keys"
    bl_parent_id = "MAMMOS_PT_populate"

    def draw(self, context: bpy.types.Context) -> None:
        layout, stored = self.layout, context.scene.mammos_bodies
        layout.prop(stored, "reduce_keys")
        row = layout.row()
        row.active = stored.reduce_keys
        row.prop(stored, "key_tolerance")
        row = layout.row()
        row.active = not stored.reduce_keys
        row.prop(stored, "reduce_crowds")
        layout.operator(
            "mammos.tweaks_remove" if bpy.ops.mammos.tweaks_remove.poll() else "mammos.tweaks_add", icon="NLA"
        )


class MAMMOS_PT_playback(ClosedPanel):
    bl_label = "Playback"
    bl_parent_id = "MAMMOS_PT_populate"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(context.scene.mammos_bodies, "light_bodies")


STORED = {(bpy.types.Scene, "mammos_bodies"): PointerProperty(type=MAMMOS_PG_bodies)}
