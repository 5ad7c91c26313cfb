"""Draws what one person looks like. Colours are written as sRGB hex."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ...cast.appearance import Appearance
from ...core.numeric import Floats, length
from ..wardrobe.catalogue import Outfit
from ..wardrobe.hair import hair_styles
from ..wardrobe.piece import Stuff
from ..wardrobe.shoes import SHOES
from ..wardrobe.template import ANCESTRIES, FEATURES, MODES
from ..wardrobe.tops import TOPS
from ..wardrobe.trousers import CUTS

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
_LEAST_CONTRAST = 0.16  # between sRGB vectors; any closer and two colours read as the same cloth
_WHITE = "e7e7e7"
_SKIN_STEPS = (0, 0.2, 0.45, 0.85, 1)  # of `Appearance.skin`, at which these hold:
_SKIN_ANCESTRIES = ((0, 0, 0.15, 1, 1), (0, 0, 0.55, 0, 0), (1, 1, 0.3, 0, 0))
_SKIN_SHADES = (1.12, 1, 1, 1, 0.8)
_ANY = Appearance()
_T = TypeVar("_T")


@dataclass(frozen=True, eq=False)
class Looks:
    female: bool
    stature: float  # metres, in shoes
    shape: Floats  # (M,) how much of each of MODES
    outfit: Outfit
    colours: Floats  # (len(Stuff), 3) linear RGB
    plain: bool = False

    @property
    def described(self) -> str:
        worn = f"{self.outfit.top}, {self.outfit.trousers} trousers, {self.outfit.shoes}"
        return f"{'Female' if self.female else 'Male'}, {self.stature:.2f} m: {worn}"


def draw_looks(rng: np.random.Generator, wish: Appearance = _ANY, others: Sequence[Looks] = ()) -> Looks:
    """Everything is drawn even where it is wished for, so that one wish changes little else."""
    female = _or(wish.sex, "female" if rng.random() < 0.5 else "male") == "female"
    stature = float(np.interp(rng.beta(2, 2), (0, 1), STATURE[female]))
    ancestry, age, build = rng.dirichlet([0.3, 0.3, 0.45]), rng.beta(1, 2.2), rng.uniform(-0.45, 0.75)
    stature, build = _or(wish.height, stature), _or(wish.build, build)
    if wish.skin is not None:
        ancestry = np.array([np.interp(wish.skin, _SKIN_STEPS, shares) for shares in _SKIN_ANCESTRIES])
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
        top=_or(wish.top, _one_of(rng, list(TOPS))),
        trousers=_or(wish.trousers, _one_of(rng, list(CUTS))),
        shoes=_or(wish.shoes, _one_of(rng, list(SHOES))),
        hair="curly" if curly else _one_of(rng, [style for style in hair_styles(female) if style != "curly"]),
        beard=not female and rng.random() < 0.3,
        glasses=rng.random() < 0.2,
    )
    colours = _complexion(rng, ancestry, age, wish.skin) | _dyes(rng, outfit, wish, others)
    if wish.plain:
        colours = dict.fromkeys(Stuff, _rgb(_WHITE))
    shape = np.array([amounts.get(name, 0.0) for name in MODES])
    return Looks(female, stature, shape, outfit, np.array([_linear(colours[stuff]) for stuff in Stuff]), wish.plain)


def _complexion(rng: np.random.Generator, ancestry: Floats, age: float, tone: float | None) -> dict[Stuff, Floats]:
    shade = rng.uniform(0.93, 1.04)
    shade = shade if tone is None else float(np.interp(tone, _SKIN_STEPS, _SKIN_SHADES))
    skin = ancestry @ [_rgb(code) for code in _SKINS] * shade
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


def _dyes(rng: np.random.Generator, outfit: Outfit, wish: Appearance, others: Sequence[Looks]) -> dict[Stuff, Floats]:
    style = TOPS[outfit.top]
    tops = _JACKETS if style.open else _SHIRTINGS if style.hem is None else _KNITS
    worn = _srgb(np.reshape([other.colours for other in others], (-1, len(Stuff), 3)))
    top = _unworn(rng, [tops, _KNITS + _SHIRTINGS + _JACKETS], worn[:, Stuff.TOP])
    top = _rgb(wish.top_color) if wish.top_color else top
    trousers = [code for code in _TROUSERS if np.linalg.norm(_rgb(code) - top) > _LEAST_CONTRAST]
    footwear = _FOOTWEAR[outfit.shoes]
    upper, sole = footwear[rng.integers(len(footwear))]
    undershirt = _rgb(_one_of(rng, _UNDERSHIRTS))
    legs = _unworn(rng, [trousers], worn[:, Stuff.TROUSERS])
    return {
        Stuff.TOP: top,
        Stuff.TRIM: 0.88 * top,
        Stuff.UNDERSHIRT: undershirt,
        Stuff.TROUSERS: _rgb(wish.trousers_color) if wish.trousers_color else legs,
        Stuff.LEATHER: _rgb("2a1f19"),
        Stuff.SHOES: _rgb(upper),
        Stuff.SOLES: _rgb(sole),
    }


def _unworn(rng: np.random.Generator, palettes: Sequence[Sequence[str]], worn: Floats) -> Floats:
    """One drawn from the first palette, or the next after it that nobody wears, or else the least like theirs."""
    codes = [*np.roll(palettes[0], -rng.integers(len(palettes[0]))), *(code for rest in palettes[1:] for code in rest)]
    gaps = length(np.array([*map(_rgb, codes)])[:, None] - worn).min(1, initial=np.inf)
    # Once all are worn the draw must decide. Rounding errors would put a whole crowd in the same one.
    return _rgb(codes[np.minimum(gaps.round(6), _LEAST_CONTRAST).argmax()])


def _or(wished: _T | None, drawn: _T) -> _T:
    return drawn if wished is None else wished


def _one_of(rng: np.random.Generator, names: Sequence[str]) -> str:
    return names[rng.integers(len(names))]


def _rgb(code: str) -> Floats:
    return np.array(list(bytes.fromhex(code.removeprefix("#")))) / 255


def _linear(srgb: Floats) -> Floats:
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def _srgb(linear: Floats) -> Floats:
    return np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
