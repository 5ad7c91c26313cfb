"""Where each item is in every frame, for the bake."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import distance_transform_edt

from ....core.numeric import Bools, Floats, ease, frames
from ....job.performance import Belonging, Model, Movement, displacement
from ....plan.types import Plan
from ..acts.cueing import Timed
from ..acts.effects import happenings_of
from ..behaviors.rigid import rigid, turning
from .types import Brought

EMERGING = (frames(0.05), frames(0.4))  # from its pocket, between which a thing grows to its size under the hand
UNFOLDING = (frames(0.55), frames(1.1))
SMALLEST = 0.05  # of its size, so that its matrix can still be inverted


def belongings_of(
    brought: Sequence[Brought], plan: Plan, acts: Sequence[Sequence[Timed]], movements: Sequence[Movement]
) -> list[tuple[Belonging, ...]]:
    """For each person. Their names are numbered where one has several of a kind."""
    found: list[list[Belonging]] = [[] for _ in plan.itineraries]
    counts: Counter[tuple[int, str]] = Counter()
    for each in brought:
        for kind, model, places, shown in _parts(each, plan, acts, movements):
            counts[each.owner, kind] += 1
            name = kind if (number := counts[each.owner, kind]) == 1 else f"{kind}.{number}"
            found[each.owner].append(Belonging(name, kind, model, places, shown))
    return [tuple(own) for own in found]


def _parts(
    brought: Brought, plan: Plan, acts: Sequence[Sequence[Timed]], movements: Sequence[Movement]
) -> Iterator[tuple[str, Model, Floats, Bools]]:
    item, name, count = brought.item, brought.prop.name, len(plan.itineraries[0].heading)
    lying = np.eye(4) if brought.offset is None else brought.offset
    own = [Movement(name, brought.owner, 0, lying[None]), *(each for each in movements if each.thing == name)]
    pocketed, unseen, grip = np.full(count, brought.offset is None), np.zeros(count, bool), np.zeros(3)
    for frame, who, happening in happenings_of(acts, "take", "release"):
        if happening.thing == name:
            time, (enters, leaves) = np.arange(max(frame, 0), count), plan.itineraries[who].shown
            pocketed[time] = happening.pocket and happening.event == "release"
            unseen[time] = (happening.event == "take") & ((time < enters) | (time > leaves))
            grip = happening.hold.grip[:3, 3] if happening.hold else grip
    out = distance_transform_edt(~pocketed) if pocketed.any() else np.full(count, np.inf)
    sizes = np.maximum(ease(out, *EMERGING), SMALLEST)[:, None]
    places, shown = (
        displacement(own, count) @ rigid(sizes[..., None] * np.eye(3), (1 - sizes) * grip),
        ~(pocketed | unseen),
    )
    yield item.name, item.model, places, shown
    if item.flap and item.hinge is not None:
        folds = turning(item.hinge[0], np.outer(0.98 * np.pi * ease(out, *UNFOLDING[::-1]), item.hinge[1]))
        yield f"{item.name} flap", item.flap, places @ folds, shown
    if item.dish:
        yield "dish", item.dish, np.tile(lying, (count, 1, 1)), np.ones(count, bool)
