"""The skin's colouring, and eyes, lashes, brows, teeth, beard and glasses. Lengths are metres from between the eyes."""

from dataclasses import replace

import numpy as np

from ....core.numeric import UP, Floats, ease, length, unit
from ...skeleton import JOINT
from ..forms import azimuth, blob, noise, on_front, one_side, sheet, tube
from ..makehuman import base_mesh, mask
from ..piece import Piece, Stuff, join
from ..template import MODES, Template
from .scalp import SKULL, ear_share
from .strands import LOCK, SPARSE, as_ribbons

_PUPIL, _IRIS = np.radians(9), np.radians(24)  # from the line of sight
_CAVITY = np.array([0, 0.06, 0.005])  # from the lips to the middle of the mouth
_CAVITY_RADII = (0.065, 0.063, 0.065)
_OVERBITE = np.array([0, -0.003, -0.0035])  # moves the teeth to where parted lips show them
_FLUSH = (1.0, 0.72, 0.7)
_TUFTS = 700  # in a beard


def skin(template: Template) -> Piece:
    """The whole bare body, with a dark mouth."""
    body = _coloured(template, template.group("body"))
    from_cavity = body.points - template.between_eyes - _mouth(template) - _CAVITY
    lining = ((from_cavity * body.normals).sum(1) < 0) & (length(from_cavity / _CAVITY_RADII) < 1)
    return replace(body, stuff=np.where(lining[body.faces].all(1), Stuff.MOUTH, Stuff.SKIN))


def _coloured(template: Template, body: Piece) -> Piece:
    """Blood in lips, cheeks, nose, ears, fingers and joints, and shade round the eyes."""
    at = one_side(body.points) - template.between_eyes
    eye = template.joint("left_eye_smplhf") * (1, 0, 0)
    joints = sum(blob(one_side(body.points), template.joint(f"left_{name}"), 0.06) for name in ("elbow", "knee"))
    return (
        body.shaded(0.04 * noise(body.points, 0.014))
        .shaded(_masked("lips"), (0.84, 0.5, 0.53) if template.female else (0.84, 0.6, 0.62))
        .shaded(0.7 * blob(at, (0.043, -0.005, -0.033), (0.024, 0.04, 0.02)), _FLUSH)
        .shaded(0.6 * blob(at, (0, -0.04, -0.032), 0.016) + 0.6 * ear_share(template, body.points), _FLUSH)
        .shaded(0.4 * body.held_by("index", "middle", "ring", "pinky", "thumb") + 0.8 * joints, _FLUSH)
        .shaded(_masked("fingernails"), (1.15, 1.2, 1.3))
        .shaded(0.55 * ease(length(at - eye), 0.028, 0.016), (0.62, 0.52, 0.54))
        .shaded(0.7 * blob(at, (0.009, -0.026, -0.041), 0.005), (0.35, 0.15, 0.15))
    )


def _masked(part: str) -> Floats:
    """(V,) over the bare body."""
    corners = base_mesh().quads["body"].ravel()
    return np.bincount(corners, mask(part, base_mesh().uv).ravel()) / np.bincount(corners)


def stubbled(template: Template, head: Piece) -> Piece:
    return head.shaded(ease(_from_beard(template, head.points), 0.006, -0.008), (0.7, 0.76, 0.82))


def features(template: Template, head: Piece) -> Piece:
    teeth = [template.group(f"helper-{row}-teeth", Stuff.IVORY) for row in ("upper", "lower")]
    teeth = [row.at(row.points + _OVERBITE) for row in teeth]
    teeth = [
        row.shaded(-0.5 + 1.4 * ease(row.points[:, 1] - row.points[:, 1].min(), 0, 0.03), (0, 0.03, 0.12))
        for row in teeth
    ]
    tongue = template.group("helper-tongue", Stuff.MOUTH).thinned(0.008).shaded(-2.0)
    sides = [part for side in (1, -1) for part in (_lashes(template, side), _brow(template, head, side))]
    return join([_eyeball(template).paired(), *sides, *teeth, tongue])


