"""The colours of a person's skin, hair and clothes. They are written as sRGB hex."""

from collections.abc import Sequence

import numpy as np

from ...cast.appearance import SKIRTS, Appearance
from ...core.numeric import Floats, length
from ..wardrobe.catalogue import Outfit
from ..wardrobe.piece import Stuff
from ..wardrobe.template import ANCESTRIES

Colours = dict[Stuff, Floats]  # sRGB


def _palette(codes: str) -> Floats:
    return np.array([[*bytes.fromhex(code.removeprefix("#"))] for code in codes.split()]) / 255


_SKINS = _palette("63412e b08562 ba8c72")  # for each of ANCESTRIES
_DARK_HAIR, _FAIR_HAIR = _palette("1a1614 231a15 30221a"), _palette("30221a 3d2c20 4d3929 553020 705a3f 8a7049")
_WHITE_HAIR = _palette("a5a29d")[0]
_DARK_EYES, _FAIR_EYES = _palette("35200f 4a2f18"), _palette("4a2f18 4c553c 4d5c68")
_KNITS = _palette("3e5261 6e3436 4d5b45 a07c42 87553f 2d3852 8c8a86 a89d88 3d5857 594b5a")
_SHIRTINGS = _palette("c9c8c2 8496aa a68b86 8a9a88 5d7590 b8ab8e 74484a")
_JACKETS = _palette("4c5039 2b3345 6b4c33 3d3d40 42546a 8a7a5e")
_SUITINGS = _palette("232a3b 2e2f33 55575c 34425c 1d1d20")
_BRIGHTS = _palette("b0453c 3f78a8 c9a23a 4f8f62 c47f94 6b5aa0 3d9494 d0cec6")
_DRESSES = _palette("7a2c36 27405e 2f5a4e a2553f 5a3f63 6f8fae b39a4d")
_TROUSERS = _palette("2e3c52 3f4e61 28282b 47484b 857860 4c4d3c 53412f")
_TOPS = {"jacket": _JACKETS, "coat": _JACKETS, "suit": _SUITINGS, "dress": _DRESSES}
_TOPS |= dict.fromkeys(("shirt", "rolled shirt", "blouse"), _SHIRTINGS)
_UNDERSHIRTS, _TIES = _palette("c9c7c0 a3a3a1 bdb29c"), _palette("5e2229 24324f 3f5140")
_FOOTWEAR = {  # uppers, and their soles
    "trainers": (_palette("bebcb6 2d3444 68696b 262628"), _palette("c4c1b9")),
    "derbies": (_palette("42291b 1d1c1c 6a4428"), _palette("1f1916")),
}
_FIXED = {
    Stuff.MOUTH: "34100f",
    Stuff.IVORY: "c2bbb0",
    Stuff.PUPIL: "121111",
    Stuff.LEATHER: "2a1f19",
    Stuff.TIGHTS: "242226",
}
LEAST_CONTRAST = 0.16  # between sRGB vectors; any closer and two colours read as the same
OFF_SKIN = 0.2  # the same between cloth and skin
WHITE = _palette("e7e7e7")[0]
SKIN_STEPS = (0, 0.2, 0.45, 0.85, 1)  # of `Appearance.skin`
_SKIN_SHADES = (1.12, 1, 1, 1, 0.8)
_GREYING = (42, 75)  # years


def complexion(rng: np.random.Generator, ancestry: Floats, age: float, tone: float | None) -> Colours:
    shade = rng.uniform(0.93, 1.04)
    shade = shade if tone is None else float(np.interp(tone, SKIN_STEPS, _SKIN_SHADES))
    fair = ancestry[ANCESTRIES.index("caucasian")] > 0.6
    hair, grey = rng.choice(_FAIR_HAIR if fair else _DARK_HAIR), np.interp(age + rng.uniform(-6, 6), _GREYING, (0, 1))
    colours = dict.fromkeys((Stuff.HAIR, Stuff.WISPS), hair + grey * (_WHITE_HAIR - hair))
    colours |= {Stuff.SKIN: ancestry @ _SKINS * shade, Stuff.IRIS: rng.choice(_FAIR_EYES if fair else _DARK_EYES)}
    return colours | {stuff: _palette(code)[0] for stuff, code in _FIXED.items()}


def dyes(rng: np.random.Generator, outfit: Outfit, wish: Appearance, skin: Floats, worn: Floats) -> Colours:
    """One garment may have a colour, and the other is quiet. `worn` (N, len(Stuff), 3) are the other people's."""
    gay = wish.is_child or wish.dress_code == "summer"
    own = _TOPS.get(outfit.top, _BRIGHTS if gay else _KNITS)
    tops = [own] if outfit.top in ("suit", "dress") else [own, _KNITS, _SHIRTINGS, _JACKETS]
    top = _unworn(rng, [_unlike(each, skin, OFF_SKIN) for each in tops], worn[:, Stuff.TOP])
    top = _palette(wish.top_color)[0] if wish.top_color else top
    quiet = _SUITINGS if wish.dress_code == "business" else _TROUSERS
    lower = np.r_[_DRESSES, quiet] if outfit.trousers in SKIRTS and np.ptp(top) < 0.06 else quiet
    lowers = [
        _unlike(_unlike(each, skin, OFF_SKIN), top, LEAST_CONTRAST) for each in (lower, _TROUSERS, _JACKETS, _KNITS)
    ]
    legs = _unworn(rng, [next(each for each in lowers if len(each))], worn[:, Stuff.TROUSERS])
    legs = top if outfit.top in ("suit", "dress") else legs
    upper, sole = map(rng.choice, _FOOTWEAR[outfit.shoes])
    return {
        Stuff.TOP: top,
        Stuff.UNDERSHIRT: rng.choice(_unlike(_UNDERSHIRTS[: 1 if outfit.top == "suit" else None], skin, OFF_SKIN)),
        Stuff.TIE: rng.choice(_TIES),
        Stuff.TROUSERS: _palette(wish.trousers_color)[0] if wish.trousers_color else legs,
        Stuff.SHOES: upper,
        Stuff.SOLES: sole,
    }


def _unlike(palette: Floats, colour: Floats, least: float) -> Floats:
    return palette[length(palette - colour) > least]


def _unworn(rng: np.random.Generator, palettes: Sequence[Floats], worn: Floats) -> Floats:
    """One drawn from the first palette, or the next after it that nobody wears, or else the least like theirs."""
    colours = np.concatenate([np.roll(palettes[0], -int(rng.random() * len(palettes[0])), 0), *palettes[1:]])
    gaps = length(colours[:, None] - worn).min(1, initial=np.inf)
    # Once all are worn the draw must decide. Rounding errors would put a whole crowd in the same one.
    return colours[np.minimum(gaps.round(6), LEAST_CONTRAST).argmax()]


def to_linear(srgb: Floats) -> Floats:
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Floats) -> Floats:
    return np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
