"""The shapes of a hand, and fingers that close on a surface.

Everything is worked out for a left hand in the zero pose, from its wrist: fingers along +X, thumb towards -Y, palm
down. The right hand is its mirror image.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ....body.ik import ARMS
from ....body.limbs import frame
from ....body.relaxed_hands import relaxed_fingers
from ....body.rotations import about, mix
from ....body.skeleton import FINGERS_OF, Body
from ....core.numeric import Floats, frames, length, unit
from ..behaviors.rigid import rigid
from ..behaviors.types import Grip

LEFT, RIGHT = 0, 1
FLESH = 0.009  # metres from a finger's bone to its skin
PALM = 0.017  # and from the knuckles to the palm's
LAST_LINK = 0.9  # of the link before it
FIST = np.radians([80, 95, 60])
TAP, TAP_LIFT = frames(0.23), np.radians(24)
SWIPE, SWIPE_TURN = frames(0.45), np.radians(22)  # of a thumb
THIN = 0.016  # metres; fingers close on the edges of anything thinner, and leave its face free
HANDLE = 0.012  # metres; the radius that a hand wraps where it has no surface to go by

_MIRRORS = (np.ones(3), np.array([-1.0, 1.0, 1.0]))
_THUMB_HINGE = np.array([0.3, 0.1, 1.0])
# Degrees at the three joints of the index, middle, little and ring finger, in the skeleton's order.
_CURLS: dict[Grip, tuple[tuple[float, float, float], ...]] = {
    "point": ((14, 10, 5), (52, 80, 40), (66, 80, 42), (60, 84, 42)),
    "flat": ((4, 8, 4), (5, 9, 5), (7, 10, 6), (6, 10, 5)),
    "wrap": ((42, 68, 36), (48, 72, 38), (54, 66, 36), (52, 72, 38)),
    "pinch": ((8, 11, 5), (7, 11, 5), (14, 24, 12), (10, 16, 8)),
    "type": ((14, 38, 20), (15, 42, 22), (14, 32, 18), (15, 40, 20)),
    "pen": ((32, 44, 20), (44, 52, 24), (64, 72, 36), (58, 68, 34)),
}
# Where the thumb's tip goes, in lengths of the palm, and the way that its pad faces.
_THUMBS: dict[Grip, tuple[tuple[float, float, float], tuple[float, float, float]]] = {
    "point": ((1.0, -0.2, -0.46), (0.3, 1, 0.3)),
    "flat": ((1.0, -0.7, -0.12), (0.3, 1, -0.6)),
    "wrap": ((0.98, -0.3, -0.5), (0.6, 0.7, 0.4)),
    "pinch": ((1.1, -0.2, -0.5), (0.3, 0.5, 1)),
    "type": ((1.05, -0.45, -0.32), (0.3, 1, -0.2)),
    "pen": ((1.08, -0.36, -0.5), (0.5, 1, 0.1)),
}


@dataclass(frozen=True, eq=False)
class HandShape:
    fingers: Floats  # (15, 3, 3)
    opened: Floats  # the same just before closing
    point: Floats  # (3,) what meets the target, from the wrist in the zero pose


def wrist_at(side: int, along: Floats, palm: Floats, point: Floats, target: Floats) -> Floats:
    """(4, 4) the wrist that puts a point of the hand on a target."""
    rotation = frame(along, palm) @ frame(_MIRRORS[side] * [1, 0, 0], np.array([0, 0, -1.0])).T
    return rigid(rotation, target - rotation @ point)


def pointing(side: int, rotations: Floats) -> Floats:
    """The way that the fingers of a hand with these world orientations point."""
    return rotations[..., :3, 0] * _MIRRORS[side][0]


def other_side(vector: Floats) -> Floats:
    """Left for right, in a body's own axes."""
    return vector * _MIRRORS[RIGHT]


def mirror_image(mirror: Floats, wrist: Floats) -> Floats:
    """(4, 4) the other hand's wrist, on the far side of a reflection."""
    return mirror @ wrist @ np.diag([*_MIRRORS[RIGHT], 1])


def other_fingers(fingers: Floats) -> Floats:
    return fingers * np.outer(_MIRRORS[RIGHT], _MIRRORS[RIGHT])


def shape_of(body: Body, side: int, grip: Grip) -> HandShape:
    bones = _bones(body, side)
    if grip == "wrist":
        slack = relaxed_fingers()[:15]
        return _sided(side, slack, slack, np.zeros(3))
    curls, (goal, pad) = np.radians(_CURLS[grip]), _THUMBS[grip]
    palm, tips = bones[1, 0, 0], _curled(bones[:4], curls)[:, -1]
    fingers = _hand(curls, _thumb(bones[4], palm * np.array(goal), np.array(pad, float)))
    opened = mix(fingers, np.eye(3), 0.45) if grip in ("wrap", "pinch", "pen") else fingers
    points = {"point": tips[0], "wrap": np.array([0.92 * palm, 0, -PALM - HANDLE])}
    points["pen"] = palm * np.array([1.2, -0.22, -0.56])
    return _sided(side, fingers, opened, points.get(grip, tips[:2].mean(0) - [0, 0, FLESH]))


