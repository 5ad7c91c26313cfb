"""Paths and timeline: when everybody leaves each pose, and the track that takes them to the next.

Walks are planned one at a time, each against all those before it, and whoever has no further walk planned counts as
staying for ever. So the plan is free of collisions after every walk, and nothing has to be repaired afterwards.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..body.skeleton import Body
from ..cast import Cast
from ..errors import StepError
from ..numeric import FPS, Floats, frames, length
from ..scene.types import Scene
from ..settings import Settings
from .calls import Call, Progress, Rounds, list_rounds
from .ordering import Jam, Order, find_order
from .pacing import cruising_pace, pace_curve
from .search import LATENESS, Errand, search, standing_costs
from .smoothing import smooth
from .steering import steering_costs
from .traffic import PASSING, Discs, discs, first_free, join
from .types import Anchor, Plan
from .walks import Walk, assemble
from .walkways import Walkways, lay_walkways

SLACKS = (0.0, 0.07, 0.13)  # metres by which a walker may crowd somebody at rest, if the story fails without
GHOSTS = 10.0  # a slack with which nobody is in anybody's way
LINGERING = (0.1, 0.9)  # seconds added to a hold
EARLINESS = (0.2, 1.2)  # seconds by which one aims to arrive before the last of one's party
UNISON = frames(0.35)  # within which two people who set off look drilled
NOTICED = 4  # of the latest walks; a crowd cannot all take turns
IN_SIGHT = 8.0  # metres within which that would be seen


def schedule(
    scene: Scene, cast: Cast, bodies: Sequence[Body], anchors: Sequence[Sequence[Anchor]], settings: Settings
) -> Plan:
    """Join each person's anchors by timed walks on which nobody meets anybody, or raise StepError."""
    ways, rounds = lay_walkways(scene.floor), list_rounds(cast, bodies, anchors)
    names = [person.name for person in cast.people]
    paces = [cruising_pace(body, settings.random("pace", name)) for body, name in zip(bodies, names, strict=True)]
    for slack in SLACKS if settings.avoidance else (GHOSTS,):
        order = _crowded_start(rounds, slack) or find_order(ways, rounds, paces, slack)
        walks = order if isinstance(order, Jam) else _Timeline(ways, order, names, paces, slack, settings).play()
        if not isinstance(walks, Jam):
            return assemble(rounds, walks, anchors)
        jam = walks
    raise _explain(jam, cast)


def _crowded_start(rounds: Rounds, slack: float) -> Jam | None:
    for (first, *_), (second, *_) in combinations(rounds, 2):
        if first.stop.held.grown(-slack).touches(second.stop.held):
            return Jam(second, second, (first,))
    return None


