"""The stretches of a story in which somebody can take up postures, and with which parts of their body."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ...body.passage import ARM_PARTS, Part
from ...cast.action_table import Posture
from ...core.numeric import Bools, frames
from ...plan.types import Itinerary
from ..rests import Rest

RESPITE = frames(6.0)  # a part that is free for less than this, between two tasks, stays ready
SHORTEST = frames(1.5)
EARLY, LATE = frames(0.9), frames(1.0)  # by which a change may run into the steps that end a walk, and begin one


@dataclass(frozen=True)
class Stretch:
    """The posture is the anchor's own before `first` and after `last`, unless the story begins or ends there."""

    first: int
    last: int
    opens: bool  # the story
    closes: bool
    seated: bool
    free: frozenset[Part]


def stretches_of(way: Itinerary, rests: Sequence[Rest], busy: Bools) -> Iterator[Stretch]:
    """`busy` is (T, parts). In order of time."""
    busy = minimum_filter1d(maximum_filter1d(busy, RESPITE + 1, axis=0), RESPITE + 1, axis=0) if busy.any() else busy
    walking = ~busy.any(1)
    for visit in way.visits:
        walking[visit.arrive : visit.leave + 1] = False
    for rest in sorted((rest for rest in rests if rest.posture is not Posture.LYING), key=lambda rest: rest.start):
        cuts = rest.start + 1 + np.flatnonzero(np.diff(busy[rest.start : rest.end], axis=0).any(1))
        for first, end in zip([rest.start, *cuts.tolist()], [*cuts.tolist(), rest.end], strict=True):
            free = frozenset(part for part in Part if not busy[first, part])
            if end - first < SHORTEST or not free & {Part.LEGS, *ARM_PARTS}:
                continue
            if rest.posture is Posture.STANDING:
                first -= EARLY * bool(first >= 2 * LATE and walking[first - 2 * LATE : first].all())
                end += LATE * bool(end + 2 * LATE < len(busy) and walking[end : end + 2 * LATE].all())
            yield Stretch(first, end - 1, first == 0, end == len(busy), rest.posture is Posture.SEATED, free)
