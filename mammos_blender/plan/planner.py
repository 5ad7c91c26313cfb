"""Anchors and a timeline that can be played together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar

from ..cast.types import Cast
from ..core.errors import StepError
from .places.anchors import place_anchors
from .places.placeable import Placeable
from .timeline.hurrying import LONG_STORY
from .timeline.schedule import schedule
from .types import Anchor, Plan, PlanOptions, Stay

RETRIES = 3


class Staying(Protocol):
    stays: list[list[Stay]]  # for each person


Written = TypeVar("Written", bound=Staying)


def make_plan(
    cast: Cast,
    people: Sequence[Sequence[Placeable]],
    write: Callable[[dict[Placeable, Anchor]], Written],
    options: PlanOptions,
) -> tuple[Plan, Written]:
    """`write` gives the stays that a choice of places calls for.

    Where those turn out to block someone or to make them late, other places are tried before giving up.
    """
    site, bodies = people[0][0].site, [first.body for first, *_ in people]
    free = any(action.pin is None for own in people for action in own)
    retries = options.seeds.random("retries").integers(2**31, size=RETRIES if free else 0).tolist()
    long = sum(len(own) - 1 for own in people) > LONG_STORY  # somebody is late in any arrangement
    plans: list[tuple[Plan, Written]] = []
    errors: list[StepError] = []
    for seeds in (options.seeds, *(replace(options.seeds, seed=seed) for seed in retries)):
        anchors = None
        try:
            script = write(anchors := place_anchors(cast, people, replace(options, seeds=seeds)))
            plans.append((schedule(site, cast, bodies, script.stays, options), script))
        except StepError as error:
            if anchors is None and not (plans or errors):  # placing makes many attempts of its own
                raise
            errors.append(error)
        if plans and (long or not plans[-1][0].late):
            break
    if not plans:
        raise errors[0]
    return min(plans, key=lambda each: each[0].late)
