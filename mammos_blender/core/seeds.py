"""Chance that can be repeated."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Seeds:
    seed: int = 0
    retried: tuple[str, ...] = ()  # people, once for each time that their draws have been thrown away

    def again_for(self, names: Iterable[str]) -> "Seeds":
        return Seeds(self.seed, (*self.retried, *names))

    def random(self, *purpose: str | int) -> np.random.Generator:
        """A stream of its own for each purpose and person, so that one draw never shifts another."""
        parts = *purpose, *(name for name in self.retried if name in purpose[1:])
        return np.random.default_rng([self.seed, *(zlib.crc32(ascii(part).encode()) for part in parts)])
