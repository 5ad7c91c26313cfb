"""The Motion Tools panel: Transfer Style and Vary Motion, for the active armature."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty

from ....cast.style_names import MAX_AMOUNT, MAX_STRENGTH, MAX_VARIED_SECONDS, PARTS, STYLES
from ....core.errors import PopulateError
from ...data.selection import armature_of
from ..buttons import Edit
from ..sidebar import ClosedPanel

_STYLES = [(name, name.capitalize(), hint) for name, hint in STYLES.items()]
_OWN = [
    ("ACTION", "Action", "An action in this file, on any humanoid"),
    ("FILE", "BVH File", "Of any skeleton and rate"),
]
_SAME = ("SAME", "Same Style", "The style that is chosen above")


def _label(part: str) -> str:
    return part.replace("_", " ").title()


def _factor(name: str, description: str, default: float, most: float) -> Any:
    return FloatProperty(name=name, description=description, default=default, min=0, max=most, subtype="FACTOR")


class _Tool(Edit):
    """Subclasses have `write`, which gives an armature a new action."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select a character or an armature, in Object or Pose Mode")
        return armature_of(context) is not None and context.mode in ("OBJECT", "POSE")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, width=380)

    def act(self, context: bpy.types.Context) -> None:
        action = self.write(armature_of(context))
        first, last = action.frame_range
        self.report({"INFO"}, f'Wrote "{action.name}", frames {first:.0f} to {last:.0f}')


def _found(blocks: Any, name: str, what: str) -> Any:
    if name not in blocks:
        raise PopulateError(f'There is no {what} named "{name}". Choose one.' if name else f"Choose the {what}.")
    return blocks[name]


class MAMMOS_OT_transfer_style(_Tool):
    """Write the armature's action again in the style of an example. The source action is kept"""

    bl_idname = "mammos.transfer_style"
    bl_label = "Transfer Style"

    style: EnumProperty(name="Style", description="The example to move like", items=[*_STYLES, *_OWN])
    action: StringProperty(name="Action", description="The example")
    filepath: StringProperty(name="File", description="The example, a BVH file", subtype="FILE_PATH")
    strength: _factor("Strength", "0 changes nothing, 1 is like the example, and more exaggerates", 1, MAX_STRENGTH)
    timing: _factor(
        "Timing",
        "How far to take the example's pace and stride, on new footsteps. Needs a strength on every part",
        1,
        1,
    )
    keep_story: BoolProperty(
        name="Keep Story",
        description="Keep the length, the gaze and busy hands. Unless set, it is on for populated people",
        options={"SKIP_SAVE"},
    )
    scenery: BoolProperty(name="Avoid Scenery", description="Weaken the style where it would touch", default=True)
    seed: IntProperty(name="Seed", description="Another seed gives other sways and glances", min=0)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        from ...tools.styling import in_a_story

        self.keep_story = in_a_story(armature_of(context))
        return super().invoke(context, event)

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "style")
        chosen = {self.style, *(getattr(self, f"{part}_style") for part in PARTS)}
        if "ACTION" in chosen:
            layout.prop_search(self, "action", bpy.data, "actions")
        if "FILE" in chosen:
            layout.prop(self, "filepath")
        for name in ("strength", "timing", "keep_story", "scenery", "seed"):
            layout.prop(self, name)
        column = layout.column(align=True)
        for part in PARTS:
            row = column.row(align=True)
            row.prop(self, part)
            row.prop(self, f"{part}_style", text="")

    def _example(self, choice: str) -> Any:
        if choice == "ACTION":
            return _found(bpy.data.actions, self.action, "example action")
        if choice == "FILE" and not self.filepath.lower().endswith(".bvh"):
            raise PopulateError("Choose the example, a file that ends in .bvh.")
        return self.filepath if choice == "FILE" else self._example(self.style) if choice == "SAME" else choice

    def write(self, rig: bpy.types.Object) -> bpy.types.Action:
        from ...tools.styling import transfer_style

        return transfer_style(
            rig,
            self._example(self.style),
            strength=self.strength,
            parts={part: (self._example(getattr(self, f"{part}_style")), getattr(self, part)) for part in PARTS},
            timing=self.timing,
            keep_story=self.keep_story if self.properties.is_property_set("keep_story") else None,
            scenery=self.scenery,
            seed=self.seed,
        )


