"""One foot: planted, rolling or swinging, and what the solver is asked for it."""

from dataclasses import dataclass

import numpy as np

from ...body.ik import LEGS
from ...body.rotations import about, facing, heading_of, inverse, to_vector
from ...body.skeleton import pair
from ...core.numeric import UP, Floats, direction, ease, length, wrap
from ...motion.gait.foot_lock import ankle_over_print, pitch_of
from ..dynamics import TICK, Dynamics
from ..planned_motion import PlannedMotion
from ..solver import Contact, Task, Wish, spring

HALF_WIDTH = 0.04  # metres, of a sole
TOE_SHARE = 0.85  # of the way to the shoe's tip that bears weight
CLEARANCE = 0.055  # metres under a swinging foot
PASSING, ACROSS = 0.14, 0.24  # metres between the ankles as one passes the other, at its side and in front
ROLLED = 0.04  # radians of pitch at which one end of the sole has left the ground
HEEL_LEVER, MOST_PITCH, HEEL_STRIKE = 0.13, 0.9, -0.2  # metres a radian; radians; radians
EASY_SPAN = 0.965  # of a leg's length, beyond which a trailing heel rises
PITCH_RATE, TRACKING_RATE = 22.0, 30.0  # 1/s
PLANTED_WEIGHT, SWINGING_WEIGHT = 2000.0, 40.0


@dataclass(frozen=True, eq=False)
class Swing:
    side: int
    lift: float  # seconds
    plant: float
    place: Floats  # (4,) where it lands
    across: bool = False  # the front of the other foot


