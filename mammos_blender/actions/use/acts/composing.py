"""From a behaviour's keys to an act: a mark for the hand and a posture for each, and the time that those take."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.interpolate import PchipInterpolator

from ....body.rotations import about, facing
from ....body.skeleton import SIDES
from ....core.numeric import FPS, UP, Floats, bearing, direction, ease, frames, length, unit
from ..behaviors.props import Prop
from ..behaviors.rigid import level, moved, other_hand, point, reflection, rigid, transformed, turning
from ..behaviors.types import Behavior, Event, Key
from .grips import LEFT, RIGHT, mirror_image, other_fingers, other_side, pointing, shape_of, swiping, tapping, wrist_at
from .holding import Hold, from_the_other_side, left_handed, swivels, take_hold
from .stooping import UPRIGHT
from .types import CLOSING, REACHING, RETURNING, Act, Doer, Happening, Look, Mark, MarkSpace, idle_mark, in_body

GIVES = {"point": 1.0, "wrap": 0.9, "pinch": 0.5, "flat": 0.5, "type": 0.4, "wrist": 0.3, "pen": 0.5}
SECONDS_PER_BEND = 0.3  # added to a move, for each radian that the trunk turns in it
SECONDS_PER_DROP = 1.3  # and for each metre that the hips go
SECONDS_PER_LIFT = 0.75  # and that the hand goes above the elbow
LEAD = 0.13  # metres
BEFORE_FACE = np.array([0, -0.2, -0.03])  # the lead of what is held to the head, which keeps it from the shoulder
NEAR = 0.045  # metres between two places of a wrist that one posture serves


@dataclass(frozen=True, eq=False)
class Chore:
    prop: Prop
    behavior: Behavior
    offset: Floats  # (4, 4) of the prop, from where the artist put it
    seconds: float = 0.0  # that a loop fills
    goal: Floats | None = None  # (3,) on the surface, or between the partner's shoulders
    handed: bool = False  # it is taken from somebody's hand
    back: bool = False  # the surface is where the prop was, at `offset`


@dataclass(frozen=True, eq=False)
class _Beat:
    """A key, made real."""

    side: int
    mark: Mark | None
    look: Look | None
    posture: Floats
    effort: float = 0.0
    opened: Floats | None = None  # the fingers just before they close, if they do
    raised: float = 0.0  # metres above the height of the elbow
    second: "_Beat | None" = None  # of the other hand, if that is on the thing too


_AT_EASE = _Beat(RIGHT, None, None, UPRIGHT)


def act_for(doer: Doer, task: Chore) -> Act | None:
    """None if a target is out of reach from there."""
    composer = _Composer(doer, task)
    beats: dict[Key, _Beat] = {}
    for key in composer.behavior.keys:
        if (beat := composer.beat(key)) is None:
            return None
        beats[key] = beat
    start, end = task.behavior.loop or (0, -1)
    if looped := [key for key in beats if start <= key.time <= end]:  # the body keeps still while the arm works
        posture = _shared([beats[key] for key in looped])
        beats |= {key: replace(beats[key], posture=posture) for key in looped}
    return composer.act(_timed(beats, task))


def _shared(beats: list[_Beat]) -> Floats:
    """The hardest posture of each hand, averaged."""
    sides = {beat.side for beat in beats}
    return np.mean([max((b for b in beats if b.side == side), key=lambda b: b.effort).posture for side in sides], 0)


def _timed(beats: dict[Key, _Beat], task: Chore) -> list[tuple[int, Key, _Beat]]:
    """With the loop written out, and time added for every change of posture."""
    start, end = task.behavior.loop or (0.0, math.inf)
    times = [(key.time, key) for key in beats if key.time <= end]
    if task.behavior.loop:
        laps = max(0, math.ceil((task.seconds - max(key.time for key in beats) - RETURNING / FPS) / (end - start)))
        loop = [key for key in beats if start < key.time <= end]
        times += [(key.time + lap * (end - start), key) for lap in range(1, laps + 1) for key in loop]
        times += [(key.time + laps * (end - start), key) for key in beats if key.time > end]
    timed, added, before, last = [], 0.0, _AT_EASE, -1.0
    for time, key in times:
        if time > last:
            added += _seconds_between(before, beats[key])
            before, last = beats[key], time
        timed += [(frames(time + added), key, beat) for beat in (beats[key], beats[key].second) if beat]
    return timed


def _seconds_between(one: _Beat, other: _Beat) -> float:
    change, lift = one.posture - other.posture, abs(one.raised - other.raised)
    return float(SECONDS_PER_BEND * length(change[:2]) + SECONDS_PER_DROP * abs(change[5]) + SECONDS_PER_LIFT * lift)


class _Composer:
    def __init__(self, doer: Doer, task: Chore) -> None:
        self.doer, self.task, self.hold = doer, task, doer.hold
        self.holding = task.behavior.held or task.behavior.relation == "passive"
        self.side = doer.hold.side if doer.hold else doer.side  # that has the thing, or will
        self.swivel = self._best_swivel()
        self.behavior = transformed(task.behavior, self.swivel)
        if task.behavior.held and self.side == LEFT:
            self.behavior = replace(self.behavior, keys=tuple(map(left_handed, self.behavior.keys)))
        self.left_at: Floats | None = None
        self.postures: list[tuple[int, float, Floats, tuple[Floats, float] | None]] = []  # by side, lean and wrist

    def _best_swivel(self) -> Floats:
        behavior, choices = self.task.behavior, swivels(self.task.behavior)
        if self.task.handed and behavior.symmetry == 1:
            return from_the_other_side(behavior)
        alongs = [level(np.array(key.along)) for key in behavior.keys if key.along and key.space == "object"]
        if not alongs and behavior.stand is None:
            return choices[0]
        way = alongs[0] if alongs else level(np.subtract(behavior.pivot, behavior.stand or ()))
        if behavior.stand is not None and any(key.side == "both" for key in behavior.keys):
            way = level(np.subtract(behavior.pivot, behavior.stand))
        wanted = behavior.pivot - moved(np.linalg.inv(self.task.offset), self.doer.shoulder(self.side))
        return choices[(choices[:, :3, :3] @ way @ wanted).argmax()]

    def motion(self, timed: list[tuple[int, Key]], count: int) -> Floats:
        """(count, 4, 4) the prop's offsets. It waits where its first key has it."""
        keyed = {frame: [*(key.turn or (0, 0, 0)), *(key.shift or (0, 0, 0))] for frame, key in timed if _moves(key)}
        keyed = {-1: keyed[min(keyed)], **keyed, count: keyed[max(keyed)]}
        values = PchipInterpolator(list(keyed), list(keyed.values()))(np.arange(count))
        return self.task.offset @ turning(self.behavior.pivot, values[:, :3], values[:, 3:])

    def beat(self, key: Key) -> _Beat | None:
        side = self.side if self.holding else self.doer.free_side
        side = SIDES.index(key.side) if key.side in SIDES else side
        space, frame = self._space(key)
        look = None if key.gaze is None else self._look(key, space, frame)
        if key.hand is None:
            towards = unit(level(look.point - self.doer.anchor.spot)) if look and space == "world" else np.zeros(3)
            return _Beat(side, None, look, np.append(key.lean * np.cross(UP, towards), np.zeros(3)))
        mark, opened = self._mark(key, side, space, frame)
        beat, hold = self._reaching(key, side, mark, look, opened), self.hold
        if not (beat and hold and side == hold.side and (self.holding or key.event == "take")):
            return beat
        if hold.second is None and key.side != "both":
            return beat
        second = self._reaching(key, 1 - side, self._second_mark(key, hold, mark), None, None)
        if second and mark.firm and opened is not None:
            second = replace(second, opened=other_fingers(opened))
        return second and replace(beat, second=second)

    def _second_mark(self, key: Key, hold: Hold, mark: Mark) -> Mark:
        """The other hand mirrors the first. Unless they are taking the thing or leaving it, it goes with that one."""
        if hold.second is None:
            mirror = reflection(in_body(self.doer.body, key), np.array([1.0, 0, 0]))
            beside = np.linalg.inv(mark.wrist) @ mirror_image(mirror, mark.wrist)
        else:
            beside = np.linalg.inv(hold.wrist) @ hold.second
        wrist, fingers = mark.wrist @ beside, other_fingers(hold.shape.fingers)
        if not mark.firm:
            return Mark(0, "hand", beside, fingers)
        return Mark(0, mark.space, wrist, fingers, lead=None if mark.lead is None else _lead(1 - hold.side, wrist))

    def _reaching(self, key: Key, side: int, mark: Mark, look: Look | None, opened: Floats | None) -> _Beat | None:
        """With the posture that brings the hand to its mark."""
        if not mark.firm:
            leaning = key.lean * np.cross(UP, direction(self.doer.heading))
            return _Beat(side, mark, look, np.append(leaning, np.zeros(3)), opened=opened)
        offset = self._offset_at(key) if mark.space == "thing" else np.eye(4)
        wrist = (offset @ mark.wrist)[:3, 3]
        known = [found for *same, at, found in self.postures if same == [side, key.lean] and length(at - wrist) < NEAR]
        if not known:
            self.postures.append((side, key.lean, wrist, self.doer.posture(side, mark, offset, key.lean)))
        found = known[0] if known else self.postures[-1][-1]
        raised = max(0.0, wrist[2] - self.doer.shoulder(side)[2] + 0.3)
        return found and _Beat(side, mark, look, *found, opened, raised)

    def _offset_at(self, key: Key) -> Floats:
        keys = self.behavior.keys
        return self.motion([(frames(k.time), k) for k in keys], frames(keys[-1].time) + 1)[frames(key.time)]

    def _space(self, key: Key) -> tuple[MarkSpace, Floats]:
        """The mark's space, and (4, 4) from the key's space to it."""
        goal = self.task.goal
        if key.space == "object":
            return ("thing", np.eye(4)) if self.behavior.moves else ("world", self.task.offset)
        if key.space == "body" or key.space == "head":
            return key.space, np.eye(4)
        if self.task.back:
            goal = moved(self.task.offset, self.task.prop.base)
        assert goal is not None
        if key.space == "surface":
            return "world", rigid(np.eye(3), goal)
        own = (self.doer.shoulder(LEFT) + self.doer.shoulder(RIGHT)) / 2
        return "world", rigid(facing(bearing(goal - own)), (own + goal) / 2)

    def _look(self, key: Key, space: MarkSpace, frame: Floats) -> Look:
        return Look(0, "body" if space == "head" else space, moved(frame, key.gaze or ()))

    def _mark(self, key: Key, side: int, space: MarkSpace, frame: Floats) -> tuple[Mark, Floats | None]:
        body, hand = self.doer.body, in_body(self.doer.body, key)
        if key.event == "take":
            shoulder = moved(np.linalg.inv(frame), self.doer.shoulder(side))
            hold = self.hold = take_hold(body, self.task.prop, self.task.behavior, self.swivel, side, shoulder)
            return _holding(hold, space, frame), hold.shape.opened
        if self.holding and self.hold and side == self.side:
            offset = frame @ self._held_offset(self.hold, replace(key, hand=point(hand)), frame)
            if key.event in ("release", "give"):
                self.left_at = offset
            mark = replace(_holding(self.hold, space, offset), stir=swiping if key.grip == "type" else None)
            return mark if key.space == "surface" else replace(
                mark, lead=BEFORE_FACE if space == "head" else None
            ), self.hold.shape.opened
        along, palm = (unit(np.array(way or default)) for way, default in ((key.along, (0, -1, 0)), (key.palm, -UP)))
        if side == LEFT and key.side is None:
            palm = other_hand(along, palm) if key.space == "object" else other_side(palm)
            along, hand = (along, hand) if key.space == "object" else (other_side(along), other_side(hand))
        shape = shape_of(body, side, key.grip)
        wrist = frame @ wrist_at(side, along, palm, shape.point, hand)
        lead = -LEAD * frame[:3, :3] @ unit(along + (key.grip != "point") * palm) if key.grip != "wrist" else None
        mark = Mark(
            0, space, wrist, shape.fingers, shape.point, GIVES[key.grip], lead, tapping if key.grip == "type" else None
        )
        return mark, shape.opened if key.grip in ("wrap", "pinch", "pen") else None

    def _held_offset(self, hold: Hold, key: Key, frame: Floats) -> Floats:
        if key.space == "surface" and self.task.back:
            return rigid(np.eye(3), np.array(key.hand) - frame[:3, 3]) @ self.task.offset
        if key.space == "surface":  # upright as it stood, and turned to suit the arms
            shoulders = [
                self.doer.shoulder(side) for side in (LEFT, RIGHT) if side == hold.side or hold.second is not None
            ]
            turn = about(UP, bearing(frame[:3, 3] - np.mean(shoulders, 0)) - bearing(hold.ahead))
            return rigid(turn, np.array(key.hand) - turn @ hold.prop.base)
        own = self.behavior.held
        tip = hold.tip(self.task.behavior if own else hold.prop.repertoire.named(self.behavior.name, "active"))
        heading = frame[:3, :3].T @ facing(self.doer.heading) if key.space == "object" else np.eye(3)
        return hold.placed(key, tip, heading)

    def act(self, timed: list[tuple[int, Key, _Beat]]) -> Act:
        doer, task = self.doer, self.task
        returning = RETURNING + frames(_seconds_between(timed[-1][2], _AT_EASE))
        after = None if any(key.event in ("release", "drop", "give") for _, key, _ in timed) else self.hold
        hands: tuple[list[Mark], list[Mark]] = ([], [])
        for side, marks in enumerate(hands):
            if own := [(frame, key, beat) for frame, key, beat in timed if beat.mark and beat.side == side]:
                first = 0 if own[0][1].time == timed[0][1].time else max(0, own[0][0] - REACHING)
                marks += [idle_mark(doer.body, doer.hold, side, first), *self._with_fingers(own)]
                marks.append(idle_mark(doer.body, after, side, marks[-1].frame + returning))
                if self.hold and side != self.hold.side and (self.holding or task.behavior.has("take")):
                    marks[:] = _staying_on(marks)
        count = max(timed[-1][0] + returning, *(marks[-1].frame if marks else 0 for marks in hands))

        at_once = defaultdict(list)
        for frame, _, beat in timed:
            at_once[frame].append(beat)
        postures = {frame: _shared(beats) for frame, beats in at_once.items()}
        for mark in (mark for marks in hands for mark in marks if mark.firm and mark.frame not in postures):
            postures[mark.frame] = postures[min(at_once, key=lambda frame: abs(frame - mark.frame))]
        events = {frame: key.event for frame, key, _ in timed if key.event}
        happenings = [self._happening(frame, event) for frame, event in events.items()]
        looks = [replace(beat.look, frame=frame) for frame, _, beat in timed if beat.look]
        motion = self.motion([(frame, key) for frame, key, _ in timed], count + 1) if self.behavior.moves else None
        effort = max(beat.effort for _, _, beat in timed) + self._twist(timed)
        return Act(count, hands, postures, looks, happenings, task.prop.name, motion, effort, after, self.left_at)

    def _happening(self, frame: int, event: Event) -> Happening:
        task, rest = self.task, self.behavior.rest
        if event == "switch" or not self.hold:
            return Happening(frame, event, task.prop.name)
        resting = None if rest is None else moved(task.offset, rest)
        return Happening(
            frame, event, self.hold.prop.name, resting, self.hold, self.left_at if event == "release" else None
        )

    def _twist(self, timed: list[tuple[int, Key, _Beat]]) -> float:
        """What it costs that a hand which cannot give has to point away from its arm."""
        marks = [(beat.side, beat.mark) for _, _, beat in timed if beat.mark and beat.mark.space == "world"]
        for side, mark in marks[:1]:
            arm = unit(level(mark.wrist[:3, 3] - self.doer.shoulder(side)))
            hand = pointing(side, mark.wrist)
            return float(2 * (1 - mark.give) * length(np.cross(arm, level(hand))) ** 2 + 4 * (arm @ hand < -0.2))
        return 0.0

    def _with_fingers(self, own: list[tuple[int, Key, _Beat]]) -> list[Mark]:
        """Fingers arrive open and then close; and they open before the hand draws away."""
        two_handed = self.hold is not None and self.hold.second is not None
        full = self.holding and (two_handed or own[0][2].side == self.side)
        gripping = [False, *(beat.opened is not None for _, _, beat in own), False]
        marks = []
        for (frame, key, beat), before, (_, following) in zip(own, gripping, pairwise(gripping[1:]), strict=False):
            assert beat.mark
            mark = replace(beat.mark, frame=frame)
            if beat.opened is not None and not full and (not before or key.event == "take"):
                marks.append(replace(mark, frame=frame - CLOSING, fingers=beat.opened))
            if key.event == "take":
                return [*marks, replace(mark, lead=_lifting(beat))]
            if key.event in ("release", "drop", "give"):
                mark = replace(mark, lead=_lifting(beat)) if key.event == "release" else mark
                return [*marks, mark, replace(beat.mark, frame=frame + CLOSING, fingers=beat.opened)]
            marks.append(mark)
            if beat.opened is not None and not full and not following:
                marks.append(replace(mark, frame=frame + CLOSING, fingers=beat.opened))
        return marks