class MAMMOS_OT_vary_motion(_Tool):
    """Repeat a few key poses, one cycle or a script for any length, never twice the same. The source action is kept"""

    bl_idname = "mammos.vary_motion"
    bl_label = "Vary Motion"

    source: EnumProperty(
        name="Source",
        description="What to repeat",
        items=[
            ("ACTION", "Action", "The whole of the armature's action"),
            ("FRAMES", "Frames", "A part of it, such as one stride of a walk"),
            ("SCRIPT", "Script", "A motion script in the Text Editor"),
        ],
    )
    first: IntProperty(name="First Frame", description="Of the part to repeat", default=1)
    last: IntProperty(name="Last Frame", description="Of the part to repeat", default=30)
    script: StringProperty(name="Script", description="The text that holds the script")
    seconds: FloatProperty(
        name="Length", description="Of the result", default=20, min=1, max=MAX_VARIED_SECONDS, unit="TIME_ABSOLUTE"
    )
    scale: FloatVectorProperty(
        name="Scale Range",
        description="Each value is scaled at random within it",
        size=2,
        default=(0.6, 1.4),
        min=0,
        max=3,
    )
    lower: FloatProperty(
        name="Lower Limit",
        description="Of a value against its last repeat",
        default=80,
        min=1,
        max=100,
        subtype="PERCENTAGE",
    )
    upper: FloatProperty(
        name="Upper Limit",
        description="Of a value against its last repeat",
        default=120,
        min=100,
        max=400,
        subtype="PERCENTAGE",
    )
    amount: _factor("Amount", "0 repeats the source exactly", 1, MAX_AMOUNT)
    timing: _factor("Timing", "How much the time between key poses varies", 0.3, MAX_AMOUNT)
    joints: StringProperty(name="Joints", description="Amounts for single joints, such as: left_elbow=0, neck=1.5")
    seed: IntProperty(name="Seed", description="Another seed gives another motion", min=0)

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.row().prop(self, "source", expand=True)
        if self.source == "SCRIPT":
            layout.prop_search(self, "script", bpy.data, "texts")
        groups = [("seconds", "seed"), ("scale", "lower", "upper"), ("amount", "timing"), (*PARTS, "joints")]
        for names in [("first", "last")] * (self.source == "FRAMES") + groups:
            column = layout.column(align=True)
            for name in names:
                column.prop(self, name)

    def write(self, rig: bpy.types.Object) -> bpy.types.Action:
        from ...tools.styling import vary_motion

        return vary_motion(
            rig,
            self.seconds,
            script=_found(bpy.data.texts, self.script, "script").as_string() if self.source == "SCRIPT" else None,
            frames=(self.first, self.last) if self.source == "FRAMES" else None,
            scale=(self.scale[0], self.scale[1]),
            limits=(self.lower / 100, self.upper / 100),
            amount=self.amount,
            amounts={part: getattr(self, part) for part in PARTS} | _joint_amounts(self.joints),
            timing=self.timing,
            seed=self.seed,
        )


def _joint_amounts(text: str) -> dict[str, float]:
    entries = [entry.partition("=") for entry in text.split(",") if entry.strip()]
    try:
        return {name.strip(): float(amount) for name, _, amount in entries}
    except ValueError:
        raise PopulateError(f'"{text}" is not a list of joints. Write it as: left_elbow=0, neck=1.5') from None


for _part in PARTS:
    MAMMOS_OT_transfer_style.__annotations__ |= {
        _part: _factor(_label(_part), "This part's share of the strength; 0 leaves it alone", 1, 1),
        f"{_part}_style": EnumProperty(
            name=f"{_label(_part)} Style", description="This part's example", items=[_SAME, *_STYLES, *_OWN]
        ),
    }
    MAMMOS_OT_vary_motion.__annotations__[_part] = _factor(_label(_part), "This part's share", 1, MAX_AMOUNT)


class MAMMOS_PT_motion_tools(ClosedPanel):
    bl_label = "Motion Tools"

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column(align=True)
        column.operator("mammos.transfer_style", text="Transfer Style...", icon="POSE_HLT")
        column.operator("mammos.vary_motion", text="Vary Motion...", icon="RNDCURVE")
