"""Draws what one person looks like. Colours are written as sRGB hex."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numeric import Floats
from .wardrobe.catalogue import Outfit
from .wardrobe.hair import hair_styles
from .wardrobe.piece import Stuff
from .wardrobe.shoes import SHOES
from .wardrobe.template import ANCESTRIES, FEATURES, MODES
from .wardrobe.tops import TOPS
from .wardrobe.trousers import CUTS

STATURE = {True: (1.55, 1.76), False: (1.68, 1.88)}  # metres in shoes, of women and of men

_SKINS = ("63412e", "b08562", "ba8c72")  # for each of ANCESTRIES
_DARK_HAIR = ("1a1614", "231a15", "30221a")
_FAIR_HAIR = ("30221a", "3d2c20", "4d3929", "4a2c1f", "705a3f")
_GREY_HAIR = ("585552", "7b7773")
_DARK_EYES = ("35200f", "4a2f18")
_FAIR_EYES = ("4a2f18", "52623f", "4f6b80")
_KNITS = ("3e5261", "6e3436", "4d5b45", "a07c42", "87553f", "2d3852", "8c8a86", "a89d88", "3d5857", "594b5a")
_SHIRTINGS = ("c9c8c2", "8496aa", "a68b86", "8a9a88", "5d7590", "b8ab8e", "74484a")
_JACKETS = ("4c5039", "2b3345", "6b4c33", "3d3d40", "42546a", "8a7a5e")
_UNDERSHIRTS = ("c9c7c0", "a3a3a1", "bdb29c")
_TROUSERS = ("2e3c52", "3f4e61", "28282b", "47484b", "857860", "4c4d3c", "53412f")
_FOOTWEAR = {  # the upper and the sole
    "trainers": (("bebcb6", "cfccc4"), ("2d3444", "c4c1b9"), ("68696b", "c4c1b9"), ("262628", "b5b2aa")),
    "derbies": (("42291b", "221a15"), ("1d1c1c", "171616"), ("6a4428", "2c2018")),
}
_LEAST_CONTRAST = 0.16  # between top and trousers as sRGB vectors; any closer and they read as overalls


@dataclass(frozen=True, eq=False)
class Looks:
    female: bool
    stature: float  # metres, in shoes
    shape: Floats  # (M,) how much of each of MODES
    outfit: Outfit
    colours: Floats  # (len(Stuff), 3) linear RGB


def draw_looks(rng: np.random.Generator) -> Looks:
    female = bool(rng.random() < 0.5)
    stature = float(np.interp(rng.beta(2, 2), (0, 1), STATURE[female]))
    ancestry, age, build = rng.dirichlet([0.3, 0.3, 0.45]), rng.beta(1, 2.2), rng.uniform(-0.45, 0.75)
    amounts = dict(zip(ANCESTRIES, ancestry, strict=True)) | {name: rng.uniform(-0.35, 0.35) for name in FEATURES}
    amounts |= {
        "old": 0.75 * age,
        "heavy": max(build, 0),
        "lean": max(-build, 0),
        "muscular": rng.uniform(-0.2, 0.3),
        "smile": rng.uniform(0.14, 0.32),
    }
    curly = rng.random() < 0.05 + 0.5 * amounts["african"]
    outfit = Outfit(
        top=_one_of(rng, list(TOPS)),
        trousers=_one_of(rng, list(CUTS)),
        shoes=_one_of(rng, list(SHOES)),
        hair="curly" if curly else _one_of(rng, [style for style in hair_styles(female) if style != "curly"]),
        beard=not female and rng.random() < 0.3,
        glasses=rng.random() < 0.2,
    )
    colours = _complexion(rng, ancestry, age) | _dyes(rng, outfit)
    shape = np.array([amounts.get(name, 0.0) for name in MODES])
    return Looks(female, stature, shape, outfit, np.array([_linear(colours[stuff]) for stuff in Stuff]))


def _complexion(rng: np.random.Generator, ancestry: Floats, age: float) -> dict[Stuff, Floats]:
    skin = ancestry @ [_rgb(code) for code in _SKINS] * rng.uniform(0.93, 1.04)
    fair = ancestry[ANCESTRIES.index("caucasian")] > 0.6
    hair = _rgb(_one_of(rng, _GREY_HAIR if age > 0.68 else _FAIR_HAIR if fair else _DARK_HAIR))
    return {
        Stuff.SKIN: skin,
        Stuff.LIPS: skin * (0.96, 0.89, 0.9),
        Stuff.MOUTH: _rgb("34100f"),
        Stuff.IVORY: _rgb("c2bbb0"),
        Stuff.IRIS: _rgb(_one_of(rng, _FAIR_EYES if fair else _DARK_EYES)),
        Stuff.PUPIL: _rgb("121111"),
        Stuff.HAIR: hair,
        Stuff.BROWS: 0.6 * hair + 0.08 * skin,
    }


def _dyes(rng: np.random.Generator, outfit: Outfit) -> dict[Stuff, Floats]:
    style = TOPS[outfit.top]
    top = _rgb(_one_of(rng, _JACKETS if style.open else _SHIRTINGS if style.hem is None else _KNITS))
    trousers = [code for code in _TROUSERS if np.linalg.norm(_rgb(code) - top) > _LEAST_CONTRAST]
    footwear = _FOOTWEAR[outfit.shoes]
    upper, sole = footwear[rng.integers(len(footwear))]
    return {
        Stuff.TOP: top,
        Stuff.TRIM: 0.88 * top,
        Stuff.UNDERSHIRT: _rgb(_one_of(rng, _UNDERSHIRTS)),
        Stuff.TROUSERS: _rgb(_one_of(rng, trousers)),
        Stuff.LEATHER: _rgb("2a1f19"),
        Stuff.SHOES: _rgb(upper),
        Stuff.SOLES: _rgb(sole),
    }


def _one_of(rng: np.random.Generator, names: Sequence[str]) -> str:
    return names[rng.integers(len(names))]


def _rgb(code: str) -> Floats:
    return np.array(list(bytes.fromhex(code))) / 255


def _linear(srgb: Floats) -> Floats:
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