def beard(template: Template, head: Piece) -> Piece:
    """Tufts that lie downwards on the skin."""
    rng, face = np.random.default_rng(0), _outside(head)
    face = face.only((_from_beard(template, face.points) < 0.005)[face.faces].all(1))
    a, b, c = face.points[face.faces.T]
    areas = length(np.cross(b - a, c - a))
    corners = face.faces[np.searchsorted(areas.cumsum(), (np.arange(_TUFTS) + 0.5) / _TUFTS * areas.sum())]
    shares = rng.dirichlet(np.ones(3), _TUFTS)
    roots, out = (np.einsum("nk,nki->ni", shares, each[corners]) for each in (face.points, face.normals))
    side = unit(np.cross(np.add(UP, (0, -0.5, 0)) + rng.normal(0, 0.15, roots.shape), out))
    size = ease(_from_beard(template, roots), 0.014, -0.012)[:, None]
    down = np.cross(side, out) * 0.007 * size
    path = np.stack([roots + down + 0.0045 * size * out, roots - down + 0.0008 * out], 1)
    half = 0.006 * (side * size)[:, None]
    tufts = face.carrying(*sheet(np.stack([path - half, path + half], 2)), Stuff.WISPS)
    return as_ribbons(tufts, 2, SPARSE).shaded(np.repeat(rng.uniform(-0.1, 0.3, _TUFTS), 4))


def glasses(template: Template, head: Piece) -> Piece:
    eye = template.joint("left_eye_smplhf")
    angle = np.linspace(0, 2 * np.pi, 21)
    x, z = (np.sign(wave) * abs(wave) ** 0.65 for wave in (np.cos(angle), np.sin(angle)))
    rim = eye + np.stack([0.003 + 0.023 * x, -0.031 + 0.004 * x, -0.003 + 0.016 * z], -1)
    bridge = np.array([rim[9] * (0, 1, 1) + (0, -0.001, 0.002), rim[9]])
    side = template.between_eyes + np.array([(0.064, -0.022, 0.005), (0.072, 0.03, 0.008), (0.076, 0.085, 0.006)])
    wires = [tube(rim, 0.0016, (0, 1, 0), 5), tube(bridge, 0.0016, UP, 5), tube(np.r_[rim[1:2], side], 0.0018, UP, 5)]
    face = _outside(head)
    frame = join([face.carrying(*sheet(wire, closed=True), Stuff.PUPIL, neighbours=60) for wire in wires])
    return frame.fixed_to(JOINT["head"]).paired()


def _outside(head: Piece) -> Piece:
    return head.only(head.stuff != Stuff.MOUTH)


def _mouth(template: Template) -> Floats:
    """Where the lips meet: just in front of where the teeth do."""
    upper = template.group("helper-upper-teeth").points - template.between_eyes
    return np.array([0, upper[:, 1].min() - 0.004, upper[:, 2].min()])


def _from_lips(template: Template, points: Floats) -> Floats:
    """Negative on the lips, and about 1 a lip's breadth away."""
    x, y, z = (one_side(points) - template.between_eyes - _mouth(template)).T
    z = z + 0.002 * (x / 0.024) ** 2 + 0.0015
    bow = 1 - 0.14 * ease(x, 0.006, 0) * (z > 0)
    return (x / 0.0245) ** 2 + abs(z) / (0.0095 * bow) - 1 + 100 * np.maximum(y - 0.015, 0)


def _from_beard(template: Template, points: Floats) -> Floats:
    at = one_side(points) - template.between_eyes
    bearing, mouth = np.degrees(azimuth(at - SKULL)), _mouth(template)[2]
    cheek = mouth + np.interp(
        bearing, [0, 12, 20, 35, 60, 74, 84, 95], [0.02, 0.019, 0.01, 0.012, 0.032, 0.06, 0.06, -0.1]
    )
    throat = mouth + np.interp(at[:, 1], [0.03, 0.075], [-0.062, -0.015])
    return np.maximum.reduce([at[:, 2] - cheek, throat - at[:, 2], 0.006 * (0.1 - _from_lips(template, points))])


