"""Going from one fitted posture to the next and keeping that, in the network's time and with its detours."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...body.ik import ARMS, LEGS
from ...body.kinematics import Joints, Pose, forward
from ...body.limbs import AS_IT_IS, Aim, aim
from ...body.rotations import from_vector, mix, rotate
from ...body.skeleton import BODY_JOINTS, FINGERS_OF, Body
from ...core.numeric import UP, Floats, Ints, ease, least_jerk, length, unit
from ...nets.idle_net import CHANNELS, MOVEMENT_LATENT, SAMPLES, WRISTS, idle_net, waves
from ..curves import smooth, turned
from ..gait.foot_lock import Feet, plant
from .carriage import head_turn, turns_of
from .hand_places import CHEST
from .hand_rests import HandRest
from .repertoire import Legs, Upper
from .stances import Stance

CREEP = 0.06  # of a captured hand's way, at each end, which a resting hand does not take part in
HALFWAY = (0.42, 0.54)  # shares of a change between which each mover gets halfway, or its ends would be rushed
FIRST_STEP, ONLY_STEP, LAST_STEP = (0.14, 0.4), (0.3, 0.7), (0.56, 0.82)  # shares of a change
SEATED_STEPS = ((0.08, 0.58), (0.42, 0.95))
STEP_LIFT, MOST_LIFT, LEAST_STEP = 0.3, 0.035, 0.01  # of a step's length, and in metres
FULL_WAY = 0.18  # metres; a hand that has less far to go lifts less
HAND_OVER = 0.15  # of the way, in which IK takes an arm over from the layers beneath
UNBENDING = (0.9, 0.35)  # likewise
DETOUR = 0.7  # of the network's, since clearance is checked for the posture's own way out


@dataclass(frozen=True, eq=False)
class Attitude:
    """One posture, fitted. With nothing given it is the anchor's own."""

    upper: Upper = field(default_factory=Upper)
    legs: Legs = Legs.AS_HELD
    leading: int = 1  # a side
    carriage: Floats = field(default_factory=lambda: np.zeros(CHANNELS))
    departure: Floats = field(default_factory=lambda: np.zeros(CHANNELS))  # the carriage's, from a plain one
    stance: Stance = field(default_factory=Stance)
    hands: tuple[HandRest | None, ...] = (None, None)

    def on(self, held: Pose) -> Pose:
        pose = self.stance.on(held)
        for side, rest in enumerate(self.hands):
            pose = rest.on(pose, side) if rest else pose
        return pose


HELD = Attitude()


