"""The motion stage, in order: contacts, completion, life, refinement."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np

from ..actions.lie.lying_down import recline, rise
from ..actions.sit.bracing import brace
from ..actions.sit.chairs import taking_a_seat  # noqa: F401
from ..actions.sit.stools import hitch  # noqa: F401  (they register their routines)
from ..body.kinematics import Pose, forward
from ..body.rotations import to_vector
from ..body.skeleton import BODY_JOINTS, Body, pair
from ..contact.scenery import Scenery, scenery_of
from ..core.numeric import Bools, Floats, ease, runs
from ..core.threads import side_by_side
from ..job.performance import Movement
from ..plan.types import RECLINE, RISE, Itinerary, Plan
from ..scene.types import Site
from .gait.completion import stays
from .gait.foot_lock import Feet, plant
from .gait.stepping import step_through
from .life.enliven import enliven
from .options import MotionOptions
from .refine import Actor, neighbours, refine
from .routines import play
from .style.people import in_style

OFFSTAGE = 1000.0  # metres
BRACING = (-0.6, -0.1)  # depths of sitting between which the hands come to the thighs


@dataclass(frozen=True, eq=False)
class _Walker:
    actor: Actor
    feet: Feet
    on_foot: Bools  # (T,) false while the feet are off the floor, on a bed
    shown: tuple[int, int]  # frames
    movements: tuple[Movement, ...] = ()

    def seen(self) -> Actor:
        """As others meet them: far underground while they are offstage."""
        motion, time = self.actor.motion, np.arange(len(self.on_foot))
        sunk = OFFSTAGE * ((time < self.shown[0]) | (time > self.shown[1]))
        return replace(self.actor, motion=Pose(motion.pelvis - np.outer(sunk, (0, 0, 1)), motion.rotations))

    def playing(self, motion: Pose) -> "_Walker":
        """The same person in another motion, with the feet planted again."""
        result = motion.stored()
        for span in starmap(slice, runs(self.on_foot)):
            result.paste(span, plant(self.actor.body.rest, motion[span], self.feet[span]))
        return replace(self, actor=replace(self.actor, motion=result))


def _brace_on_seats(itinerary: Itinerary, body: Body, motion: Pose, share: Floats) -> None:
    for visit in stays(itinerary):
        if visit.anchor.sits_down:
            for span in (slice(visit.arrive, visit.start), slice(visit.end, visit.leave)):
                seated = visit.anchor.grounded.repeated(span.stop - span.start)
                motion.paste(span, brace(body.rest, motion[span], seated, share[span]))


def _put_to_bed(site: Site, itinerary: Itinerary, body: Body, motion: Pose) -> Bools:
    """Turn each perch on a bed in `motion` into lying down and getting up. Gives the frames left on foot."""
    on_foot, visits = np.ones(len(motion), bool), stays(itinerary)
    for visit in visits:
        perch, lying = visit.anchor.perch, visit.anchor.pose
        if perch is None:
            continue
        first = visit.start if visit is visits[0] else visit.start - RECLINE
        last = visit.end if visit is visits[-1] else visit.end + RISE
        on_foot[first : last + 1] = False
        motion.paste(slice(first, last + 1), lying)
        if first < visit.start:
            motion.paste(slice(first, visit.start + 1), recline(site, body, perch, lying, RECLINE + 1))
        if last > visit.end:
            motion.paste(slice(visit.end, last + 1), rise(site, body, perch, lying, RISE + 1))
    return on_foot


def _talking(plan: Plan, who: int) -> Floats:
    """(T,) 1 throughout each held step that is part of a meeting."""
    itinerary, meetings = plan.itineraries[who], [meeting for meeting in plan.meetings if who in meeting.members]
    talking = np.zeros(len(itinerary.heading))
    for visit in itinerary.visits:
        if any(visit.start <= meeting.start and meeting.end <= visit.end for meeting in meetings):
            talking[visit.start : visit.end + 1] = 1
    return talking


def _move(site: Site, plan: Plan, who: int, body: Body, options: MotionOptions) -> _Walker:
    itinerary = plan.itineraries[who]
    manner = options.seeds.random("manner", who).uniform(0.2, 0.8)
    stepping = step_through(itinerary, body, site.field, manner, options.local_field)
    motion, feet = stepping.motion, stepping.feet
    _brace_on_seats(itinerary, body, motion, ease(stepping.depth, *BRACING))
    on_foot = _put_to_bed(site, itinerary, body, motion)
    planted = stepping.planted * on_foot[:, None]
    actor = Actor(body, motion, planted, ease(stepping.depth, -0.5, 0.2), _talking(plan, who))
    movements = _play_routines(site, who, itinerary, actor, feet)
    motion, feet = in_style(
        site.field, plan, who, body, motion, feet, actor.talking, options.seeds.random("style", who)
    )
    return _Walker(replace(actor, motion=motion.stored()), feet, on_foot, itinerary.shown, movements)


def _play_routines(site: Site, who: int, itinerary: Itinerary, actor: Actor, feet: Feet) -> tuple[Movement, ...]:
    """Put each routine into the actor's tracks and the feet. Gives what they do to the furniture."""
    movements: list[Movement] = []
    for visit in stays(itinerary):
        if visit.anchor.routine is None:
            continue
        span = slice(visit.arrive, visit.leave + 1)
        passage = play(visit.anchor.routine, site, actor.body, visit, actor.motion[span])
        actor.motion.paste(span, passage.motion)
        actor.planted[span], actor.resting[span] = passage.planted, passage.resting
        joints = forward(actor.body.rest[:BODY_JOINTS], passage.motion)
        feet.ankles[span] = joints.positions[:, pair("ankle")]
        feet.orientations[span] = joints.orientations[:, pair("ankle")]
        feet.toes[span] = -to_vector(passage.motion.rotations[:, pair("foot")])[..., 0]
        for thing, offsets in passage.moved.items():
            movements.append(Movement(site.geometry.things[thing].name, who, visit.arrive, offsets))
    return tuple(movements)