class Foot:
    """Leads the real foot with a smooth target: a flat print that glides, and a pitch about its heel or ball."""

    def __init__(self, side: int, script: PlannedMotion) -> None:
        self.side, self.joint, self.hip = side, pair("ankle")[side], pair("hip")[side]
        self._body, self._friction = script.setting.body, script.setting.friction
        before, self._glide = (self._planned(script, script.start + shift) for shift in (-TICK, 0))
        self._glide[3] += 2 * np.pi * np.round((script.home(side, script.start)[3] - self._glide[3]) / (2 * np.pi))
        self._speed = wrap(self._glide - before) / TICK
        self._targets = [self._target(glide) for glide in (before, self._glide)]
        self.place = np.append(self._glide[:2], [script.home(side, script.start)[2], self._glide[3]])
        self.planted = True

    def _planned(self, script: PlannedMotion, time: float) -> Floats:
        """(5,) x, y, z, heading and pitch."""
        joints = script.joints(time)
        turn = np.array([heading_of(joints.orientations[self.joint]), pitch_of(joints.orientations[self.joint])])
        return np.append(joints.positions[self.joint] - ankle_over_print(self._body.rest, self._body.heel, *turn), turn)

    def _target(self, glide: Floats) -> tuple[Floats, Floats]:
        ankle = glide[:3] + ankle_over_print(self._body.rest, self._body.heel, glide[3], np.asarray(glide[4]))
        return ankle, facing(glide[3]) @ about((1, 0, 0), glide[4])

    @property
    def ankle(self) -> Floats:
        return self._targets[-1][0]

    @property
    def flat(self) -> Floats:
        """(4,) the print that glides."""
        return self._glide[:4]

    @property
    def toes(self) -> float:
        """Radians that they bend up."""
        height = np.clip((self._glide[2] - self.place[2]) / (self._body.toe / 2), 0, 1)
        return max(float(self._glide[4] - np.arcsin(height)), 0.0)

    def reach(self, seconds: float, push: float) -> tuple[Floats, Floats]:
        """The box in which it can come to rest in that time, with no acceleration above `push`."""
        speed = self._speed[:2]
        return self._glide[:2] + speed * seconds / 2, (push * seconds - np.abs(speed)) * seconds / 6

    def outline(self) -> Floats:
        """(4, 3) the corners of the sole on its print: two at the toes, then two at the heel."""
        along = np.repeat([TOE_SHARE * self._body.toe, -self._body.heel], 2)[:, None] * direction(self.place[3])
        return self.place[:3] + along + np.outer([1, -1, 1, -1], HALF_WIDTH * direction(self.place[3] + np.pi / 2))

    def wishes(self, state: Dynamics, time: float, swing: Swing | None, other: "Foot") -> list[Wish]:
        airborne = swing is not None and swing.side == self.side and time >= swing.lift - TICK / 2
        push = np.zeros(5)
        pitch = self._heel_lift(state)
        if airborne and swing:
            push[:4], pitch = self._swinging(time, swing, other, pitch)
        else:
            self._speed[:4] = (self.place - self._glide[:4]) / (2 * TICK)
        self.planted = not airborne
        push[4] = PITCH_RATE**2 * (pitch - self._glide[4]) - 2 * PITCH_RATE * self._speed[4]
        self._speed += TICK * push
        self._glide = self._glide + TICK * self._speed
        (before, turn_before), (now, turn_now), (soon, turn_soon) = *self._targets, self._target(self._glide)
        self._targets = [(now, turn_now), (soon, turn_soon)]

        ankle, turn = state.point(self.joint, np.zeros(3)), state.turn(self.joint)
        spin, onward = to_vector(np.array([turn_now @ inverse(turn_before), turn_soon @ inverse(turn_now)])) / TICK
        weight = SWINGING_WEIGHT if airborne else PLANTED_WEIGHT
        ahead = (soon - 2 * now + before) / TICK**2
        return [
            Task(ankle, spring(ankle, now, TRACKING_RATE, (now - before) / TICK, ahead), weight),
            Task(turn, spring(turn, turn_now, TRACKING_RATE, spin, (onward - spin) / TICK), weight / 50),
            *([] if airborne else self.contacts(state)),
        ]

    def contacts(self, state: Dynamics) -> list[Contact]:
        corners, pitch = self.outline(), self._glide[4]
        corners = corners[:2] if pitch > ROLLED else corners[2:] if pitch < -ROLLED else corners
        offsets = (corners - state.position(self.joint)) @ state.orientation(self.joint)
        return [Contact(state.point(self.joint, offset), UP, self._friction) for offset in offsets]

    def highest_ankle(self, hip: Floats) -> Floats:
        """Where the ankle could be, by lifting the heel of a foot that trails."""
        pitch = np.asarray(0.8 * MOST_PITCH * self._trailing(hip))
        return self.place[:3] + ankle_over_print(self._body.rest, self._body.heel, self.place[3], pitch)

    def _trailing(self, hip: Floats) -> float:
        away = (hip - self._glide[:3])[:2]
        return float(ease(away @ direction(self._glide[3])[:2], -0.12, 0.05) * ease(length(away), 0.1, 0.25))

    def _heel_lift(self, state: Dynamics) -> float:
        hip = state.point(self.hip, np.zeros(3))
        soon = hip.value + 1.6 / PITCH_RATE * hip.velocity * [1, 1, 0]
        span = length(soon - self._glide[:3] - self._body.rest[self.joint, 2] * UP)
        lacking = (span - EASY_SPAN * LEGS[0].length(self._body.rest)) / HEEL_LEVER
        return self._trailing(soon) * float(np.clip(lacking, 0, MOST_PITCH))

    def _swinging(self, time: float, swing: Swing, other: "Foot", pitch: float) -> tuple[Floats, float]:
        """The glide's acceleration on a cubic that ends at rest on the print, and the pitch to aim for."""
        left = max(swing.plant - time, 2 * TICK)
        gap = swing.place - self._glide[:4]
        push = (6 * gap - (4 * left + 2 * TICK) * self._speed[:4]) / (left * (left + TICK))
        share = min((time + TICK - swing.lift) / (swing.plant - swing.lift), 1)
        height = max(self.place[2], swing.place[2]) if share < 0.5 else swing.place[2]
        height += CLEARANCE * np.sin(np.pi * min(share + 0.08, 1)) * ease(share, 0, 0.15)
        push[2] = 40**2 * (height - self._glide[2]) - 60 * self._speed[2]

        ahead, aside = direction(other.place[3]), direction(other.place[3] + np.pi / 2) * (1 - 2 * self.side)
        soon = self._glide[:3] + 0.06 * self._speed[:3] - other.place[:3]
        aloft = ease(left, 0.03, 0.12)
        crowding = max(PASSING - soon @ aside, 0) * ease(abs(soon @ ahead), 0.32, 0.15) * aloft
        if swing.across:
            push[:3] += 500 * max(ACROSS - soon @ ahead, 0) * ease(soon @ aside, 0.4, 0.2) * aloft * ahead
        else:
            push[:3] += 500 * crowding * aside
        forward = (swing.place[:3] - other.place[:3]) @ ahead
        landing = HEEL_STRIKE * float(ease(forward, 0.2, 0.45)) + pitch
        return push, float(np.interp(share, (0.2, 0.7), (max(pitch, 0.2), landing)))
