"""Waves and handshakes. They are acts, fitted in wherever the timed story leaves a hand free for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, product

import numpy as np

from ..body.kinematics import forward
from ..body.relaxed_hands import relaxed_fingers
from ..body.rotations import about, heading_of, mix
from ..body.skeleton import BODY_JOINTS, JOINT, Body
from ..cast.action_table import Posture
from ..cast.types import Cast
from ..core.numeric import UP, Floats, bearing, direction, frames, length, unit, wrap
from ..core.seeds import Seeds
from ..plan.types import Itinerary, Meeting, Plan, Visit
from ..scene.types import Site
from .use.acts.cueing import Timed, hand_marks, last_hold
from .use.acts.grips import LEFT, RIGHT, shape_of, wrist_at
from .use.acts.types import REACHING, RETURNING, Act, Doer, Mark
from .use.behaviors.rigid import level
from .use.surroundings import surroundings

WITHIN = frames(5.0)  # of a meeting's start
RAISING, SWAY, SWAYS = frames(0.75), frames(0.24), 5  # of a waving hand
WAVE = 2 * RAISING + SWAYS * SWAY
WAVING_WRIST = np.array([0.29, -0.24, 0.1])  # the left one, in the body's space
SWAY_METRES, SWAY_ANGLE = 0.04, np.radians(16)
ANSWER = frames(0.4)
FAR, ASIDE = 7.0, np.radians(75)  # metres, and from straight ahead, for a wave to be seen
PUMPS = 0.0, 0.0, 0.022, -0.022, 0.018, -0.014, 0.0  # metres up
PUMP = frames(0.2)
HANDSHAKE = REACHING + len(PUMPS) * PUMP + RETURNING
PALM = np.array([-0.062, 0.0, -0.017])  # in the right hand's own space, where it meets the other
GRASP = 0.62  # of the way from open to wrapped round a handle
SHARES, BELOW_SHOULDERS, FORWARDS = (0.5, 0.425, 0.575, 0.35, 0.65), (0.3, 0.2, 0.1), (0.0, 0.25)
EFFORTLESS = -0.1  # no easier clasp is looked for


@dataclass(frozen=True, eq=False)
class _Greeter:
    way: Itinerary
    visit: Visit
    doer: Doer
    acts: list[Timed]  # to which the greeting is added

    def is_free(self, side: int, first: int, count: int) -> bool:
        """Whether a hand is, and the body is neither on its way into a pose nor out of one."""
        changes = [span for each in self.way.visits for span in ((each.arrive, each.start), (each.end, each.leave))]
        marks = [mark for mark, _ in hand_marks(self.acts, side, len(self.way.heading))] if self.acts else []
        changes += [(a.frame, b.frame) for a, b in pairwise(marks) if a.space != "rest" or b.space != "rest"]
        within = self.way.shown[0] <= first and first + count <= self.visit.end + RETURNING // 2
        return within and not any(start < min(end, first + count) and end > first for start, end in changes)

    def outlook(self, frame: int) -> tuple[Floats, float]:
        """Where the head is, and which way the body faces."""
        held = next((each for each in self.way.visits if each.start <= frame <= each.end), None)
        if held is None:
            return self.way.position[frame] + self.doer.body.rest[JOINT["head"], 2] * UP, self.way.heading[frame]
        head = forward(self.doer.body.rest[:BODY_JOINTS], held.anchor.pose).positions[JOINT["head"]]
        return head, float(heading_of(held.anchor.pose.rotations[0]))

    def add(self, start: int, hand: int, marks: list[Mark], postures: dict[int, Floats]) -> None:
        hold = last_hold([timed for timed in self.acts if timed[0] <= start])
        hands = (marks, []) if hand == LEFT else ([], marks)
        self.acts.append((start, Act(marks[-1].frame, hands, postures, hold=hold, formal=True)))
        self.acts.sort(key=lambda timed: timed[0])


def add_greetings(
    acts: Sequence[list[Timed]], cast: Cast, plan: Plan, site: Site, bodies: Sequence[Body], seeds: Seeds
) -> None:
    """To each person's acts. One that finds no hand or no time is left out, and the review tells of it."""
    wished = cast.greetings()
    for meeting in (meeting for meeting in plan.meetings if meeting.interaction in wished):
        party = []
        for who in meeting.members:
            way = plan.itineraries[who]
            visit = next(each for each in way.visits if each.step and each.step.interaction == meeting.interaction)
            party.append(
                _Greeter(
                    way, visit, Doer(bodies[who], visit.anchor, None, surroundings(site, [visit.anchor])), acts[who]
                )
            )
        if wished[meeting.interaction] == "wave":
            _wave(party, meeting, site, seeds.random("greeting", meeting.interaction))
        else:
            _shake_hands(party, meeting)


