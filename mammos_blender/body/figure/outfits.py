"""What a person of some sex and age would wear, under each dress code."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...cast.appearance import SKIRTS, Appearance
from ..wardrobe.catalogue import Outfit

SHAPELY = 12  # years, before which a girl's clothes are cut like a boy's
BEARDED = 20


@dataclass(frozen=True)
class _Code:
    """A name that is repeated is drawn more often."""

    tops: tuple[str, ...]
    trousers: tuple[str, ...]
    shoes: tuple[str, ...]
    womens_tops: tuple[str, ...]  # as well
    skirts: tuple[str, ...]
    tights: float  # the chance, with a skirt


_LONG, _EITHER = ("slim", "straight"), ("trainers", "derbies")
_EVERYDAY = ("t-shirt", "polo", "jumper", "shirt", "rolled shirt", "jacket")
_CODES = {
    None: _Code(_EVERYDAY, _LONG, _EITHER, ("blouse", "dress"), ("skirt",), 0.5),
    "casual": _Code(
        ("t-shirt", "polo", "jumper", "hoodie", "jacket"), _LONG, ("trainers",), ("blouse",), ("skirt",), 0.5
    ),
    "business": _Code(("suit", "suit", "shirt"), _LONG, ("derbies",), ("blouse",), ("pencil skirt",) * 2, 0.7),
    "summer": _Code(
        ("t-shirt", "t-shirt", "polo"), ("shorts", "shorts", "slim"), ("trainers",), ("dress",) * 2, ("skirt",), 0
    ),
    "winter": _Code(("coat", "coat", "coat", "jumper", "hoodie"), _LONG, _EITHER, (), ("skirt",), 1),
}
_GROWN_UP = {"suit": "shirt", "rolled shirt": "hoodie", "pencil skirt": "skirt"}  # and what a child has instead
_HAIR = {  # by sex: of children, of adults, and from the age of _OLDER
    True: (
        ("pigtails", "ponytail", "fringe", "long", "bob"),
        ("bob", "long", "wavy", "fringe", "bun", "ponytail", "pixie"),
        ("bun", "pixie", "bob"),
    ),
    False: (
        ("short", "pixie", "cropped"),
        ("short", "swept", "cropped", "short", "swept"),
        ("balding", "balding", "short", "swept"),
    ),
}
_OLDER = 55


def draw_outfit(rng: np.random.Generator, wish: Appearance, female: bool, age: float, curly: bool) -> Outfit:
    def one_of(names: Sequence[str]) -> str:
        name = names[int(rng.random() * len(names))]
        return _GROWN_UP.get(name, name) if wish.is_child else name

    code, in_two_parts = _CODES[wish.dress_code], wish.trousers not in (None, *SKIRTS) or wish.trousers_color
    tops = code.tops + code.womens_tops * female
    top = one_of([name for name in tops if not (name == "dress" and in_two_parts)])
    top, cut = wish.top or top, one_of(code.trousers + code.skirts * (female and not wish.trousers_color))
    cut = wish.trousers or (cut if top != "dress" or cut in SKIRTS else "skirt")
    shoes, hair = one_of(code.shoes), one_of(_HAIR[female][0 if wish.is_child else 1 + (age >= _OLDER)])
    shoes = "derbies" if top == "suit" else "trainers" if wish.is_child or cut == "shorts" else shoes
    whiskers, glasses, tights = rng.random(3)
    shaves = not female and age >= BEARDED
    return Outfit(
        womens=female and age >= SHAPELY,
        top=top,
        trousers=cut,
        shoes=wish.shoes or shoes,
        hair=wish.hair or ("curly" if curly and hair != "balding" and (age >= SHAPELY or not female) else hair),
        stubble=bool(shaves and whiskers < 0.7),
        beard=bool(shaves and whiskers < 0.25),
        glasses=bool(glasses < np.interp(age, (8, 40, 70), (0.05, 0.2, 0.6))),
        tights=bool(cut in SKIRTS and (wish.is_child or tights < code.tights + (age >= _OLDER) / 2)),
    )
