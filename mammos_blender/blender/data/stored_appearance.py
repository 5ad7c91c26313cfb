"""An Appearance as stored on a character's empty. Like `properties`, this is a file format."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty

from ...cast.appearance import Appearance
from ...cast.schema import keys_of
from .copying import ANY, declared


def choice(key: str) -> Any:
    items = [(word, word.capitalize(), "", number) for number, word in enumerate(keys_of(Appearance)[key].choices, 1)]
    items.insert(0, (ANY, "Any", "The seed picks", 0))
    return EnumProperty(name=key.replace("_", " ").title(), items=items, **declared(Appearance, key))


def _switch(what: str) -> Any:
    return BoolProperty(name=f"Set {what.title()}", description=f"Set the {what}, or let the seed pick", options=set())


def _colour(what: str, default: tuple[float, float, float]) -> Any:
    name, rest = f"{what.capitalize()} Colour", declared(Appearance, f"{what}_color")
    return FloatVectorProperty(name=name, subtype="COLOR_GAMMA", default=default, min=0, max=1, **rest)


class MAMMOS_PG_appearance(bpy.types.PropertyGroup):
    sex: choice("sex")
    top: choice("top")
    trousers: choice("trousers")
    shoes: choice("shoes")
    use_height: _switch("height")
    height: FloatProperty(name="Height", default=1.72, **declared(Appearance, "height"))
    use_build: _switch("build")
    build: FloatProperty(name="Build", subtype="FACTOR", **declared(Appearance, "build"))
    use_skin: _switch("skin")
    skin: FloatProperty(name="Skin", default=0.5, subtype="FACTOR", **declared(Appearance, "skin"))
    use_top_color: _switch("top colour")
    top_color: _colour("top", (0.24, 0.32, 0.38))
    use_trousers_color: _switch("trousers colour")
    trousers_color: _colour("trousers", (0.16, 0.16, 0.17))
    plain: BoolProperty(name="Plain White", **declared(Appearance, "plain"))
    betas: StringProperty(name="Betas", **declared(Appearance, "betas"))
    use_age: _switch("age")
    age: FloatProperty(name="Age", default=35, precision=0, step=100, **declared(Appearance, "age"))
    hair: choice("hair")
    dress_code: choice("dress_code")
