"""Draws what one person looks like."""

from dataclasses import dataclass

import numpy as np

from ..numeric import Floats
from .wardrobe.piece import Stuff
from .wardrobe.template import MODES


@dataclass(frozen=True, eq=False)
class Looks:
    female: bool
    stature: float  # metres, in shoes
    shape: Floats  # (M,) how much of each of MODES
    parts: tuple[str, ...]  # names in the catalogue
    colours: Floats  # (len(Stuff), 3) linear RGB


def draw_looks(rng: np.random.Generator) -> Looks:
    female = bool(rng.random() < 0.5)
    stature = rng.uniform(1.55, 1.76) if female else rng.uniform(1.68, 1.88)
    return Looks(female, stature, np.zeros(len(MODES)), ("skin",), np.tile([0.4, 0.25, 0.16], (len(Stuff), 1)))
