"""Chance that can be repeated."""

import zlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Seeds:
    seed: int = 0

    def random(self, *purpose: str | int) -> np.random.Generator:
        """A stream of its own for each purpose and person, so that one draw never shifts another."""
        return np.random.default_rng([self.seed, *(zlib.crc32(ascii(part).encode()) for part in purpose)])
