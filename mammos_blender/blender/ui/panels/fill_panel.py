"""The Fill This Place panel, its settings and its button."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty, PointerProperty

from ....cast.rules import MAX_PEOPLE
from ....cast.types import MAX_SECONDS
from ....core.errors import PopulateError
from ....core.work import Work
from ....crowd.terms import Filled
from ....crowd.wish import ACTIVITIES, LEAST_SECONDS, MAX_WEIGHT, MOST_CHILDREN, USUAL_MIX, Crowd, Mix, check_crowd
from ....job.report import Report
from ...data.copying import ANY
from ...data.object_names import name_of
from ...data.stored_appearance import choice
from ...fill_scene import Filling, bake_filling, read_filling
from ..operators.solving import Solving
from ..sidebar import Sidebar, paragraph

_DIGITS = 4  # Blender stores single precision


def _weight(name: str, description: str, default: float) -> Any:
    description = f"{description}. Only the ratios of the four count"
    return FloatProperty(
        name=name,
        description=description,
        default=default,
        min=0,
        max=MAX_WEIGHT,
        soft_max=10,
        step=50,
        precision=1,
        options=set(),
    )


class MAMMOS_PG_fill(bpy.types.PropertyGroup):
    people: IntProperty(
        name="People",
        description="How many extras to have, beside your own characters",
        default=6,
        min=1,
        max=MAX_PEOPLE,
        options=set(),
    )
    seconds: FloatProperty(
        name="Duration",
        description="How long the story lasts. It becomes the shot's length",
        default=Crowd.seconds,
        min=LEAST_SECONDS,
        max=MAX_SECONDS,
        soft_max=600,
        step=500,
        precision=0,
        subtype="TIME_ABSOLUTE",
        unit="TIME_ABSOLUTE",
        options=set(),
    )
    sit: _weight("Sitting", "Time spent sitting alone", USUAL_MIX.sit)
    talk: _weight("Talking", "Time spent in groups of two to four, standing or seated", USUAL_MIX.talk)
    walk: _weight("Walking", "Time spent on the way somewhere", USUAL_MIX.walk)
    use: _weight("Using Things", "Time spent browsing, leaning, phoning or on objects with behaviours", USUAL_MIX.use)
    area: PointerProperty(name="Area", description="Fill only within this object's bounds", type=bpy.types.Object)
    characters: PointerProperty(
        name="Characters",
        description="Play the extras with copies of these rigged characters",
        type=bpy.types.Collection,
    )
    children: FloatProperty(
        name="Children",
        description="The share of the extras who are children. Each keeps to a grown-up",
        min=0,
        max=MOST_CHILDREN,
        subtype="FACTOR",
        options=set(),
    )
    dress_code: choice("dress_code")


def crowd_of(scene: bpy.types.Scene) -> Crowd:
    own = scene.mammos_fill
    mix = Mix(*(round(getattr(own, key), _DIGITS) for key in ACTIVITIES))
    area, characters = own.area and name_of(own.area), own.characters and own.characters.name
    looks = round(own.children, _DIGITS), None if own.dress_code == ANY else own.dress_code
    return Crowd(own.people, round(own.seconds, _DIGITS), mix, area, characters, *looks)


class MAMMOS_OT_fill(Solving, bpy.types.Operator):
    """Write a cast of extras that suits this scene, and populate it. \
Your own characters stay, as do extras that you have edited or locked. The other extras are replaced"""

    bl_idname = "mammos.fill"
    bl_label = "Fill This Place"

    def read(self, context: bpy.types.Context) -> Filling:
        return read_filling(crowd_of(context.scene))

    def bake(self, reading: Filling, solved: Filled) -> Work[Report]:
        return (yield from bake_filling(reading, solved))[1]


class MAMMOS_PT_fill(Sidebar):
    bl_label = "Fill This Place"
    bl_order = 3

    def draw(self, context: bpy.types.Context) -> None:
        layout, own, crowd = self.layout, context.scene.mammos_fill, crowd_of(context.scene)
        column = layout.column(align=True)
        column.prop(own, "people")
        column.prop(own, "seconds")
        column, total = layout.column(align=True), sum(getattr(own, key) for key in ACTIVITIES) or 1
        for key in ACTIVITIES:
            text = f"{own.bl_rna.properties[key].name} ({getattr(own, key) / total:.0%})"
            column.prop(own, key, text=text, slider=True)
        for key in ("children", "dress_code", "area", "characters"):
            layout.prop(own, key)
        try:
            check_crowd(crowd)
        except PopulateError as error:
            box = layout.box()
            box.alert = True
            paragraph(box, context, str(error), "ERROR")
        row = layout.row()
        row.scale_y = 1.5
        row.operator("mammos.fill", icon="COMMUNITY")


STORED = {(bpy.types.Scene, "mammos_fill"): PointerProperty(type=MAMMOS_PG_fill)}