def _wave(party: list[_Greeter], meeting: Meeting, site: Site, rng: np.random.Generator) -> None:
    """As soon as they see each other. Whoever waves first is answered."""
    seen = range(max(meeting.start - WITHIN, frames(0.3)), meeting.start, frames(0.2))
    since = next(
        (frame for frame in seen if _in_sight(party, frame + RAISING, site)), max(seen.stop - RAISING, seen.start)
    )
    for turn, greeter in enumerate(sorted(party, key=lambda each: -each.visit.start)):
        times = range(since + min(turn, 2) * ANSWER + int(rng.integers(4)), meeting.start + WITHIN - RAISING, 3)
        sides = [(start, side) for start in times for side in (RIGHT, LEFT)]
        if free := next((each for each in sides if greeter.is_free(each[1], each[0], WAVE)), None):
            greeter.add(*free, _waving(free[1]), {})


def _in_sight(party: list[_Greeter], frame: int, site: Site) -> bool:
    """Whether the last to come has one of the others in front, and is shown."""
    last, *others = sorted(party, key=lambda each: -each.visit.start)
    frame = min(frame, len(last.way.heading) - 1)
    head, heading = last.outlook(frame)
    for other in (other.outlook(frame)[0] for other in others if other.way.shown[0] <= frame):
        ahead = abs(wrap(bearing(other - head) - heading)) < ASIDE and length(other - head) < FAR
        if ahead and frame - RAISING >= last.way.shown[0] and np.isinf(site.field.cast(head, other)):
            return True
    return False


def _waving(side: int) -> list[Mark]:
    mirror, fingers = np.array([1 - 2 * side, 1, 1]), mix(np.eye(3), relaxed_fingers()[15 * side :][:15], 0.3)
    marks = [Mark(0)]
    for number in range(SWAYS + 1):
        sway = (-1) ** number * min(number, SWAYS - number, 1)
        along = mirror * (about((0, 1, 0), SWAY_ANGLE * sway) @ unit(np.array([0.05, -0.3, 1.0])))
        place = mirror * (WAVING_WRIST + np.array([SWAY_METRES * sway, 0, 0]))
        wrist = wrist_at(side, along, mirror * [-0.3, -1.0, 0], np.zeros(3), place)
        marks.append(Mark(RAISING + number * SWAY, "body", wrist, fingers))
    return [*marks, Mark(WAVE)]


def _shake_hands(party: list[_Greeter], meeting: Meeting) -> None:
    """The nearest first, until each has had one."""
    upright = [each for each in party if each.visit.anchor.posture is not Posture.LYING]
    pairs = sorted(
        combinations(upright, 2), key=lambda pair: length(pair[0].doer.shoulder(RIGHT) - pair[1].doer.shoulder(RIGHT))
    )
    greeted: set[_Greeter] = set()
    for most in (0, 1):
        for pair in pairs:
            if len(greeted.intersection(pair)) > most:
                continue
            times = range(max(meeting.start - frames(0.3), frames(0.2)), meeting.start + WITHIN - REACHING, 3)
            start = next((time for time in times if all(each.is_free(RIGHT, time, HANDSHAKE) for each in pair)), None)
            if start is not None and (clasp := _clasp(pair[0].doer, pair[1].doer)):
                for greeter, (mark, posture) in zip(pair, clasp, strict=True):
                    keyed = dict.fromkeys((REACHING, HANDSHAKE - RETURNING), posture)
                    greeter.add(start, RIGHT, _shaking(greeter.doer.body, mark), keyed)
                greeted.update(pair)


def _clasp(one: Doer, other: Doer) -> list[tuple[Mark, Floats]] | None:
    """Each one's hand and posture, at the place between them that takes the least effort of both."""
    shoulders = np.array([one.shoulder(RIGHT), other.shoulder(RIGHT)])
    fronts = (direction(one.heading) + direction(other.heading)) / 2
    best, least = None, np.inf
    for share, below, forwards in product(SHARES, BELOW_SHOULDERS, FORWARDS):
        if least < EFFORTLESS:
            break
        place = shoulders[0] + share * (shoulders[1] - shoulders[0]) - below * UP + forwards * fronts
        line = unit(level(unit(place - shoulders[0]) - unit(place - shoulders[1])))
        marks = [
            Mark(0, "world", wrist_at(RIGHT, unit(way - 0.12 * UP), np.cross(UP, way), PALM, place), point=PALM)
            for way in (line, -line)
        ]
        found = [doer.posture(RIGHT, mark, np.eye(4)) for doer, mark in zip((one, other), marks, strict=True)]
        if found[0] and found[1] and (effort := np.hypot(found[0][1], found[1][1]) - 1.5 * below) < least:
            best, least = [(marks[0], found[0][0]), (marks[1], found[1][0])], effort
    return best


def _shaking(body: Body, clasp: Mark) -> list[Mark]:
    wrapped, marks = shape_of(body, RIGHT, "wrap").fingers, [Mark(0)]
    for number, lift in enumerate((*PUMPS, 0.0)):
        wrist = clasp.wrist.copy()
        wrist[2, 3] += lift
        fingers = mix(np.eye(3), wrapped, GRASP if 0 < number < len(PUMPS) else 0.15)
        marks.append(Mark(REACHING + number * PUMP, "world", wrist, fingers, PALM))
    return [*marks, Mark(HANDSHAKE)]
