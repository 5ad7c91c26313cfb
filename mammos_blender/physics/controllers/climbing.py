"""The climb controller: three limbs hold while the fourth moves, and the body hangs where all four can reach."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...body.ik import ARMS, LEGS
from ...body.kinematics import Pose
from ...body.limbs import frame, palm_on
from ...body.rotations import about, facing, mix
from ...body.skeleton import FINGER_JOINTS, JOINT, pair
from ...core.numeric import FPS, UP, Floats, bearing, ease, frames, least_jerk, length
from ..dynamics import GRAVITY, SUBSTEPS, TICK, Dynamics
from ..holds import OFF, Stance, Wall
from ..planned_motion import PlannedMotion, Setting
from ..simulation import posed
from ..solver import Barrier, Contact, Task, Wish, joint_limits, solve, spring
from .keeping_clear import BALL_CENTRES, BALL_JOINTS, BALL_RADII, apart
from .posture import PostureKeeping

LIMBS = pair("ankle") + pair("wrist")
MOVE, FLIGHT = frames(0.66), 0.72  # frames for a move, and the share of it that the limb is in the air
CALMING = frames(0.8)  # at the top, before the pause
STAND_OFF, HANG_OFF = 0.46, 0.4  # metres from the holds to the spot, and to the pelvis on the way up
ARC = 0.17, 0.1  # metres that a foot and a hand swing out from the holds
KNUCKLES = np.array([0.085, 0.0, -0.018])  # metres from the left wrist to where the hand lies on a hold
TOE_SHARE = 0.62  # of the way to the shoe's tip at which it stands on one
GRIP = 0.55  # body weights that a fit hand holds
CURL = np.radians([38, 55, 30])
HELD_WEIGHT, MOVING_WEIGHT, TURN_WEIGHT, PELVIS_WEIGHT = 2000.0, 60.0, 1.0, 4.0
LOST = 0.04  # metres between a limb and its hold


@dataclass(frozen=True, eq=False)
class Ascent:
    motion: Pose
    slipped: bool  # in its last frame


def ascent_frames(route: list[Stance]) -> int:
    return MOVE * (len(route) - 1) + CALMING


class Climbing:
    def __init__(self, script: PlannedMotion, state: Dynamics, wall: Wall, route: list[Stance]) -> None:
        self._script, self._wall, self._route, self._body = script, wall, route, state.body
        self._moves = [next(limb for limb in range(4) if a[limb] != b[limb]) for a, b in pairwise(route)]
        sole = np.array([0, -TOE_SHARE * self._body.toe, -self._body.rest[LIMBS[0], 2]])
        self._offsets = [sole, sole, KNUCKLES, KNUCKLES * [-1, 1, 1]]
        self._free = [
            (state.point(j, o).value, state.orientation(j)) for j, o in zip(LIMBS, self._offsets, strict=True)
        ]
        self._start = state.position(0)
        self._square = facing(bearing(-wall.normal))
        self._hangs = [self._hang(stance) for stance in route]
        self.miss = 0.0  # metres, of the worst limb that should be on its hold

    def _hold(self, limb: int, hold: int) -> tuple[Floats, Floats]:
        if hold == OFF:
            return self._free[limb]
        if limb < 2:
            return self._wall.place(limb, hold), about((0, 0, 1), (0.15, -0.15)[limb]) @ self._square
        fingers, back, _ = frame(UP - 0.9 * self._wall.normal, self._wall.normal).T
        return self._wall.place(limb, hold), palm_on(limb % 2, fingers, back)

    def _hang(self, stance: Stance) -> Floats:
        """Where the pelvis is: as high as the lower leg allows, over the middle of the limbs."""
        if stance[:2] == (OFF, OFF):
            return self._start - 0.03 * self._wall.normal * (stance[2] != OFF) - 0.015 * UP * (stance[2] != OFF)
        places = np.array([self._hold(limb, hold)[0] for limb, hold in enumerate(stance)])
        middle, normal = places.mean(0), self._wall.normal
        out = np.mean([place @ normal for place, hold in zip(places, stance, strict=True) if hold != OFF]) + HANG_OFF
        pelvis = middle + (out - middle @ normal) * normal
        rest, span = self._body.rest, 0.95 * LEGS[0].length(self._body.rest)
        ankles = places[:2] + TOE_SHARE * self._body.toe * normal + rest[LIMBS[0], 2] * UP
        level = length((pelvis + np.outer([1, -1], rest[JOINT["left_hip"], 0] * self._wall.left) - ankles)[:, :2])
        hips = (ankles[:, 2] + np.sqrt(np.maximum(span**2 - level**2, 0.1))).min()
        pelvis[2] = hips + rest[0, 2] - rest[JOINT["left_hip"], 2]
        return pelvis

    def _phase(self, time: float) -> tuple[int, float]:
        """The move under way, and how far it has got."""
        moves = (time - self._script.start) * FPS / MOVE
        number = min(max(int(moves), 0), len(self._moves) - 1)
        return number, moves - number

    def _target(self, limb: int, time: float) -> tuple[Floats, Floats, float]:
        """The place and the orientation of a limb's end, and how far it is through a flight."""
        number, share = self._phase(time)
        (start, turn), (end, turned) = (self._hold(limb, stance[limb]) for stance in self._route[number : number + 2])
        if limb != self._moves[number]:
            return start, turn, 0.0
        flown = float(np.clip((share - 0.08) / FLIGHT, 0, 1))
        arc = np.sin(np.pi * flown) ** 2 * (self._route[number][limb] != OFF or limb > 1) * ARC[limb // 2]
        over = np.sin(np.pi * flown**1.6) ** 2 * 0.05
        place = start + least_jerk(flown) * (end - start) + arc * self._wall.normal + over * UP
        return place, mix(turn, turned, least_jerk(flown)), flown

    def _pelvis(self, time: float) -> Floats:
        """It rises once the foot that it needs is on its hold, and while the next limb moves."""
        moves = (time - self._script.start) * FPS / MOVE
        shares = least_jerk(np.clip(moves - np.arange(len(self._moves)) - 0.45, 0, 1))
        sway = 0.008 * np.sin(1.7 * (time - self._script.start)) * (self._wall.normal + 0.6 * self._wall.left)
        return self._hangs[0] + shares @ np.diff(self._hangs, axis=0) + sway * min(max(moves, 0), 1)

    def grips(self, time: float) -> Floats:
        """(2,) how far each hand is closed."""
        stance = self._route[self._phase(time)[0]]
        flown = np.array([self._target(limb, time)[2] for limb in (2, 3)])
        return ease(flown, 0.25, 0) * (np.array(stance[2:]) != OFF) + ease(flown, 0.75, 1)

    def wishes(self, state: Dynamics, time: float) -> list[Wish]:
        pelvis = state.point(0, np.zeros(3))
        before, now, after = (self._pelvis(time + shift) for shift in (-TICK, 0, TICK))
        wanted = spring(pelvis, now, 9, (now - before) / TICK, (after - 2 * now + before) / TICK**2)
        wishes: list[Wish] = [Task(pelvis, wanted, PELVIS_WEIGHT)]
        self.miss = 0.0
        for limb in range(4):
            wishes += self._limb(state, limb, time)
        plane = (self._wall.tops @ self._wall.normal).max()
        for joint, centre, radius in zip(BALL_JOINTS, BALL_CENTRES, BALL_RADII, strict=True):
            ball = state.point(joint, centre)
            if joint not in LIMBS and (gap := ball.value @ self._wall.normal - plane - radius - 0.02) < 0.12:
                wishes.append(Barrier(apart(ball, self._wall.normal, gap), 0.15, 30.0))
        for side, arm in enumerate(ARMS):  # elbows hang
            elbow = state.point(arm.middle, np.zeros(3)).along(self._wall.left[None] * (1 - 2 * side))
            inwards = state.position(arm.root) @ self._wall.left * (1 - 2 * side) + 0.09
            wishes.append(Task(elbow, spring(elbow, inwards, 8), 0.5))
        return wishes

    def _limb(self, state: Dynamics, limb: int, time: float) -> list[Wish]:
        now, aim, flown = self._target(limb, time)
        before, after = (self._target(limb, time + shift)[0] for shift in (-TICK, TICK))
        hold = self._route[self._phase(time)[0] + (flown == 1)][limb]
        if hold == OFF and limb > 1 and not flown:
            return []
        point, turn = state.point(LIMBS[limb], self._offsets[limb]), state.turn(LIMBS[limb])
        wanted = spring(point, now, 25, (now - before) / TICK, (after - 2 * now + before) / TICK**2)
        held = flown in (0, 1)
        on_floor = hold == OFF and held
        wishes: list[Wish] = [
            Task(point, wanted, HELD_WEIGHT if held else MOVING_WEIGHT),
            Task(turn, spring(turn, aim, 16), TURN_WEIGHT * (40 if on_floor else 1 if limb < 2 else 0.15)),
        ]
        if not held:
            return wishes
        self.miss, friction = max(self.miss, float(length(point.value - now))), self._script.setting.friction
        if limb > 1:
            return [*wishes, Contact(point, UP, friction, GRIP * state.strength * state.anatomy.mass * GRAVITY)]
        along = (0, self._body.heel + TOE_SHARE * self._body.toe) if on_floor else (0,)
        sole = [self._offsets[limb] + (x, y, 0) for x in (-0.03, 0.03) for y in along]
        return [*wishes, *(Contact(state.point(LIMBS[limb], corner), UP, friction) for corner in sole)]


def ascend(setting: Setting, wall: Wall, route: list[Stance], first: int, pause: int) -> Ascent:
    """From standing at the foot of the wall to `pause` frames after the top is reached."""
    count, state = ascent_frames(route) + pause, Dynamics(setting.body, setting.strength)
    still = setting.motion[first].repeated(first + 1)
    script = PlannedMotion(replace(setting, motion=still), state, first, 1)
    state.set_state(script.configuration(script.start), np.zeros(state.size))
    climb, posture, rows = Climbing(script, state, wall, route), PostureKeeping(script), []
    for tick in range(SUBSTEPS * count):
        time = script.start + tick * TICK
        if tick % SUBSTEPS == 0:
            rows.append((state.configuration, climb.grips(time)))
        on_the_way = ease(tick, 0, SUBSTEPS * MOVE) * ease(tick / SUBSTEPS, count - pause, count - pause - 2 * MOVE)
        posture.nod = -0.35 * float(on_the_way)
        limits = joint_limits(state, script.configuration(time))
        solution = solve(state, [*climb.wishes(state, time), *posture.wishes(state, time), limits])
        if solution is None or climb.miss > LOST:
            break
        state.advance(solution.acceleration)
    configurations, grips = map(np.array, zip(*rows, strict=True))
    motion = posed(state, setting.motion, first, configurations, np.zeros((len(rows), 2)))
    fingers = motion.rotations[:, FINGER_JOINTS].reshape(len(rows), 2, 5, 3, 3, 3)
    closed = about((0, 1, 0), np.outer([1, -1], CURL)[:, None])
    fingers[:, :, :4] = mix(fingers[:, :, :4], closed, grips[:, :, None, None])
    motion.rotations[:, FINGER_JOINTS] = fingers.reshape(len(rows), -1, 3, 3)
    return Ascent(motion, len(rows) < count)