def _refined(walker: _Walker, around: Scenery, others: Sequence[Actor]) -> Pose:
    """Refinement keeps planted feet only nearly still, so they are planted once more."""
    actor = walker.actor
    motion = refine(actor, around, others)
    moved = forward(actor.body.rest[:BODY_JOINTS], motion).positions[:, pair("ankle")] - walker.feet.ankles
    ankles = walker.feet.ankles + (1 - actor.planted[..., None]) * moved * [1, 1, 0]
    return replace(walker, feet=replace(walker.feet, ankles=ankles)).playing(motion).actor.motion


@dataclass(frozen=True, eq=False)
class Animation:
    motions: list[Pose]  # for each person, T frames
    blinks: list[Floats]  # for each person, (T,)
    movements: tuple[Movement, ...]


def animate(site: Site, plan: Plan, bodies: Sequence[Body], options: MotionOptions) -> Animation:
    everyone = range(len(bodies))
    walkers = side_by_side(lambda who: _move(site, plan, who, bodies[who], options), everyone)
    motions, blinks = enliven(plan, bodies, [walker.actor.motion for walker in walkers], options)

    def plant_again(who: int) -> None:  # one by one, so that a crowd is never held three times
        walkers[who] = walkers[who].playing(motions[who])
        motions[who] = walkers[who].actor.motion

    side_by_side(plant_again, everyone)
    movements = tuple(movement for walker in walkers for movement in walker.movements)
    if options.refinement:
        around, seen = scenery_of(site, movements, len(motions[0])), [walker.seen() for walker in walkers]
        motions = side_by_side(lambda walker, others: _refined(walker, around, others), walkers, neighbours(seen))
    return Animation(motions, blinks, movements)