def _staying_on(marks: list[Mark]) -> list[Mark]:
    """A second hand goes with the first from the frame after it has taken a thing, to that before it sets it down."""
    if len(marks) > 2 and marks[0].space == "hand" and marks[1].firm:
        marks = [marks[0], replace(marks[0], frame=marks[1].frame - 1), *marks[1:]]
    if len(marks) > 2 and marks[-1].space == "hand" and marks[-2].firm:
        marks = [*marks[:-1], replace(marks[-1], frame=marks[-2].frame + 1), marks[-1]]
    return marks


def _lifting(beat: _Beat) -> Floats:
    """Up off a surface; and off a high shelf, backwards too."""
    assert beat.mark
    up = 0.8 * LEAD * ease(beat.raised, 0.85, 0.3)  # a stretched arm has none to spare
    return up * UP - 0.6 * min(beat.raised, 0.4) * unit(level(pointing(beat.side, beat.mark.wrist)))


def _moves(key: Key) -> bool:
    return key.shift is not None or key.turn is not None


def _holding(hold: Hold, space: MarkSpace, offset: Floats) -> Mark:
    wrist = offset @ hold.wrist
    return Mark(0, space, wrist, hold.shape.fingers, lead=_lead(hold.side, wrist))


def _lead(side: int, wrist: Floats) -> Floats:
    """From behind the back of the hand, and from above."""
    return LEAD * (unit(wrist[:3, 2] - 0.7 * pointing(side, wrist)) + 0.35 * UP)