@dataclass(frozen=True, eq=False)
class Change:
    """Its methods take the frames `now`, from its start to the next one's, and the motion in just those."""

    start: int
    before: Attitude
    after: Attitude
    seated: bool
    lift: Floats  # (2, 3) the way out of each hand as the anchor has it
    progress: Floats  # (N, 3) of the body and of each hand
    detour: Floats  # (N, CHANNELS)

    @property
    def end(self) -> int:
        return self.start + len(self.progress) - 1

    def rows(self, now: Ints) -> Ints:
        return np.clip(now, self.start, self.end) - self.start

    def blend(self, now: Ints, before: Floats | float, after: Floats | float, mover: int = 0) -> Floats:
        return before + np.multiply.outer(self.progress[self.rows(now), mover], np.subtract(after, before))

    def head(self, now: Ints) -> Floats:
        """(N, 3) its turn from where the gaze has it."""
        return head_turn(self.blend(now, self.before.departure, self.after.departure) + self.detour[self.rows(now)])

    def _swings(self, now: Ints) -> Floats:
        """(N, 2) each foot's progress. The one that was free comes home before the other leaves."""
        old, new, time = self.before.stance, self.after.stance, self.rows(now) / (self.end - self.start)
        moving = length(new.steps - old.steps) > LEAST_STEP
        first = old.free if old.free is not None and old.steps.any() else 1 - (new.free or 0)
        homing = length(new.steps[first]) < LEAST_STEP or moving[1 - first]
        steps = [FIRST_STEP if homing else ONLY_STEP, LAST_STEP]
        if self.seated:
            steps = list(SEATED_STEPS) if moving.all() else [ONLY_STEP, ONLY_STEP]
        starts, ends = np.array(steps[:: 1 - 2 * first]).T
        return least_jerk(np.clip((time[:, None] - starts) / (ends - starts), 0, 1))

    def leaning(self, now: Ints, motion: Pose) -> Pose:
        """With the stance's turns and shift. The feet are only near their places."""
        old, new, swings = self.before.stance, self.after.stance, self._swings(now)
        turns = self.blend(now, old.turns, new.turns) + turns_of(self.detour[self.rows(now)], True)
        for leg, swing in zip(LEGS, swings.T, strict=True):
            turns[:, leg.joints] = (old.turns + np.multiply.outer(swing, new.turns - old.turns))[:, leg.joints]
        pelvis = motion.pelvis + self.blend(now, old.shift, new.shift)
        return turned(Pose(pelvis, motion.rotations), range(BODY_JOINTS), turns)

    def footing(self, now: Ints, feet: Feet) -> tuple[Feet, Floats]:
        """Where those feet go, and (N, 2) how firmly each is planted."""
        old, new, swings = self.before.stance, self.after.stance, self._swings(now)[..., None]
        far = length(new.steps - old.steps)[:, None]
        rounding = sum(np.outer(np.arange(2) == each.free, each.way_out) for each in (old, new))
        bow = np.minimum(STEP_LIFT * far, MOST_LIFT) * UP + rounding * ease(far, 3 * LEAST_STEP, FULL_WAY)
        ankles = feet.ankles + old.steps + swings * (new.steps - old.steps) + 4 * swings * (1 - swings) * bow
        soles = from_vector(old.soles + swings * (new.soles - old.soles)) @ feet.orientations
        planted = 1 - ease(4 * swings * (1 - swings), 0, 0.1) * (far > LEAST_STEP)
        return replace(feet, ankles=ankles, orientations=soles), planted[..., 0]

    def carried(self, body: Body, now: Ints, motion: Pose, feet: Feet) -> Pose:
        return plant(body.rest, self.leaning(now, motion), self.footing(now, feet)[0])

    def way_out(self, attitude: Attitude, side: int) -> Floats:
        return rest.way_out if (rest := attitude.hands[side]) else self.lift[side]

    def with_hands(self, body: Body, now: Ints, motion: Pose) -> Pose:
        """In place. A hand that has no rest stays as `motion` has it."""
        joints = forward(body.rest[:BODY_JOINTS], motion)
        for side in (0, 1):
            if self.after.hands[side] or self.before.hands[side]:
                self._lead(body, self.rows(now), motion, joints, side)
        return motion

    def _lead(self, body: Body, rows: Ints, motion: Pose, joints: Joints, side: int) -> None:
        """The joints' own blend turns the hand and the elbow, and IK takes the wrist round the body."""
        arm, share, rests = ARMS[side], self.progress[rows, 1 + side], (self.before.hands[side], self.after.hands[side])
        own = arm.joints + FINGERS_OF[side]
        old, new = (rest.rotations if rest else motion.rotations[:, own] for rest in rests)
        motion.rotations[:, own] = mix(old, new, share[:, None])
        (start, first), (end, last) = (_placed(rest, joints, arm.end) for rest in rests)
        size, part = np.minimum(length(end - start) / FULL_WAY, 1)[..., None], share[:, None]
        wrist = _path(start, end, size * self.way_out(self.before, side), size * self.way_out(self.after, side), part)
        wrist += size * 4 * part * (1 - part) * rotate(joints.orientations[:, CHEST], self.detour[rows, WRISTS[side]])
        blended = Pose(motion.pelvis, motion.rotations[:, :BODY_JOINTS])
        free = forward(body.rest[:BODY_JOINTS], blended)
        hand = mix(mix(free.orientations[:, arm.end], first, ease(share, 0.4, 0)), last, ease(share, 0.6, 1))
        away = np.minimum(share + bool(rests[0]), 1 - share + bool(rests[1]))  # from where the layers beneath have it
        if not self.seated:  # a nearly straight elbow would snap, so it bends as the joints' blend has it
            shoulder = free.positions[:, arm.root]
            spare = length(free.positions[:, arm.end] - shoulder) - length(wrist - shoulder)
            wrist += (ease(away, *UNBENDING) * spare)[:, None] * unit(wrist - shoulder)
        led = ease(away, 0, HAND_OVER)
        posed = aim(body.rest, blended, arm, Aim(wrist, AS_IT_IS, hand), led, slack=1.0)
        motion.rotations[:, arm.joints] = posed.rotations[:, arm.joints]


def _placed(rest: HandRest | None, joints: Joints, wrist: int) -> tuple[Floats, Floats]:
    if rest is None:
        return joints.positions[:, wrist], joints.orientations[:, wrist]
    if rest.carrier is None:
        return rest.wrist, rest.hand
    axes = joints.orientations[:, rest.carrier]
    return joints.positions[:, rest.carrier] + axes @ rest.wrist, axes @ rest.hand


def _path(start: Floats, end: Floats, out: Floats, back: Floats, share: Floats) -> Floats:
    """It leaves along `out`, and arrives against `back`."""
    return start + share * (end - start) + 3 * share * (1 - share) * ((1 - share) * out + share * back)


def timed(start: Floats, end: Floats, seated: bool, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """A change's progress and detour between two carriages, over `count` frames."""
    code, times = rng.standard_normal((1, MOVEMENT_LATENT)).clip(-2, 2), np.linspace(0, 1, count)
    progress, sizes = (each[0] for each in idle_net().move(start[None], end[None], seated, True, code))
    knots, columns = np.linspace(0, 1, SAMPLES), []
    for own in progress.T:
        middle = np.interp(0.5, own, knots)
        columns.append(np.interp(times + middle - np.clip(middle, *HALFWAY), knots, own))
    progress = smooth(np.clip((np.column_stack(columns) - CREEP) / (1 - 2 * CREEP), 0, 1), 0.11)
    fade = ease(np.minimum(times, 1 - times), 0, 0.3)[:, None]
    whole = 1.0 * (times[:, None] > 0.5)
    return whole + fade * (progress - whole), DETOUR * fade * (waves(times) @ sizes)
