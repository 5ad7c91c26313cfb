"""The motion stage: every layer, in its one order.

Gait; the actions' passages; style, handrails and life, where not busy; reactions; the handling of things; refinement.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np

from ..body.expressions import Face
from ..body.kinematics import Pose, forward
from ..body.passage import Load, Passage
from ..body.ranges import within_range
from ..body.skeleton import BODY_JOINTS, Body, pair
from ..contact.scenery import Scenery, scenery_of
from ..core.lanes import each_in_lanes, in_lanes
from ..core.numeric import UP, Floats, ease
from ..job.performance import LooseParts, Movement
from ..plan.types import Itinerary, Plan, Visit
from ..scene.types import Geometry, Site
from .compose import compose
from .flaws import Flaw, flaws_of
from .gait.stepping import step_through
from .handrails import on_handrails
from .life.enliven import enliven
from .life.expressing import following
from .options import MotionOptions
from .refine import neighbours, refine
from .style.people import in_style
from .take import Take, take_of

OFFSTAGE = 1000.0  # metres


class Playable(Protocol):
    """An action, as this stage sees it. `take` is of the layers beneath."""

    def settle(self, halt: Visit, take: Take) -> Sequence[Passage]: ...

    def play(self, visit: Visit, take: Take) -> Sequence[Passage]: ...

    def stir(self, visit: Visit, take: Take, amount: float, rng: np.random.Generator) -> Sequence[Passage]: ...


class Handling(Protocol):
    """What hands do with things. It comes after the gaze, since a cup has to meet the lips wherever those end up."""

    def busy(self, who: int) -> Floats: ...

    def passages(self, who: int, take: Take) -> Sequence[Passage]: ...

    def obstacles(self) -> Sequence[Movement]: ...


React = Callable[[Sequence[Take]], Sequence[Sequence[Passage]]]


@dataclass(frozen=True, eq=False)
class Animation:
    motions: list[Pose]  # for each person, T frames
    faces: list[Face]
    movements: tuple[Movement, ...]
    flaws: Sequence[Flaw] = ()


def animate(
    site: Site,
    plan: Plan,
    bodies: Sequence[Body],
    options: MotionOptions,
    actions: Sequence[Sequence[Playable]] = (),
    handling: Handling | None = None,
    react: React | None = None,
) -> Animation:
    """`actions` are by person and step. Takes are replaced one by one, so that a crowd is never held three times."""
    everyone = range(len(bodies))

    def begin(who: int) -> Take:
        take = _acted(
            plan.itineraries[who], _walked(site, plan, who, bodies[who], options), actions[who] if actions else ()
        )
        take = replace(take, busy=np.maximum(take.busy, handling.busy(who))) if handling else take
        take = replace(take, motion=within_range(take.motion))
        take = in_style(site.field, plan, who, take, options.seeds.random("style", plan.itineraries[who].name))
        return compose(take, list(on_handrails(take, plan.itineraries[who], site.field)))

    def lay(passages_of: Callable[[int], Sequence[Passage]]) -> None:
        def laid(who: int) -> Take:
            passages = passages_of(who)
            return (
                replace(take := compose(takes[who], passages), motion=take.motion.stored()) if passages else takes[who]
            )

        for who, take in enumerate(each_in_lanes(laid, len(takes))):
            takes[who] = take

    takes = in_lanes(begin, everyone)
    movements = tuple(_movement(site.geometry, who, *moved) for who in everyone for moved in takes[who].moved)
    around = scenery_of(site, [*movements, *(handling.obstacles() if handling else ())], len(takes[0].motion))
    faces = enliven(plan, takes, around, options)
    if actions and options.idle_amount:
        lay(lambda who: _stirs(plan.itineraries[who], takes[who], actions[who], options))
    if react:
        lay(react(takes).__getitem__)
    if handling:
        lay(lambda who: handling.passages(who, takes[who]))
    faces = [following(face, take.motion) for face, take in zip(faces, takes, strict=True)]
    if not options.refinement:
        return Animation([take.motion for take in takes], faces, movements)
    others = neighbours(list(map(_seen, takes, plan.itineraries)))
    motions = in_lanes(partial(_refined, around), takes, others)
    return Animation(motions, faces, movements, flaws_of(bodies, motions, plan.itineraries, around))


def _movement(geometry: Geometry, who: int, load: Load, start: int, offsets: Floats) -> Movement:
    faces = load.faces
    only = None if faces is None else LooseParts(faces, geometry.vertices[np.unique(geometry.triangles[faces])])
    return Movement(geometry.things[load.thing].name, who, start, offsets, only)


def _walked(site: Site, plan: Plan, who: int, body: Body, options: MotionOptions) -> Take:
    way = plan.itineraries[who]
    manner = options.seeds.random("manner", way.name).uniform(0.2, 0.8)
    stepping = step_through(way, body, site.field, manner, options.local_field)
    take = take_of(body, stepping.motion, stepping.feet)
    for visit in way.visits:
        meetings = (meeting for meeting in plan.meetings if who in meeting.members)
        if any(visit.start <= meeting.start and meeting.end <= visit.end for meeting in meetings):
            take.talking[visit.start : visit.end + 1] = 1
    return replace(take, prints=stepping.prints, planted=stepping.planted, resting=ease(stepping.depth, -0.5, 0.2))


def _acted(way: Itinerary, take: Take, actions: Sequence[Playable]) -> Take:
    halts, visits = ([each for each in own if actions and each.shown] for own in (way.halts, way.visits))
    take = compose(take, [passage for halt in halts for passage in actions[halt.number].settle(halt, take)])
    return compose(take, [passage for visit in visits for passage in actions[visit.number].play(visit, take)])


def _stirs(way: Itinerary, take: Take, actions: Sequence[Playable], options: MotionOptions) -> list[Passage]:
    rng, visits = options.seeds.random("life", way.name, "stirs"), (visit for visit in way.visits if visit.shown)
    return [each for visit in visits for each in actions[visit.number].stir(visit, take, options.idle_amount, rng)]


def _seen(take: Take, way: Itinerary) -> Take:
    """As others meet them: far underground while they are offstage."""
    time = np.arange(len(take.motion))
    sunk = OFFSTAGE * ((time < way.shown[0]) | (time > way.shown[1]))
    return replace(take, motion=Pose(take.motion.pelvis - np.outer(sunk, UP), take.motion.rotations))


def _refined(around: Scenery, take: Take, others: Sequence[Take]) -> Pose:
    """Refinement keeps contacts only nearly still, so they are made once more."""
    motion = within_range(refine(take, around, others))
    moved = forward(take.body.rest[:BODY_JOINTS], motion).positions[:, pair("ankle")] - take.feet.ankles
    ankles = take.feet.ankles + (1 - take.planted[..., None]) * moved * [1, 1, 0]
    return replace(take, feet=replace(take.feet, ankles=ankles)).playing(motion).motion
