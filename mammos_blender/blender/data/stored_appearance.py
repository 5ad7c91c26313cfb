"""An Appearance as stored on a character's empty. Like `properties`, this is a file format."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty

from ...cast.appearance import CHOICES, COLOURS, RANGES, Appearance
from ...core.errors import PopulateError

ANY = "any"
_DIGITS = 4  # Blender stores single precision


def _choice(key: str) -> Any:
    items = [(word, word.capitalize(), "", number) for number, word in enumerate(CHOICES[key], 1)]
    items.insert(0, (ANY, "Any", "The seed picks", 0))
    return EnumProperty(name=key.capitalize(), description=f"This person's {key}", items=items, options=set())


def _switch(what: str) -> Any:
    return BoolProperty(name=f"Set {what.title()}", description=f"Set the {what}, or let the seed pick", options=set())


def _amount(key: str, description: str, default: float, **more: Any) -> Any:
    low, high = RANGES[key]
    return FloatProperty(
        name=key.capitalize(), description=description, default=default, min=low, max=high, options=set(), **more
    )


def _colour(what: str, default: tuple[float, float, float]) -> Any:
    return FloatVectorProperty(
        name=f"{what.capitalize()} Colour",
        description=f"The colour of the {what}",
        subtype="COLOR_GAMMA",
        default=default,
        min=0,
        max=1,
        options=set(),
    )


class MAMMOS_PG_appearance(bpy.types.PropertyGroup):
    sex: _choice("sex")
    top: _choice("top")
    trousers: _choice("trousers")
    shoes: _choice("shoes")
    use_height: _switch("height")
    height: _amount("height", "In metres, in shoes, whatever the scene's units", 1.72)
    use_build: _switch("build")
    build: _amount("build", "-1 is lean and 1 is heavy", 0, subtype="FACTOR")
    use_skin: _switch("skin")
    skin: _amount("skin", "0 is light and 1 is dark", 0.5, subtype="FACTOR")
    use_top_color: _switch("top colour")
    top_color: _colour("top", (0.24, 0.32, 0.38))
    use_trousers_color: _switch("trousers colour")
    trousers_color: _colour("trousers", (0.16, 0.16, 0.17))
    plain: BoolProperty(name="Plain White", description="White all over, like an architect's model", options=set())
    betas: StringProperty(
        name="Betas",
        description="SMPL-X's shape parameters, separated by spaces. Left blank, the seed picks",
        options=set(),
    )


def read_appearance(stored: MAMMOS_PG_appearance) -> Appearance:
    wishes: dict[str, Any] = {key: getattr(stored, key) for key in CHOICES if getattr(stored, key) != ANY}
    wishes |= {key: round(getattr(stored, key), _DIGITS) for key in RANGES if getattr(stored, f"use_{key}")}
    for key in COLOURS:
        if getattr(stored, f"use_{key}"):
            wishes[key] = "#" + bytes(round(255 * part) for part in getattr(stored, key)).hex()
    try:
        betas = tuple(map(float, stored.betas.replace(",", " ").split()))
    except ValueError as error:
        name = stored.id_data.name
        raise PopulateError(f'{name}: Betas is "{stored.betas}". Give numbers separated by spaces.') from error
    return Appearance(**wishes, plain=stored.plain, betas=betas or None)


def store_appearance(stored: MAMMOS_PG_appearance, wish: Appearance) -> None:
    for key in CHOICES:
        setattr(stored, key, getattr(wish, key) or ANY)
    for key in (*RANGES, *COLOURS):
        value = getattr(wish, key)
        setattr(stored, f"use_{key}", value is not None)
        if value is not None:
            setattr(stored, key, [part / 255 for part in bytes.fromhex(value[1:])] if key in COLOURS else value)
    stored.plain, stored.betas = wish.plain, " ".join(map(str, wish.betas or ()))
