"""From a cast's steps to their actions, and a plan with room for each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from ..cast.action_table import ACTIONS, Posture
from ..cast.activity_table import ACTIVITIES
from ..cast.types import Step
from ..core.errors import StepError
from ..core.numeric import FPS, frames
from ..job.shot_constraints import ShotConstraints
from ..motion.life.speaking_turns import conversations
from ..plan.places.placeable import Placeable
from ..plan.planner import make_plan
from ..plan.types import Anchor, Itinerary, Plan, PlanOptions
from .action import Action, Production
from .clip import SeatedClip, StandingClip
from .greeting import add_greetings
from .sit_at_table import SitAtTable
from .use.activities.pacing import Pacing
from .use.activities.types import Brought
from .use.acts.cueing import Timed
from .use.doors.blockers import name_shut_doors
from .use.script_writer import ScriptWriter
from .use.staying_seated import keep_seats

Vet = Callable[[Plan], None]  # shown a plan before more time is spent on it; it may raise
Holds = tuple[tuple[float, float], ...]  # for each of one person's steps, the seconds between which it is held


@dataclass(frozen=True, eq=False)
class Directed:
    """Each list has an entry for each person."""

    plan: Plan
    actions: list[list[Action]]
    acts: list[list[Timed]]
    holds: list[Holds]
    brought: list[Brought]  # everybody's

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
    if step.activity and ACTIVITIES[step.activity].at_table:
        return SitAtTable
    module, _, name = ACTIONS[step.action].solver.rpartition(".")
    return getattr(import_module(f".{module}", __package__), name)


def direct(production: Production, options: PlanOptions, vet: Vet = lambda _: None) -> Directed:
    """People stay seated to use things wherever the story can be played so."""
    for own in (actions := actions_of(production)):
        keep_seats(own)
    if any(action.stays_on for own in actions for action in own):
        with suppress(StepError):
            return _directed(production, actions, options, vet)
        actions = actions_of(production)
    return _directed(production, actions, options, vet)


def _directed(production: Production, actions: list[list[Action]], options: PlanOptions, vet: Vet) -> Directed:
    story = production.story

    def write(anchors: Mapping[Placeable, Anchor]) -> ScriptWriter:
        writer = ScriptWriter(story, production.site, production.bodies, options.seeds)
        for who, number in story.order:
            actions[who][number].write(writer, anchors)
        writer.make_room()
        return writer

    try:
        plan, written = make_plan(
            story.cast, [[each for action in own for each in action.to_place()] for own in actions], write, options
        )
    except StepError as error:
        raise name_shut_doors(error, story.cast, actions) from None
    vet(plan)
    acts = [[(number, play(plan)) for number, play in own] for own in written.players]
    holds = [_holds(way, own, production.constraints) for way, own in zip(plan.itineraries, acts, strict=True)]
    everything = [
        sorted([*(timed for _, timed in own), *pastimes], key=lambda timed: timed[0])
        for own, pastimes in zip(acts, _pastimes(written, plan, options), strict=True)
    ]
    add_greetings(everything, story.cast, plan, production.site, production.bodies, options.seeds)
    return Directed(plan, actions, everything, holds, written.brought)


def _pastimes(writer: ScriptWriter, plan: Plan, options: PlanOptions) -> Iterator[list[Timed]]:
    """For each person, the acts of their activities."""
    talks = conversations(plan, options.seeds, options.constraints) if any(writer.pastimes) else []
    for who, (way, pastimes) in enumerate(zip(plan.itineraries, writer.pastimes, strict=True)):
        speaking, rng = np.zeros(len(way.heading), bool), options.seeds.random("pastimes", way.name)
        for turn in (turn for talk in talks for turn in talk.turns if turn.speaker == who):
            speaking[turn.start : turn.end] = True
        yield [timed for pastime in pastimes for timed in Pacing(pastime, way, speaking, rng).acts()]


def _holds(way: Itinerary, acts: Sequence[tuple[int, Timed]], constraints: ShotConstraints) -> Holds:
    """A step with an act is held for all of that, and not for as long as its stay happens to last."""
    spans: list[list[int]] = [[] for _ in range(way.visits[-1].number + 1)]
    acting = np.isin(np.arange(len(spans)), [number for number, _ in acts])
    for visit in (visit for visit in way.visits if visit.shown):
        assert visit.step
        waiting = acting[visit.number] and not visit.step.interaction and visit.step.leave_at is None
        spans[visit.number] += [
            visit.start,
            min(visit.end, visit.start + frames(visit.step.least_seconds)) if waiting else visit.end,
        ]
    for number, (start, act) in acts:
        spans[number] += [start, start + act.length] * (number >= 0)
    edges = np.array([(min(span), max(span)) for span in spans])
    edges[:-1, 1] = np.where(acting[:-1], np.minimum(edges[:-1, 1], edges[1:, 0]), edges[:-1, 1])
    edges = np.minimum(np.maximum.accumulate(edges.ravel()), len(way.heading) - 1)
    for visit in way.visits:  # a scene may have frames between the solver's
        if (
            visit.step
            and visit.step.leave_at
            and abs((exact := constraints.frame(visit.step.leave_at)) - visit.end) <= 0.5
        ):
            edges = np.where(edges == visit.end, exact, edges)
    return tuple((start / FPS, end / FPS) for start, end in edges.reshape(-1, 2).tolist())
