"""The solver's Body for a character that somebody else modelled."""

from dataclasses import replace

import numpy as np

from ...core.numeric import UP, Floats, Ints, length
from ..ik import ARMS, LEGS
from ..kinematics import Joints
from ..rigs.binding import bind_each_side
from ..rigs.humanoid import size_of
from ..skeleton import JOINT, JOINTS, SIDES, Body, pair
from .casting import Likeness
from .clothed import Figure, bound_skin, make_figure, spread_out

CANDIDATES = 8000  # points on the surface that the skin points are chosen from
SHINS = np.array([[name in (f"{side}_knee", f"{side}_ankle", f"{side}_foot") for side in SIDES] for name in JOINTS])
# Metres, for the usual adult:
_FOOT = 0.13  # from the ankle to the ball
_TREAD = 0.012  # above the lowest point
_HEEL, _TOE = (0.03, 0.12), (0.02, 0.14)  # the least and the most, behind the ankle and ahead of the ball
_NEEDED = [JOINT["head"], *pair("hip"), *pair("knee"), *pair("ankle")]  # each must carry skin, or the mesh is no body


def feet_among(joints: Floats, vertices: Floats, on_shins: Floats) -> list[Ints]:
    """For each side, the vertices below its ankle. `on_shins` (V, 2) are their weights times SHINS."""
    return [np.flatnonzero((vertices[:, 2] < joints[pair("ankle"), 2].mean()) & (held > 0.5)) for held in on_shins.T]


def scatter(joints: Floats, vertices: Floats, triangles: Ints, feet: list[Ints]) -> tuple[Ints, Floats]:
    """Evenly spread points, each as three vertices and their shares, starting with the outline of both soles.

    They lie on the faces, since a game character has few vertices where it is flat.
    """
    first = []
    for foot in feet:
        for part in (foot, foot[vertices[foot, 2] < _TREAD * size_of(joints)]):
            first += [
                part[pick(vertices[part, axis])] for axis in (0, 1) for pick in (np.argmin, np.argmax) if len(part)
            ]
    outline = np.unique(np.array(first, int))
    a, b, c = vertices[triangles].swapaxes(0, 1)
    areas = np.cumsum(length(np.cross(b - a, c - a)))
    chosen = np.searchsorted(areas, (np.arange(CANDIDATES) + 0.5) / CANDIDATES * areas[-1])
    corners = np.concatenate([outline[:, None].repeat(3, 1), triangles[chosen]])
    shares = np.random.default_rng(0).dirichlet(np.ones(3), len(corners))
    picks = spread_out(np.einsum("nk,nkd->nd", shares, vertices[corners]), len(outline))
    return corners[picks], shares[picks]


def own_figure(likeness: Likeness, femininity: float) -> Figure:
    """It has no mesh, since the artist's is in the scene already."""
    rest, bind = bind_each_side(likeness.joints)
    whole = np.isin(_NEEDED, likeness.weights.argmax(1)).all()
    body = _measured(rest, bind, likeness) if whole else _stand_in(rest)
    return Figure(replace(body, femininity=femininity), bind, None, np.zeros((0, 3)))


def _measured(rest: Floats, bind: Joints, likeness: Likeness) -> Body:
    joints = np.argsort(-likeness.weights, axis=1, kind="stable")[:, :4]
    weights = np.take_along_axis(likeness.weights, joints, 1)
    skin = bound_skin(likeness.points, joints, weights / weights.sum(1, keepdims=True), bind)
    ankle = JOINT["left_ankle"]
    size = max(size_of(rest), float(length(rest[JOINT["left_foot"]] - rest[ankle])) / _FOOT)  # a cartoon has big feet
    shoe = likeness.points[feet_among(likeness.joints, likeness.points, likeness.weights @ SHINS)[0]]
    behind = (shoe - bind.positions[ankle]) @ bind.orientations[ankle, :, 1]
    heel = np.clip(behind[shoe @ UP < _TREAD * size].max(initial=0), *np.multiply(_HEEL, size))
    ball = -rest[JOINT["left_foot"], 1]
    toe = ball + np.clip(-behind.min(initial=0) - ball, *np.multiply(_TOE, size))
    return Body(rest, skin, float(heel), float(toe), 0.5)


def _stand_in(rest: Floats) -> Body:
    """A made person's flesh, stretched over these bones."""
    usual = make_figure(np.random.default_rng(0)).body
    size = size_of(rest) / size_of(usual.rest)
    scales = np.full((len(JOINTS), 3), size)
    for limbs, axis in ((LEGS, 2), (ARMS, 0)):
        for limb in limbs:
            scales[[limb.root, limb.middle], axis] = np.divide(limb.lengths(rest), limb.lengths(usual.rest))
    feet, ball = pair("ankle") + pair("foot"), JOINT["left_foot"]
    scales[feet, 2] = np.maximum(rest[feet, 2], 0) / usual.rest[feet, 2]
    skin = replace(usual.skin, offsets=usual.skin.offsets * scales[usual.skin.joints])
    return Body(rest, skin, size * usual.heel, float(size * (usual.toe + usual.rest[ball, 1]) - rest[ball, 1]), 0.5)
