"""The clearance controller: limbs stay out of the body, the body out of the scenery, and steps on open floor."""

import numpy as np

from ...body.kinematics import Joints
from ...body.skeleton import JOINT, SIDES
from ...core.numeric import UP, Floats, direction, length, unit
from ..dynamics import TICK, Dynamics, Feature
from ..simulation import Reactor
from ..solver import Barrier, Contact, Wish

# The body as balls: a joint, the ball's centre in its frame, and its radius, in metres.
_TRUNK = [("head", (0, -0.01, 0.07), 0.11), ("spine3", (0, 0, 0.05), 0.15), ("spine1", (0, 0, 0), 0.16)]
_LIMB = {"hip": 0.11, "knee": 0.07, "shoulder": 0.07, "elbow": 0.05, "wrist": 0.05}
_BALLS = _TRUNK + [(f"{side}_{part}", (0, 0, 0), radius) for part, radius in _LIMB.items() for side in SIDES]
BALL_JOINTS = [JOINT[name] for name, _, _ in _BALLS]
BALL_CENTRES, BALL_RADII = (np.array([ball[column] for ball in _BALLS], float) for column in (1, 2))
_BALL = {name: number for number, (name, _, _) in enumerate(_BALLS)}
_APART = np.array(
    [(_BALL["left_knee"], _BALL["right_knee"])]
    + [(_BALL[f"{side}_wrist"], _BALL[part]) for side in SIDES for part in ("spine3", "spine1", f"{side}_hip")]
    + [(_BALL[f"{side}_elbow"], _BALL[part]) for side in SIDES for part in ("spine3", "spine1")]
).T
_BUMPING = [_BALL[name] for name in _BALL if not name.endswith(("head", "wrist", "knee"))]  # may bear on the scenery

SIGHT = 0.25  # metres from a ball's centre within which scenery is felt
TOUCHING = 0.025  # metres
BRAKING = 0.1  # seconds
OWN_COST = 3.0  # of the barriers against bodies, which yield a little
BYSTANDER = 0.2  # metres round a chest or hips
FENCE_RANGE, FOOT_ROOM, LEVEL = 1.2, 0.2, 0.05  # metres
FENCE_TICKS = 12
_AROUND = direction(np.linspace(0, 2 * np.pi, 12, endpoint=False))


def ball_places(joints: Joints) -> Floats:
    """(B, 3) in one pose."""
    return joints.positions[BALL_JOINTS] + (joints.orientations[BALL_JOINTS] @ BALL_CENTRES[..., None])[..., 0]


def apart(feature: Feature, normal: Floats, gap: float) -> Feature:
    along = feature.along(normal[None])
    return Feature(np.array([gap]), along.velocity, along.jacobian, along.drift)


class Clearance:
    """Nothing has to keep further off than it did in the planned pose."""

    def __init__(self, reactor: Reactor) -> None:
        self._reactor, self._field = reactor, reactor.setting.scenery
        places = ball_places(reactor.script.joints(reactor.script.start))
        self._radii = np.minimum(BALL_RADII, self._field.nearest(places, SIGHT)[0] - 0.005)
        self._spans = np.minimum(BALL_RADII[_APART].sum(0), length(np.subtract(*places[_APART])) - 0.01)

    def busy(self, time: float) -> bool:
        return False

    def wishes(self, state: Dynamics, time: float) -> list[Wish]:
        if round((time - self._reactor.script.start) / TICK) % FENCE_TICKS == 0:
            self._reactor.balance.intent.fences = self._fences(state)
        places = np.array(
            [state.position(j) + state.orientation(j) @ c for j, c in zip(BALL_JOINTS, BALL_CENTRES, strict=True)]
        )

        def ball(number: int) -> Feature:
            return state.point(BALL_JOINTS[number], BALL_CENTRES[number])

        wishes: list[Wish] = []
        distances, surface = self._field.nearest(places, SIGHT)
        for number in np.flatnonzero(np.isfinite(distances)):
            normal, gap = unit(places[number] - surface[number]), distances[number] - self._radii[number]
            wishes.append(Barrier(apart(ball(number), normal, gap), BRAKING))
            if gap < TOUCHING and number in _BUMPING:
                wishes.append(Contact(ball(number), normal, self._reactor.setting.friction / 2))
        between = places[:, None] - self._reactor.setting.bystanders
        for number, other in np.argwhere(length(between) < BYSTANDER + SIGHT):
            gap = length(between[number, other]) - BYSTANDER - BALL_RADII[number]
            wishes.append(Barrier(apart(ball(number), unit(between[number, other]), gap), BRAKING, OWN_COST))
        offsets = np.subtract(*places[_APART])
        for (one, other), offset, span in zip(_APART.T, offsets, self._spans, strict=True):
            if (gap := length(offset) - span) < 0.08:
                wishes.append(Barrier(apart(ball(one).minus(ball(other)), unit(offset), gap), BRAKING, OWN_COST))
        return wishes

    def _fences(self, state: Dynamics) -> Floats:
        """Short of whatever stands on the floor, and of where the floor ends."""
        ground = np.append(state.position(0)[:2], min(foot.place[2] for foot in self._reactor.balance.feet))
        starts = ground + np.array([0.1, 0.35, 0.7])[:, None, None] * UP
        free = self._field.cast(starts, starts + FENCE_RANGE * _AROUND).min(0)
        ranges = np.linspace(0.3, FENCE_RANGE, 4)[:, None]
        spots = ground + ranges[..., None] * _AROUND
        missing = np.isinf(self._field.cast(spots + LEVEL * UP, spots - LEVEL * UP))
        free = np.minimum(free, np.where(missing, ranges - 0.15, np.inf).min(0))
        fences = np.column_stack([_AROUND[:, :2], _AROUND @ ground + free - FOOT_ROOM])[np.isfinite(free)]
        people = self._reactor.setting.bystanders[:, :2]
        ways = unit(people - ground[:2])
        return np.concatenate([fences, np.column_stack([ways, (ways * people).sum(-1) - 2 * BYSTANDER])])
