"""Draws what one person looks like."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ...cast.appearance import SKIRTS, Appearance
from ...core.numeric import Floats
from ..wardrobe.catalogue import Outfit
from ..wardrobe.piece import Stuff
from ..wardrobe.template import ANCESTRIES, FEATURES, MODES
from .colouring import SKIN_STEPS, WHITE, complexion, dyes, to_linear, to_srgb
from .outfits import draw_outfit

STATURE = {True: (1.55, 1.76), False: (1.68, 1.88)}  # metres in shoes, of women and of men
_YEARS = (4, 6, 8, 10, 12, 14, 16, 18, 60, 90)
_GROWTH = {  # the share of their full height that women and men have at each of those
    True: (0.62, 0.705, 0.78, 0.845, 0.925, 0.98, 0.995, 1, 1, 0.955),
    False: (0.58, 0.655, 0.725, 0.785, 0.845, 0.93, 0.985, 1, 1, 0.955),
}
_ADULT_YEARS = (21, 68)  # between which an age is drawn, mostly young
_SKIN_ANCESTRIES = ((0, 0, 0.15, 1, 1), (0, 0, 0.55, 0, 0), (1, 1, 0.3, 0, 0))  # at SKIN_STEPS
_ANY = Appearance()
_T = TypeVar("_T")


@dataclass(frozen=True, eq=False)
class Looks:
    female: bool
    age: float  # years
    stature: float  # metres, in shoes
    shape: Floats  # (M,) how much of each of MODES
    outfit: Outfit
    colours: Floats  # (len(Stuff), 3) linear RGB
    mottling: Floats  # (N, 4) waves in the skin's colour: radians a metre along each axis, and a phase
    plain: bool = False

    @property
    def growth(self) -> float:
        return growth(self.female, self.age)

    @property
    def described(self) -> str:
        cut = self.outfit.trousers
        legs = cut if cut in (*SKIRTS, "shorts") else f"{cut} trousers"
        worn = ", ".join([self.outfit.top, *[legs] * (self.outfit.top != "dress"), self.outfit.shoes])
        return f"{'Female' if self.female else 'Male'}, {self.stature:.2f} m: {worn}"


def growth(female: bool, age: float) -> float:
    return float(np.interp(age, _YEARS, _GROWTH[female]))


def draw_looks(rng: np.random.Generator, wish: Appearance = _ANY, others: Sequence[Looks] = ()) -> Looks:
    """Everything is drawn even where it is wished for, so that one wish changes little else."""
    female = _or(wish.sex, "female" if rng.random() < 0.5 else "male") == "female"
    stature = float(np.interp(rng.beta(2, 2), (0, 1), STATURE[female]))
    ancestry, years, build = rng.dirichlet([0.3, 0.3, 0.45]), rng.beta(1, 2.2), rng.uniform(-0.45, 0.75)
    age = _or(wish.age, float(np.interp(years, (0, 1), _ADULT_YEARS)))
    stature, build = _or(wish.height, stature * growth(female, _or(wish.age, 30))), _or(wish.build, build)
    if wish.skin is not None:
        ancestry = np.array([np.interp(wish.skin, SKIN_STEPS, shares) for shares in _SKIN_ANCESTRIES])
    amounts = dict(zip(ANCESTRIES, ancestry, strict=True)) | {name: rng.uniform(-0.35, 0.35) for name in FEATURES}
    grown = float(np.interp(age, (10, 18), (0.4, 1)))
    amounts |= {
        "heavy": grown * max(build, 0),
        "lean": grown * max(-build, 0),
        "muscular": grown * rng.uniform(-0.2, 0.3),
    }
    outfit = draw_outfit(rng, wish, female, age, curly=rng.random() < 0.05 + 0.5 * amounts["african"])
    amounts |= {
        "old": np.interp(age, (25, 55, 85), (0, 0.4, 1)),
        "child": np.interp(age, (11, 14, 19), (1, 0.55, 0)),
        "baby": np.interp(age, (4, 11), (0.4, 0)),
        "girlish": float(female and not outfit.womens),
    }
    colours = complexion(rng, ancestry, age, wish.skin)
    worn = to_srgb(np.reshape([other.colours for other in others], (-1, len(Stuff), 3)))
    colours |= dyes(rng, outfit, wish, colours[Stuff.SKIN], worn)
    linear = to_linear(np.array([WHITE if wish.plain else colours[stuff] for stuff in Stuff]))
    shape, mottling = np.array([amounts.get(name, 0.0) for name in MODES]), rng.normal(0, 130, (8, 4))
    return Looks(female, age, stature, shape, outfit, linear, mottling, wish.plain)


def _or(wished: _T | None, drawn: _T) -> _T:
    return drawn if wished is None else wished
