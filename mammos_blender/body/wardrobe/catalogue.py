"""Every part that a man or a woman can be put together from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from threading import Lock

import numpy as np

from ...core.numeric import Floats, ease
from ...core.threads import repeatable, side_by_side
from .clothes.drape import ARM, bolt
from .clothes.shoes import SHOES, make_shoes, make_socks
from .clothes.tops import TOPS, above_neckline, make_top, past_cuff
from .clothes.trousers import CUTS, hem_of, sewn, trouser_legs, worn
from .head import face
from .head.hair import HAIR, make_hair
from .head.scalp import head_of
from .light import ERROR, FACE_ERROR
from .piece import Piece, Stuff, join
from .store import Arrays, PackedPiece, as_arrays, as_parts, cached, finished, write
from .template import Template, expressive, make_template
from .textures import paint
from .unwrapping import unwrapped

UNDERLAP = 0.025  # metres of skin kept beneath a collar, a cuff or a hem
KNUCKLE = 0.005  # metres; the shortest edge in a hand
SHIN = 0.016  # and in a leg
SOCK = 0.045  # metres above the ankle
_NAMES = {True: "women", False: "men"}
_TAILOR = Lock()  # people are dressed side by side, and the first of them need not all have it made

Patterns = dict[str, Callable[[], Piece]]


@dataclass(frozen=True)
class Outfit:
    womens: bool  # which of the two templates it is cut for
    top: str  # one of TOPS
    trousers: str  # one of CUTS
    shoes: str  # one of SHOES
    hair: str  # one of HAIR
    stubble: bool = False
    beard: bool = False
    glasses: bool = False
    tights: bool = False  # where the legs show


def landmarks(womens: bool) -> PackedPiece:
    """The joints and the crown."""
    return _parts(womens)["landmarks"]


def parts(outfit: Outfit) -> list[PackedPiece]:
    """The head is first."""
    top, cut = TOPS[outfit.top], outfit.trousers
    names = [f"{'stubbled ' * outfit.stubble}head over {top.scoop}", *["beard"] * outfit.beard]
    names += [*["glasses"] * outfit.glasses, outfit.top, f"{cut} under {top.hem}", outfit.shoes, outfit.hair]
    names += [f"{'tights' if outfit.tights else 'legs'} under {cut}" if CUTS[cut].ends else "socks"]
    return [_parts(outfit.womens)[name] for name in names]


@cache
def textures() -> dict[str, bytes]:
    """PNG files, by name."""
    return {name: array.tobytes() for name, array in _stock("textures").items()}


def pack(folder: Path) -> None:
    """Write everything, for a zip to carry as `store.PACKED`."""
    for name in _MAKERS:
        write(folder / f"{name}.npz", _stock(name))


def stock_up() -> None:
    """Fill the cache, also for the Pythons that have no anny."""
    side_by_side(lambda name: cached(name, _MAKERS[name]), _MAKERS)


@cache
def _parts(womens: bool) -> dict[str, PackedPiece]:
    return as_parts(_stock(_NAMES[womens]))


def _stock(name: str) -> Arrays:
    with _TAILOR:
        return _stocked(name)


@cache
def _stocked(name: str) -> Arrays:
    return cached(name, _MAKERS[name])


@repeatable()
def _tailor(female: bool) -> Arrays:
    template = make_template(female)
    faces, others = _faces(template), _hair_and_shoes(template) | _clothes(template)

    def made(name: str) -> PackedPiece:
        piece = (faces | others)[name]()
        return finished(piece, unwrapped(piece, template), FACE_ERROR if name in faces else ERROR)

    names = [*faces, *others]
    return as_arrays(dict(zip(names, side_by_side(made, names), strict=True)))


def _faces(template: Template) -> Patterns:
    lively = expressive(template)
    skin = face.skin(lively)
    features = face.features(lively, crew := _from_neck_up(lively, skin))

    def head(scoop: float, stubble: bool) -> Piece:
        bare = _from_neck_up(lively, skin, scoop)
        return join([face.stubbled(lively, bare) if stubble else bare, features])

    patterns: Patterns = {
        f"{'stubbled ' * stubble}head over {scoop}": partial(head, scoop, stubble)
        for scoop in sorted({top.scoop for top in TOPS.values()})
        for stubble in (False, True)[: 2 - template.female]
    }
    patterns["glasses"] = lambda: face.glasses(template, _from_neck_up(template, face.skin(template)))
    return patterns if template.female else patterns | {"beard": lambda: face.beard(lively, crew)}


def _hair_and_shoes(template: Template) -> Patterns:
    head = head_of(template)
    patterns: Patterns = {style: partial(make_hair, head, style) for style in HAIR}
    patterns |= {name: partial(make_shoes, template, shoe) for name, shoe in SHOES.items()}
    return patterns | {"socks": partial(make_socks, template), "landmarks": lambda: template.landmarks}


def _clothes(template: Template) -> Patterns:
    suit, skin = bolt(template), face.skin(template)
    arms = skin.cut(0.3 - skin.held_by(*ARM)).thinned(KNUCKLE)
    legs = {name: trouser_legs(template, suit, cut) for name, cut in CUTS.items()}

    def top(name: str) -> Piece:
        hands = _uncovered(arms, partial(past_cuff, template, top=TOPS[name]))
        return join([make_top(template, suit, legs["straight"], TOPS[name]), hands])

    patterns: Patterns = {name: partial(top, name) for name in TOPS}
    for name, cut in CUTS.items():
        cloth = sewn(template, legs[name], cut)
        for hem in dict.fromkeys(each.hem for each in TOPS.values()):
            patterns[f"{name} under {hem}"] = partial(worn, template, legs[name], cloth, cut, hem)
        for label, stuff in (("legs", Stuff.SKIN), ("tights", Stuff.TIGHTS)) if cut.ends else ():
            patterns[f"{label} under {name}"] = partial(_legs, template, skin, hem_of(template, cut), stuff)
    return patterns


def _from_neck_up(template: Template, skin: Piece, scoop: float = 0.0) -> Piece:
    return _uncovered(skin, lambda piece: above_neckline(template, piece.points, scoop))


def _legs(template: Template, skin: Piece, hem: float, stuff: Stuff) -> Piece:
    hip, ankle = template.joint("left_hip")[2], template.joint("left_ankle")[2]
    legs = skin.only((skin.held_by(*ARM) < 0.1)[skin.faces].all(1)).within(lambda p: ankle - 0.014 - p[:, 2])
    legs = _uncovered(legs, lambda piece: hip - hem - piece.points[:, 2]).thinned(SHIN).made_of(stuff)
    legs = legs.raised(-0.012 * ease(legs.points[:, 2] - ankle, 0.03, -0.014))
    if stuff is Stuff.TIGHTS:
        return replace(legs, tint=np.ones_like(legs.tint))
    socks = legs.within(lambda p: p[:, 2] - ankle - SOCK).raised(0.002).made_of(Stuff.UNDERSHIRT)
    return join([legs.within(lambda p: ankle + SOCK - 0.01 - p[:, 2]), socks.hemmed(0.003)])


def _uncovered(skin: Piece, past_edge: Callable[[Piece], Floats]) -> Piece:
    """Skin that is never seen is left out, and the rest sinks beneath the cloth's edge, so none can come through."""
    skin = skin.cut(-past_edge(skin) - UNDERLAP)
    return skin.raised(0.3 * np.minimum(past_edge(skin), 0))


_MAKERS: dict[str, Callable[[], Arrays]] = {
    **{name: partial(_tailor, female) for female, name in _NAMES.items()},
    "textures": lambda: paint(make_template(female=False)),
}
