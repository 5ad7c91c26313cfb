"""Every part that a man or a woman can be put together from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from threading import Lock

import numpy as np

from ...core.numeric import Floats
from ...core.threads import repeatable
from . import face
from .drape import ARM, bolt
from .hair import hair_styles, head_of, make_hair
from .light import ERROR, FACE_ERROR
from .piece import Piece, join
from .shoes import SHOES, make_shoes
from .store import PackedPiece, cached, finished, write
from .template import make_template
from .tops import TOPS, above_neckline, make_top, past_cuff
from .trousers import CUTS, belted, trousers, under_top

UNDERLAP = 0.025  # metres of skin kept beneath a collar or a cuff
KNUCKLE = 0.005  # metres; the shortest edge in a hand
_NAMES = {True: "women", False: "men"}
_TAILOR = Lock()  # people are dressed side by side, and the first of them need not all have it made


@dataclass(frozen=True)
class Outfit:
    top: str  # one of TOPS
    trousers: str  # one of CUTS
    shoes: str  # one of SHOES
    hair: str  # one of hair_styles()
    beard: bool = False  # men only
    glasses: bool = False


def landmarks(female: bool) -> PackedPiece:
    """The joints and the crown."""
    return _catalogue(female)["landmarks"]


def parts(female: bool, outfit: Outfit) -> list[PackedPiece]:
    names = ["head", outfit.top, f"{outfit.trousers} under {outfit.top}", outfit.shoes, outfit.hair]
    names += ["beard"] * outfit.beard + ["glasses"] * outfit.glasses
    return [_catalogue(female)[name] for name in names]


def pack(folder: Path) -> None:
    """Write every part, for a zip to carry as `store.PACKED`."""
    for female, name in _NAMES.items():
        write(folder / f"{name}.npz", _catalogue(female))


def _catalogue(female: bool) -> dict[str, PackedPiece]:
    with _TAILOR:
        return _stocked(female)


@cache
def _stocked(female: bool) -> dict[str, PackedPiece]:
    return cached(_NAMES[female], lambda: _tailor(female))


@repeatable()
def _tailor(female: bool) -> dict[str, PackedPiece]:
    template = make_template(female)
    suit, skin, head = bolt(template), face.skin(template), head_of(template)
    bare = _uncovered(skin, lambda piece: above_neckline(template, piece.points))
    arms = skin.cut(0.3 - skin.held_by(*ARM)).thinned(KNUCKLE)
    pieces = {
        "landmarks": template.landmarks,
        "head": join([bare, face.features(template, bare)]),
        "glasses": face.glasses(template, bare),
    }
    if not female:
        pieces["beard"] = face.beard(template, bare)
    pieces |= {style: make_hair(head, style) for style in hair_styles(female)}
    pieces |= {name: make_shoes(template, shoe) for name, shoe in SHOES.items()}

    legs = {cut: trousers(template, suit, cut) for cut in CUTS}
    hip = template.joint("left_hip")[2]
    for name, top in TOPS.items():
        hands = _uncovered(arms, partial(past_cuff, template, top=top))
        pieces[name] = join([make_top(template, suit, legs["straight"], top), hands])
        for cut, cloth in legs.items():
            worn = belted(template, cloth) if top.hem is None else under_top(template, cloth, hip + top.hem)
            pieces[f"{cut} under {name}"] = worn
    errors = [FACE_ERROR if name in ("head", "glasses", "beard") else ERROR for name in pieces]
    return dict(zip(pieces, map(finished, pieces.values(), errors), strict=True))


def _uncovered(skin: Piece, past_edge: Callable[[Piece], Floats]) -> Piece:
    """Skin that is never seen is left out, and the rest sinks beneath the cloth's edge, so none can come through."""
    skin = skin.cut(-past_edge(skin) - UNDERLAP)
    return skin.raised(0.3 * np.minimum(past_edge(skin), 0))