def closed_on(body: Body, side: int, grip: Grip, surface: Floats) -> HandShape:
    """Fingers that stop at a surface (P, 3), given from the wrist in the zero pose."""
    bones, surface = _bones(body, side), surface * _MIRRORS[side]
    thin = grip == "wrap" and np.ptp(surface[:, 2]) < THIN
    felt = np.concatenate([surface - (0, 0, depth) for depth in np.arange(0, 2 * THIN, FLESH)]) if thin else surface
    tree, palm = cKDTree(felt), bones[1, 0, 0]
    start = np.radians([[-8, 2, 2]] * 4)
    curls = _close(bones[:4], start, FIST - start if grip == "wrap" else np.radians([[34, 22, 10]] * 4), tree)
    goal, pad = (np.array(part, float) for part in _THUMBS[grip])
    goal *= palm
    if grip == "wrap":  # round the near side, to face the fingers
        slab = surface[(np.abs(surface[:, 1] + 0.2 * palm) < 0.25 * palm) & (surface[:, 0] < 1.4 * palm)]
        goal = np.array([0.62 * palm, -0.28 * palm, max(slab[:, 2].min(initial=-0.04), -0.9 * palm) - FLESH])
        touched = surface[length(surface - goal).argmin()]
        pad = unit(touched - goal) + np.array([0.5, 0.2, 0])
        goal = touched + FLESH * unit(goal - touched)
    else:
        under = surface[length(surface[:, :2] - goal[:2]) < 0.2 * palm]
        goal[2] = under[:, 2].min() - FLESH if len(under) else goal[2]
    fingers = _hand(curls, _thumb(bones[4], goal, pad))
    clear = goal + ([-0.022, -0.008, -0.008] if grip == "wrap" else [-0.02, -0.03, 0.025])
    opened = _hand(start + 0.35 * (curls - start), _thumb(bones[4], clear, pad))
    return _sided(side, fingers, opened, np.zeros(3))


def tapping(fingers: Floats, side: int, seed: int) -> Floats:
    """(N, 15, 3, 3) with one finger after another lifted and brought down. The first and last frames stay."""
    rng, time = np.random.default_rng([seed, side]), np.arange(len(fingers))
    lifts = np.zeros((len(fingers), 4))
    for start in range(2 * side, len(fingers) - TAP, TAP // 2):
        lifts[:, rng.choice(4, p=(0.4, 0.3, 0.1, 0.2))] += np.sin(np.pi * np.clip((time - start) / TAP, 0, 1)) ** 2
    fingers = fingers.copy()
    fingers[:, 0:12:3] = fingers[:, 0:12:3] @ about((0, 2 * side - 1, 0), TAP_LIFT * np.minimum(lifts, 1))
    return fingers


def swiping(fingers: Floats, side: int, seed: int) -> Floats:
    """The same for a thumb that goes over a screen now and then."""
    rng, time = np.random.default_rng([seed, side]), np.arange(len(fingers))
    starts = np.arange(0, len(fingers) - SWIPE, SWIPE)
    starts = starts[rng.random(len(starts)) < 0.45]
    turns = (np.sin(np.pi * np.clip((time - starts[:, None]) / SWIPE, 0, 1)) ** 2).sum(0)
    fingers = fingers.copy()
    fingers[:, 12] = about((0, 0, 2 * side - 1), SWIPE_TURN * turns) @ fingers[:, 12]
    return fingers


def _bones(body: Body, side: int) -> Floats:
    """(5, 4, 3) each finger's three joints and its tip."""
    joints = ((body.rest[FINGERS_OF[side]] - body.rest[ARMS[side].end]) * _MIRRORS[side]).reshape(5, 3, 3)
    return np.concatenate([joints, joints[:, 2:] + LAST_LINK * (joints[:, 2:] - joints[:, 1:2])], 1)


def _curled(bones: Floats, curls: Floats) -> Floats:
    """(..., 4, 3, 3) the end of each link of four fingers, for curls (..., 4, 3)."""
    angles = curls.cumsum(-1)
    links = np.stack([np.cos(angles), 0 * angles, -np.sin(angles)], -1) * length(np.diff(bones, axis=1))[..., None]
    return bones[:, :1] + links.cumsum(-2)


def _close(bones: Floats, start: Floats, travel: Floats, tree: cKDTree) -> Floats:
    """All joints bend until a link touches. Those beyond it then go on."""
    shares, steps = np.zeros((4, 3)), np.linspace(0, 1, 40)[:, None, None]
    for link in range(3):
        trials = np.minimum(shares + steps * (np.arange(3) >= link), 1)
        ends = _curled(bones, start + trials * travel)[:, :, link:]
        touching = (tree.query(ends, distance_upper_bound=2 * FLESH)[0] < FLESH).any(-1)
        touching[-1] = True
        shares = trials[touching.argmax(0), np.arange(4)]
    return start + shares * travel


def _thumb(bones: Floats, goal: Floats, pad: Floats) -> Floats:
    """(3, 3, 3) bent until it is as long as the way to the goal, and then aimed."""
    links = np.diff(bones, axis=0)
    hinge = frame(links[0], _THUMB_HINGE)[:, 1]
    bends = about(hinge, np.linspace(0.08, 1.0, 24))
    spans = links[0] + bends @ links[1] + bends @ bends @ links[2]
    best = np.abs(length(spans) - length(goal - bones[0])).argmin()
    root = frame(goal - bones[0], pad) @ frame(spans[best], np.cross(hinge, spans[best])).T
    return np.stack([root, bends[best], bends[best]])


def _hand(curls: Floats, thumb: Floats) -> Floats:
    return np.concatenate([about((0, 1, 0), curls.ravel()), thumb])


def _sided(side: int, fingers: Floats, opened: Floats, point: Floats) -> HandShape:
    flip = np.outer(_MIRRORS[side], _MIRRORS[side])
    return HandShape(fingers * flip, opened * flip, point * _MIRRORS[side])
