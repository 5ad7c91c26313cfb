"""The posture controller: keep to the planned pose, with the trunk upright, and throw the arms out in alarm."""

import numpy as np

from ...body.rotations import about, from_vector, inverse, to_vector
from ...body.skeleton import JOINT, JOINTS, pair
from ...core.numeric import UP, Floats, length
from ..anatomy import SEGMENTS
from ..dynamics import TICK, Dynamics, Feature
from ..planned_motion import PlannedMotion
from ..solver import Task, Wish, spring

# For each kind of joint: the weight of its wish, its rate in 1/s, and how much of a blow it lets through.
_JOINTS = {
    "hip": (0.002, 8, 0),
    "knee": (0.002, 8, 0),
    "ankle": (0.002, 8, 0),
    "spine": (0.5, 10, 0),
    "neck": (0.1, 11, 0.1),
    "head": (0.1, 11, 0.1),
    "collar": (0.3, 14, 0.1),
    "shoulder": (0.04, 9, 0.5),
    "elbow": (0.03, 10, 0.4),
    "wrist": (0.03, 14, 0.2),
}
PELVIS_WEIGHT, PELVIS_RATE = 0.7, 9.0
CHEST_WEIGHT, CHEST_RATE = 0.4, 7.0
GAZE_WEIGHT = 0.1
RECOIL, RECOIL_RATE = 7.0, 6.0  # rad/s for each m/s; and 1/s at which the trunk rights itself
ALARM_RISE, ALARM_FALL = 0.09, 0.45  # seconds
LURCH, ARMS_OUT, ARMS_AHEAD, ELBOWS = 0.1, 0.6, 0.55, 0.75  # radians, at full alarm

_KINDS = [JOINTS[joint].split("_")[-1].rstrip("123") for joint in SEGMENTS[1:]]
_WEIGHTS, _RATES, _GIVES = np.repeat([_JOINTS[kind] for kind in _KINDS], 3, axis=0).T


class PostureKeeping:
    def __init__(self, script: PlannedMotion) -> None:
        self.script = script
        self.bend = np.zeros(3)  # a rotation vector in the world that other controllers ask of the trunk
        self.nod = 0.0  # radians that the head looks down
        self.guard = 0.0  # 1 draws the arms in to the chest
        self._recoil = np.zeros((2, 3))  # a further bend, and its rate
        self.alarm = np.zeros(2)  # towards where the body is falling, at most 1 long

    def feel(self, escape: Floats) -> None:
        """Take fright at a capture point that has strayed by so many metres."""
        fright = escape * np.clip((length(escape) - 0.02) / 0.14, 0, 1) / max(length(escape), 1e-6)
        seconds = ALARM_RISE if length(fright) > length(self.alarm) else ALARM_FALL
        self.alarm += (fright - self.alarm) * TICK / seconds

    def jolt(self, change: Floats) -> None:
        """Let the trunk give to a blow that changes the whole body's velocity by so much."""
        self._recoil[1] += RECOIL * np.cross(UP, change)

    def wishes(self, state: Dynamics, time: float) -> list[Wish]:
        planned, (velocity, ahead) = self.script.joints(time), self.script.rates(time)
        self._recoil[1] -= TICK * RECOIL_RATE * (RECOIL_RATE * self._recoil[0] + 2 * self._recoil[1])
        self._recoil[0] += TICK * self._recoil[1]
        columns, bend = state.turns[1:].ravel(), self.bend + self._recoil[0]
        change = state.difference(state.configuration, self.script.configuration(time))
        change[state.turns] += self._departure(planned.orientations, bend)
        none = np.zeros(len(columns))
        rows = Feature(none, state.velocity[columns], np.eye(state.size)[columns], none)
        wanted = spring(rows, change[columns], _RATES, velocity[columns], ahead[columns])
        wishes: list[Wish] = [Task(rows, wanted, _WEIGHTS, _GIVES)]
        before = self.script.joints(time - TICK).orientations
        bend = bend + LURCH * np.cross(UP, np.append(self.alarm, 0))
        for name, share, weight, rate in (
            ("pelvis", 0.45, PELVIS_WEIGHT, PELVIS_RATE),
            ("spine3", 1.0, CHEST_WEIGHT, CHEST_RATE),
            ("head", 0.7, GAZE_WEIGHT, PELVIS_RATE),
        ):
            turn, aim = state.turn(JOINT[name]), planned.orientations[JOINT[name]]
            spin = to_vector(aim @ inverse(before[JOINT[name]])) / TICK + share * self._recoil[1]
            aim = aim @ about((1, 0, 0), self.nod) if name == "head" else aim
            wishes.append(Task(turn, spring(turn, from_vector(share * bend) @ aim, rate, spin), weight))
        return wishes

    def _departure(self, orientations: Floats, bend: Floats) -> Floats:
        """(S, 3) from the planned pose, for each joint in its own frame."""
        turns, chest = np.zeros((len(JOINTS), 3)), orientations[JOINT["spine3"]]
        for name in ("spine1", "spine2", "spine3"):
            turns[JOINT[name]] = 0.55 / 3 * bend @ orientations[JOINT[name]]
        turns[[JOINT["neck"], JOINT["head"]], 0] = self.nod / 2
        falling, size = np.append(self.alarm, 0) @ chest, length(self.alarm) * (1 - self.guard)
        for sign, shoulder, elbow in zip((1, -1), pair("shoulder"), pair("elbow"), strict=True):
            out = ARMS_OUT * size * (0.8 - 0.45 * sign * falling[0]) - 0.1 * self.guard
            ahead = ARMS_AHEAD * size * (0.45 + 0.55 * abs(falling[1])) + 0.5 * self.guard
            lift = to_vector(about((-1, 0, 0), ahead) @ about((0, -sign, 0), out))
            turns[shoulder] = (chest @ lift) @ orientations[shoulder]
            turns[elbow, 2] = -sign * (ELBOWS * size + 1.7 * self.guard)
        return turns[list(SEGMENTS)]