def _eyeball(template: Template) -> Piece:
    helper, eye = template.group("helper-l-eye"), JOINT["left_eye_smplhf"]
    spokes = helper.points - template.landmarks.points[eye]
    growth = np.einsum("vmi,vi->m", helper.modes, spokes) / (spokes**2).sum()
    growth[len(MODES) :] = 0  # an eye is turned by its joint alone
    radius = 0.97 * length(spokes).mean()
    polar = np.array([2.2, 1.5, 1.1, 0.75, _IRIS + 0.05, _IRIS, _IRIS - 0.07, _PUPIL + 0.02, _PUPIL, 0])
    ball = tube(np.outer(-radius * np.cos(polar), (0, 1, 0)), radius * np.sin(polar), UP, 16)
    offsets, faces = sheet(ball, closed=True)
    ring = np.repeat(polar, 16)
    stuff = np.select([ring[faces].max(1) <= edge for edge in (_PUPIL, _IRIS)], [Stuff.PUPIL, Stuff.IRIS], Stuff.IVORY)
    piece = helper.carrying(template.landmarks.points[eye] + offsets, faces, Stuff.IVORY).fixed_to(eye)
    piece = replace(piece, modes=template.landmarks.modes[eye] + growth[:, None] * offsets[:, None], stuff=stuff)
    streaks = (ring < _IRIS) * np.random.default_rng(0).uniform(-0.5, 0.3, len(ring))
    return piece.shaded(0.7 * (ring == _IRIS) + streaks).shaded(ease(ring, 0.5, 1.2), (0.8, 0.55, 0.5))


def _lashes(template: Template, side: int) -> Piece:
    """On MakeHuman's strip for the upper lashes."""
    letter, name = ("l", "left") if side > 0 else ("r", "right")
    strip, eye = template.group(f"helper-{letter}-eyelashes-2", Stuff.WISPS), template.joint(f"{name}_eye_smplhf")
    reach = length(strip.points - eye)
    strip = strip.cut(reach - np.quantile(reach, 0.8 if template.female else 0.6))
    reach, across = length(strip.points - eye), strip.points[:, 0]
    u, v = np.interp(across, (across.min(), across.max()), LOCK), np.interp(reach, (reach.min(), reach.max()), (0.8, 0))
    return strip.mapped(u, v).shaded(0.85)


def _brow(template: Template, head: Piece, side: int) -> Piece:
    """Many small tufts, which stand up by the nose and lie flat towards the temple."""
    face, rng = _outside(head), np.random.default_rng(0)
    off_lids = length(one_side(face.points) - template.joint("left_eye_smplhf")) > 0.018
    forehead = face.only((off_lids & (face.points[:, 2] > template.between_eyes[2] + 0.003))[face.faces].all(1))
    along = np.linspace(0, 0.85, 24)
    arch = (0.013, 0.0165, 0.019, 0.016) if template.female else (0.012, 0.0145, 0.0165, 0.014)
    breadth = np.interp(along, [0, 0.15, 0.6, 1], [0.7, 1, 0.85, 0.3]) * (0.0029 if template.female else 0.0042)
    roots = np.c_[0.011 + 0.042 * along, np.interp(along, [0, 0.3, 0.65, 1], arch) + rng.normal(0, 0.3 * breadth)]
    slope = np.radians(np.interp(along, [0, 0.15, 0.55, 0.85], [60, 22, 4, -26]))
    ahead, across = np.c_[np.cos(slope), np.sin(slope)], np.c_[-np.sin(slope), np.cos(slope)] * breadth[:, None]
    path = np.stack([roots + 0.011 * ahead, roots - 0.002 * ahead], 1)
    x, z = np.moveaxis(np.stack([path + side * across[:, None], path - side * across[:, None]], 2), -1, 0)
    points = on_front(forehead, side * x, z + template.between_eyes[2])
    points[..., 1] -= rng.uniform(0.0014, 0.0022, (len(along), 1, 1))
    return as_ribbons(forehead.carrying(*sheet(points[:, :, ::-1]), Stuff.WISPS), 2, SPARSE).shaded(0.4)