class _Timeline:
    """Plans the walks in their order, and keeps the floor that each has taken."""

    def __init__(
        self, ways: Walkways, order: Order, names: list[str], paces: list[float], slack: float, settings: Settings
    ) -> None:
        self.ways, self.order, self.names, self.paces = ways, order, names, paces
        self.slack, self.settings = slack, settings
        self.progress = Progress(order.rounds)
        self.walks: list[Walk] = []
        self.taken = [join([]) for _ in order.rounds]
        self.settled = [0] * len(order.rounds)  # when each took their present pose

    def play(self) -> list[Walk] | Jam:
        for who in self.order.movers:
            origin, call = self.progress.current(who), self.progress.upcoming(who)
            if origin.stop is call.stop:
                walk = Walk(origin, call, self.progress.done_at(origin), None)
            elif planned := self._plan(origin, call):
                walk = planned
            else:
                others = self.progress.others(who)
                ends = np.array([origin.stop.spot, call.stop.spot])
                nearest = sorted(others, key=lambda other: other.stop.held.gap(ends).min())
                return Jam(origin, call, tuple(nearest[:1]))
            self.walks.append(walk)
            self.progress.advance(who, walk.start)
        return self.walks

    def _plan(self, origin: Call, call: Call) -> Walk | None:
        who = call.who
        rng = self.settings.random("walk", self.names[who], len([w for w in self.walks if w.call.who == who]))
        end = self.progress.done_at(origin) + frames(rng.uniform(*LINGERING))
        end = max(end, self._in_time_for(origin, call) - frames(rng.uniform(*EARLINESS)))
        errand = self._errand(origin, call, end)
        costs = standing_costs(self.ways, errand)
        if self.settings.mapper:
            costs = costs + steering_costs(self.ways, errand, costs, rng)
        if (found := self._attempt(origin, call, errand, costs)) is None:
            return None
        walk, slip = found
        if slip > LATENESS:
            # The route may swerve round somebody who, after the longer wait, is no longer there.
            again = self._attempt(origin, call, replace(errand, earliest=walk.leave), costs)
            walk = again[0] if again and again[0].arrive <= walk.arrive + FPS else walk
        rising, walking, sitting = walk.taken()
        at_rest = join([origin.stop.held.during(self.settled[who], walk.end), rising, sitting])
        self.taken[who] = join([self.taken[who], at_rest.grown(-self.slack), walking.grown(PASSING)])
        self.settled[who] = walk.start
        return walk

    def _attempt(self, origin: Call, call: Call, errand: Errand, costs: Floats) -> tuple[Walk, int] | None:
        """A walk whose final track touches nobody, and by how many frames it had to be put off for that."""
        start, goal = origin.stop, call.stop
        route = search(self.ways, errand, costs)
        curve = None if route is None else smooth(route, errand, self.ways.ground)
        if route is None or curve is None:
            return None
        walk = Walk(origin, call, 0, pace_curve(curve, self.ways.ground, (start.heading, goal.heading), errand.pace))
        move = join([*walk.taken(), goal.held.during(walk.start, np.inf)])
        wished = route.departure - start.leaving
        free = first_free(move, join([errand.parked, errand.passing]), wished, self._unison(walk))
        return None if free is None else (replace(walk, end=free), free - wished)

    def _in_time_for(self, origin: Call, call: Call) -> int:
        """When to end the hold so as to arrive with the last of the party. Nobody dawdles where others are waiting."""
        if origin.stop in self.order.awaited or call.interaction is None:
            return 0
        rough, real = self.order.starts, self.progress.starts
        last = max(real.get(member, rough[member]) for member in self.progress.party(call) if member is not call)
        return last - self.order.durations[call]

    def _errand(self, origin: Call, call: Call, end: int) -> Errand:
        others = self.progress.others(call.who) if self.settings.avoidance else []
        parked = join([other.stop.held.during(self.settled[other.who], np.inf) for other in others])
        passing = join([self.taken[other.who] for other in others])
        return Errand(
            start=origin.stop,
            goal=call.stop,
            earliest=end + origin.stop.leaving,
            pace=self.paces[call.who],
            parked=parked.grown(-self.slack),
            passing=passing[passing.last >= end],
            conversations=join(self._conversations(origin, end) if others else []),
        )

    def _conversations(self, origin: Call, frame: int) -> list[Discs]:
        """The floor between the members of each party that has begun to gather, and has not broken up by the frame."""
        found = []
        for party in self.progress.parties.values():
            reached = [member in self.progress.starts for member in party]
            if any(reached) and origin not in party and not (all(reached) and self.progress.done_at(party[0]) < frame):
                pairs = combinations([member.stop.spot for member in party], 2)
                found += [discs(np.linspace(one, other, 9)[2:-2], 0.05) for one, other in pairs]
        return found

    def _unison(self, walk: Walk) -> Floats:
        """(S, 2) the spans in which a walk, timed from zero, would rise, set off or sit with somebody in sight."""
        spot = walk.origin.stop.spot
        seen = [other for other in self.walks if other.track and length(other.origin.stop.spot - spot) < IN_SIGHT]
        moments = [frame for other in seen[-NOTICED:] for frame in (other.end, other.leave - walk.leave)]
        sitters = [
            other for other in self.walks if other.track and other.call.stop.settling and walk.call.stop.settling
        ]
        moments += [other.arrive - walk.arrive for other in sitters[-NOTICED:]]
        return np.array(moments, float)[:, None] + [-UNISON, UNISON]


def _explain(jam: Jam, cast: Cast) -> StepError:
    person = cast.people[jam.call.who]
    step = (jam.origin.step or 0) + 1 if jam.call.step is None else jam.call.step
    others = " and ".join(
        cast.people[other.who].name + ("" if other.step is None else f" (step {other.step + 1})")
        for other in jam.blockers
    )
    if not others:
        problem = "no way wide enough leads there from the step before"
        cure = "Pin both steps to connected floor, or clear a way between them"
    elif jam.origin is jam.call:
        problem, cure = f"starts in the same place as {others}", "Pin their first steps further apart"
    else:
        problem = f"the way there is blocked by {others}, in whatever order people move"
        cure = "Pin one of these steps somewhere roomier, or add a later step that takes the other person away"
    return StepError(person.name, step, person.steps[step].action, problem, cure)
