"""The dodge controller: lean, duck or step out of a moving object's way, and come back once it has passed."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ...body.kinematics import Pose, forward, skin_points
from ...body.rotations import from_vector
from ...body.skeleton import JOINTS, PARENTS, Body
from ...cast.events import Hazard, HazardPath
from ...core.numeric import FPS, UP, Bools, Floats, bearing, direction, ease, length, runs, unit
from ..dynamics import Dynamics
from ..simulation import Reactor
from ..solver import Barrier, Wish
from .keeping_clear import BALL_CENTRES, BALL_JOINTS, BALL_RADII, apart, ball_places

GRAZE = 0.04  # metres within which it is dodged, though it would miss
BERTH = 0.06  # metres that the dodge aims to leave
LINGER, RELAXING = 0.2, 0.6  # seconds after it has passed
LONGEST_PASS = 3 * FPS  # frames
FINE = 4  # samples of its path in a frame
STEP_PROGRESS = (0, 0.4, 0.9), (0, 0.26, 0.34)  # metres of a side step, and of the hips by when the hazard comes
TWIST = 1.1  # radians
URGENCY = 60.0  # the barriers' cost
_PARTS = {"head": "neck", "arms": "shoulder", "legs": "hip"}  # by the joint that carries each; the rest is the trunk


def _part(joint: int) -> str:
    carried = [part for part, name in _PARTS.items() if JOINTS[joint].endswith(name)]
    return carried[0] if carried else _part(PARENTS[joint]) if joint else "trunk"


PART_OF = np.array([_part(joint) for joint in range(len(JOINTS))])


@dataclass(frozen=True, eq=False)
class Threat:
    """One pass of a hazard through where somebody would be."""

    hazard: Hazard
    flight: HazardPath
    first: int  # frames
    last: int


@dataclass(frozen=True, eq=False)
class Evasion:
    way: Floats  # (3,) level
    step: float  # metres
    lean: float  # radians of the trunk; against the way, it swings the hips clear
    crouch: float  # metres
    bow: Floats  # (3,) a rotation vector of the trunk, for ducking and turning

    @property
    def bend(self) -> Floats:
        return self.lean * np.cross(UP, self.way) + self.bow

    @property
    def effort(self) -> float:
        return 2.2 * self.step + abs(self.lean) + 2.5 * self.crouch + 0.1 * abs(self.bow[2])

    def moving(self, points: Floats, pelvis: Floats, ground: float) -> Floats:
        """Roughly where it takes points of the body."""
        above = ease(points[:, 2] - pelvis[2], -0.1, 0.35)[:, None]
        turned = (from_vector(above * self.bend) @ (points - pelvis)[..., None])[..., 0] + pelvis
        hips = np.clip((points[:, 2:] - ground) / (pelvis[2] - ground), 0, 1)
        counterweight = 0.17 * np.cross(self.bend, UP)
        return turned + hips * (np.interp(self.step, *STEP_PROGRESS) * self.way - self.crouch * UP - counterweight)


def _path(flight: HazardPath, first: int, last: int) -> Floats:
    """(N, K, 3) FINE samples to a frame. It rests where its track ends."""
    places = np.clip(np.arange(FINE * first, FINE * last + 1) / FINE, 0, len(flight.centres) - 1)
    rows = places.astype(int)
    earlier, later = flight.centres[rows], flight.centres.take(rows + 1, 0, mode="clip")
    return earlier + (places - rows)[:, None, None] * (later - earlier)


def _protected(body: Body, hazard: Hazard) -> Bools:
    return np.isin(PART_OF[body.skin.joints[:, 0]], hazard.protect)


def gaps(body: Body, motion: Pose, hazard: Hazard, flight: HazardPath) -> Floats:
    """(T,) metres between the hazard and the protected skin, at its nearest within half a frame of each."""
    found, chosen = np.full(len(motion), np.inf), _protected(body, hazard)
    path = _path(flight, -1, len(motion))
    around = FINE * (np.arange(len(motion))[:, None] + 1) + np.arange(-FINE // 2, FINE // 2 + 1)
    near = (length(path[around] - motion.pelvis[:, None, None]) - flight.radii).min((1, 2)) < 1.3
    for frame in np.flatnonzero(near):
        skin = skin_points(body.skin, forward(body.rest, motion[frame]))[chosen]
        found[frame] = (length(path[around[frame], :, None] - skin) - flight.radii[:, None]).min()
    return found


def threats(body: Body, motion: Pose, hazard: Hazard, flight: HazardPath) -> list[Threat]:
    """Something that stays where the person is cannot be waited out."""
    passes = runs(gaps(body, motion, hazard, flight) < GRAZE)
    return [Threat(hazard, flight, first, end - 1) for first, end in passes if end - first < LONGEST_PASS]


def evasions(body: Body, motion: Pose, threat: Threat, seated: bool) -> list[Evasion]:
    """Those that should do, the least effort first; then the others, the most promising first."""
    hazard, frame = threat.hazard, (threat.first + threat.last) // 2
    joints = forward(body.rest, motion[frame])
    whole = skin_points(body.skin, joints)
    skin, pelvis = whole[_protected(body, hazard) & (PART_OF[body.skin.joints[:, 0]] != "arms")], joints.positions[0]
    skin = skin if len(skin) else whole
    path = _path(threat.flight, threat.first - 3, threat.last + 3)
    walked = motion.pelvis[min(threat.last + 3, len(motion) - 1)] - motion.pelvis[max(threat.first - 3, 0)]
    path = path - np.linspace(-1, 1, len(path))[:, None, None] * walked / 2
    course = (path[-1] - path[0]).mean(0)
    turns = (0.5, -0.5) if length(course[:2]) > 0.6 * abs(course[2]) else (0.5, -0.5, 0, 1)
    ways = direction(bearing(course) + np.pi * np.array(turns))
    bow = np.cross(UP, unit(-joints.orientations[0, :, 1] * [1, 1, 0]))
    steps, crouches = ((0,), (0,)) if seated else ((0, 0.4, 0.8), (0, 0.15, 0.3))
    duckings = (0, 0.8) if seated else (0,)
    options = [
        Evasion(way, step, lean, crouch, (2.2 * crouch + ducking) * bow)
        for way, step, lean, crouch, ducking in product(ways, steps, (0, -0.3, 0.3, 0.55), crouches, duckings)
        if not (step and crouch > 0.2)
    ]
    # Turning side on makes a narrower target.
    options += [replace(each, bow=each.bow + turn * UP) for each in options if each.step for turn in (-TWIST, TWIST)]

    def rank(option: Evasion) -> float:
        moved = option.moving(skin, pelvis, whole[:, 2].min())
        gap = (length(path[::2, :, None] - moved) - threat.flight.radii[:, None]).min()
        depth = (moved - path.mean((0, 1))) @ option.way if gap < 0 else np.array([0.0])
        return option.effort + 40 * max(BERTH - gap, 0) + 10 * max(-depth.min(), 0)

    # A kind of evasion that fails is followed by another kind, before its own variants.
    ranked, kinds = sorted(options, key=rank), Counter[tuple]()

    def repeats(option: Evasion) -> int:
        kinds.update([kind := (tuple(option.way) if option.step else (), option.step)])
        return kinds[kind]

    return sorted(ranked, key=repeats)


class Dodge:
    def __init__(self, reactor: Reactor, threat: Threat, evasion: Evasion) -> None:
        self._reactor, self._evasion = reactor, evasion
        self._seen = max(threat.first / FPS - threat.hazard.warning, reactor.script.start)
        self._due, self._gone = threat.first / FPS, (threat.last + 2) / FPS
        joints = reactor.script.joints((self._due + self._gone) / 2)
        ground = min(foot.place[2] for foot in reactor.balance.feet)
        safe = evasion.moving(ball_places(joints), joints.positions[0], ground)
        path = _path(threat.flight, threat.first - 3, threat.last + 3)
        clear = length(safe[:, None, None] - path) - threat.flight.radii
        when, which = np.unravel_index(clear.reshape(len(safe), -1).argmin(1), clear.shape[1:])
        # For each ball of the body: the nearest point of the path, the side to be on, and how far.
        self._points, self._berths = path[when, which], threat.flight.radii[which] + BALL_RADII + BERTH
        self._normals = unit(unit(safe - self._points) + 0.5 * unit((safe - ball_places(joints)).mean(0)))
        self._balls = np.flatnonzero(np.isin(PART_OF[BALL_JOINTS], threat.hazard.protect) & (clear.min((1, 2)) < 0.45))

    def busy(self, time: float) -> bool:
        return time < self._gone + LINGER + RELAXING

    def wishes(self, state: Dynamics, time: float) -> list[Wish]:
        if time < self._seen or not self.busy(time - 0.1):
            return []
        evasion, intent, posture = self._evasion, self._reactor.balance.intent, self._reactor.posture
        begun = ease(time, self._seen, self._seen + 0.45 * (self._due - self._seen) + 1e-3)
        share = float(begun * ease(time, self._gone + LINGER + RELAXING, self._gone + LINGER))
        posture.bend, posture.guard, intent.crouch = share * evasion.bend, share, share * evasion.crouch
        intent.shift = evasion.way[:2] * (evasion.step if self.busy(time + RELAXING / 2) else 0.0)
        intent.hurried = bool(evasion.step) and time < self._gone
        if time > self._gone:
            return []
        wishes: list[Wish] = []
        for ball in self._balls:
            point = state.point(BALL_JOINTS[ball], BALL_CENTRES[ball])
            gap = (point.value - self._points[ball]) @ self._normals[ball] - self._berths[ball]
            cost = URGENCY * float(ease(self._due - time, 0.5, 0.2)) + 1e-3
            wishes.append(Barrier(apart(point, self._normals[ball], gap), max(self._due - time, 0.15), cost))
        return wishes
