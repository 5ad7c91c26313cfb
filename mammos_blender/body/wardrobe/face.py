"""The skin's colouring, and eyes, lashes, brows, teeth, beard and glasses. Lengths are metres from between the eyes."""

from dataclasses import replace

import numpy as np

from ...core.numeric import UP, Floats, ease, length
from ..skeleton import JOINT
from .forms import azimuth, blob, noise, on_front, one_side, sheet, tube
from .hair import SKULL, below_hairline, ear_share
from .piece import Piece, Stuff, join
from .template import Template, without_expression

_PUPIL, _IRIS = np.radians(9), np.radians(24)  # from the line of sight
_CAVITY = np.array([0, 0.06, 0.005])  # from the lips to the middle of the mouth
_CAVITY_RADII = (0.065, 0.063, 0.065)
_OVERBITE = np.array([0, -0.003, -0.0035])  # moves the teeth to where parted lips show them
_FLUSH = (1.0, 0.72, 0.7)


def skin(template: Template) -> Piece:
    """The whole bare body, with lips, a dark mouth, and a scalp of the hair's colour."""
    body = _coloured(template, template.group("body"))
    from_cavity = body.points - template.between_eyes - _mouth(template) - _CAVITY
    lining = ((from_cavity * body.normals).sum(1) < 0) & (length(from_cavity / _CAVITY_RADII) < 1)
    body = replace(body, stuff=np.where(lining[body.faces].all(1), Stuff.MOUTH, Stuff.SKIN))
    body = body.inlaid(_from_lips(template, body.points), Stuff.LIPS)
    return body.inlaid(below_hairline(template, body.points) + 0.002, Stuff.HAIR)


def _coloured(template: Template, body: Piece) -> Piece:
    """Blood in lips, cheeks, nose, ears and fingers; shade round the eyes and at the hairline; a man's stubble."""
    at = one_side(body.points) - template.between_eyes
    eye = template.joint("left_eye_smplhf") * (1, 0, 0)
    lips = ease(_from_lips(template, body.points), 0.25, -0.15)
    body = (
        body.shaded(0.035 * noise(body.points, 0.02))
        .shaded(lips, (0.9, 0.62, 0.66) if template.female else (0.9, 0.76, 0.78))
        .shaded(0.55 * blob(at, (0.045, -0.005, -0.035), (0.024, 0.04, 0.022)), _FLUSH)
        .shaded(0.4 * blob(at, (0, -0.04, -0.032), 0.016) + 0.4 * ear_share(template, body.points), _FLUSH)
        .shaded(0.35 * body.held_by("index", "middle", "ring", "pinky", "thumb"), _FLUSH)
        .shaded(0.6 * ease(length(at - eye), 0.027, 0.016), (0.62, 0.54, 0.54))
        .shaded(0.45 * ease(below_hairline(template, body.points), 0.008, -0.002))
    )
    if template.female:
        return body
    return body.shaded(ease(_from_beard(template, body.points), 0.006, -0.01) * (1 - lips), (0.8, 0.83, 0.87))


def features(template: Template, head: Piece) -> Piece:
    teeth = [template.group(f"helper-{row}-teeth", Stuff.IVORY) for row in ("upper", "lower")]
    teeth = [row.at(row.points + _OVERBITE) for row in teeth]
    teeth = [row.shaded(0.9 * ease(row.points[:, 1] - row.points[:, 1].min(), 0, 0.03)) for row in teeth]
    return join([join([_eyeball(template), _lashes(template), _brow(template, head)]).paired(), *teeth])


def beard(template: Template, head: Piece) -> Piece:
    face = _outside(head)
    face = face.only((_from_beard(template, face.points) < 0.01)[face.faces].any(1)).subdivided().thinned(0.004)
    face = face.cut(_from_beard(template, face.points) + 0.002 * noise(face.points, 0.004))
    depth = ease(_from_beard(template, face.points), 0, -0.012)
    grain = noise(face.points, (0.003, 0.003, 0.008))
    return (
        face.raised(0.0006 + depth * (0.004 + 0.001 * grain))
        .shaded(0.3 * grain - 1.5 * (1 - depth))
        .made_of(Stuff.HAIR)
    )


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
    return without_expression(frame).fixed_to(JOINT["head"]).paired()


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
    radius = 0.97 * length(spokes).mean()
    polar = np.array([2.2, 1.5, 1.1, 0.75, _IRIS + 0.05, _IRIS, _IRIS - 0.07, _PUPIL + 0.02, _PUPIL, 0])
    ball = tube(np.outer(-radius * np.cos(polar), (0, 1, 0)), radius * np.sin(polar), UP, 16)
    offsets, faces = sheet(ball, closed=True)
    ring = np.repeat(polar, 16)
    stuff = np.select([ring[faces].max(1) <= edge for edge in (_PUPIL, _IRIS)], [Stuff.PUPIL, Stuff.IRIS], Stuff.IVORY)
    piece = helper.carrying(template.landmarks.points[eye] + offsets, faces, Stuff.IVORY).fixed_to(eye)
    piece = replace(piece, modes=template.landmarks.modes[eye] + growth[:, None] * offsets[:, None], stuff=stuff)
    return piece.shaded(0.7 * (ring == _IRIS)).shaded(ease(ring, 0.6, 1.3), (0.8, 0.55, 0.5))


def _lashes(template: Template) -> Piece:
    """MakeHuman's strip for the upper lashes, trimmed short because it is drawn solid."""
    strip = template.group("helper-l-eyelashes-2", Stuff.BROWS)
    reach = length(strip.points - template.joint("left_eye_smplhf"))
    return strip.cut(reach - np.quantile(reach, 0.6 if template.female else 0.45)).shaded(0.6)


def _brow(template: Template, head: Piece) -> Piece:
    face = _outside(head)
    at = face.points - template.between_eyes
    forehead = face.only(
        ((at[:, 2] > 0.005) & (length(one_side(face.points) - template.joint("left_eye_smplhf")) > 0.018))[
            face.faces
        ].all(1)
    )
    along = np.linspace(0, 1, 14)
    arch = np.interp(
        along,
        [0, 0.3, 0.65, 1],
        [0.0165, 0.019, 0.0202, 0.0155] if template.female else [0.0155, 0.0175, 0.0182, 0.014],
    )
    half = np.interp(along, [0, 0.1, 0.6, 1], [0.5, 1, 0.85, 0.15]) * (0.0022 if template.female else 0.0036)
    z = template.between_eyes[2] + arch + np.outer([-1, 0, 1], half)
    points = on_front(forehead, np.tile(0.01 + 0.042 * along, (3, 1)), z) - np.array([0.6, 1.4, 0.6])[:, None, None] * (
        0,
        1e-3,
        0,
    )
    brow = forehead.carrying(*sheet(points), Stuff.BROWS)
    return brow.shaded(0.3 * noise(brow.points, 0.002) - np.repeat([0.8, 0, 1.2], len(along)))
