"""From a cast's steps to their actions, and a plan with room for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from ..cast.action_table import ACTIONS, Posture
from ..cast.types import Person, Step
from ..core.errors import StepError
from ..core.numeric import FPS, frames
from ..plan.places.placeable import Placeable
from ..plan.planner import make_plan
from ..plan.types import Anchor, Itinerary, Plan, PlanOptions
from .action import Action, Production
from .clip import SeatedClip, StandingClip
from .use.acts.cueing import Timed
from .use.acts.types import Act
from .use.doors.blockers import name_shut_doors
from .use.script_writer import ScriptWriter

Holds = tuple[tuple[float, float], ...]  # for each of one person's steps, the seconds between which it is held


@dataclass(frozen=True, eq=False)
class Directed:
    """Each list has an entry for each person."""

    plan: Plan
    actions: list[list[Action]]
    acts: list[list[Timed]]
    holds: list[Holds]

    def busy(self, who: int) -> list[tuple[range, str]]:
        steps = zip(self.actions[who], self.holds[who], strict=True)
        return [(range(frames(start), frames(end) + 1), action.doing) for action, (start, end) in steps if action.doing]


def actions_of(production: Production) -> list[list[Action]]:
    return [
        [_kind_of(step)(production, who, number, step) for number, step in enumerate(person.steps)]
        for who, person in enumerate(production.story.cast.people)
    ]


def _kind_of(step: Step) -> type[Action]:
    if step.clip:
        return SeatedClip if step.posture is Posture.SEATED else StandingClip
    module, _, name = ACTIONS[step.action].solver.rpartition(".")
    return getattr(import_module(f".{module}", __package__), name)


def direct(production: Production, options: PlanOptions) -> Directed:
    story, actions = production.story, actions_of(production)

    def write(anchors: Mapping[Placeable, Anchor]) -> ScriptWriter:
        writer = ScriptWriter(story, production.site, production.bodies, options.seeds)
        for who, number in story.order:
            actions[who][number].write(writer, anchors)
        return writer

    try:
        plan, written = make_plan(
            story.cast, [[each for action in own for each in action.to_place()] for own in actions], write, options
        )
    except StepError as error:
        raise name_shut_doors(error, story.cast, actions) from None
    acts = [
        [(number, _heeding(person, number, *play(plan))) for number, play in own]
        for person, own in zip(story.cast.people, written.players, strict=True)
    ]
    holds = list(map(_holds, plan.itineraries, acts))
    return Directed(plan, actions, [[timed for _, timed in own] for own in acts], holds)


def _heeding(person: Person, number: int, start: int, act: Act) -> Timed:
    """A step's `look_at` takes the place of watching one's hands."""
    return start, replace(act, looks=[]) if number >= 0 and person.steps[number].look_at else act


def _holds(way: Itinerary, acts: Sequence[tuple[int, Timed]]) -> Holds:
    """A step with an act is held for all of that, and not for as long as its stay happens to last."""
    spans: list[list[int]] = [[] for _ in range(way.visits[-1].number + 1)]
    acting = np.isin(np.arange(len(spans)), [number for number, _ in acts])
    for visit in (visit for visit in way.visits if visit.shown):
        assert visit.step
        waiting = acting[visit.number] and not visit.step.interaction
        spans[visit.number] += [
            visit.start,
            min(visit.end, visit.start + frames(visit.step.least_seconds)) if waiting else visit.end,
        ]
    for number, (start, act) in acts:
        spans[number] += [start, start + act.length] * (number >= 0)
    edges = np.array([(min(span), max(span)) for span in spans])
    edges[:-1, 1] = np.where(acting[:-1], np.minimum(edges[:-1, 1], edges[1:, 0]), edges[:-1, 1])
    edges = np.minimum(np.maximum.accumulate(edges.ravel()), len(way.heading) - 1)
    return tuple((start / FPS, end / FPS) for start, end in edges.reshape(-1, 2).tolist())
