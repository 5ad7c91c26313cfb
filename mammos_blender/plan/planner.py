"""Anchors and a timeline that can be played together."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..body.skeleton import Body
from ..cast.types import Cast
from ..core.errors import StepError
from ..core.seeds import Seeds
from ..scene.types import Site
from .places.anchors import place_anchors
from .timeline.hurrying import LONG_STORY
from .timeline.schedule import schedule
from .timeline.stop_lists import Cues
from .types import Anchor, Plan, PlanOptions

RETRIES = 3

Anchors = Sequence[Sequence[Anchor]]
Revise = Callable[[Anchors], tuple[Cast, Anchors, Cues]]  # puts in the steps that the places chosen call for


def make_plan(
    site: Site, cast: Cast, bodies: Sequence[Body], options: PlanOptions, revise: Revise | None = None
) -> Plan:
    """Where the places chosen turn out to block someone or to make them late, others are tried before giving up."""
    free = any(step.at is None for person in cast.people for step in person.steps)
    seeds = options.seeds.random("retries").integers(2**31, size=RETRIES if free else 0).tolist()
    long = sum(len(person.steps) - 1 for person in cast.people) > LONG_STORY  # somebody is late in any arrangement
    plans: list[Plan] = []
    errors: list[StepError] = []
    for seed in (options.seeds, *map(Seeds, seeds)):
        anchors = None
        try:
            anchors = place_anchors(site, cast, bodies, replace(options, seeds=seed))
            revised, places, cues = revise(anchors) if revise else (cast, anchors, {})
            plans.append(schedule(site, revised, bodies, places, options, cues))
        except StepError as error:
            if anchors is None and not (plans or errors):  # placing makes many attempts of its own
                raise
            errors.append(error)
        if plans and (long or not plans[-1].late):
            break
    if not plans:
        raise errors[0]
    return min(plans, key=lambda plan: plan.late)
