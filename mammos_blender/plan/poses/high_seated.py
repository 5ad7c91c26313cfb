"""A pose on a seat that is too high for the floor: with the feet on a rung, or else hanging."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...body.ik import LEGS
from ...body.kinematics import Pose, forward
from ...body.limbs import Aim, aim
from ...body.rotations import about, rotate
from ...body.skeleton import Body, pair
from ...contact.still_body import carried_by
from ...core.numeric import UP, Bools, Floats, direction, length
from ...scene.furniture.probes import Probe
from ...scene.types import Field, Seat
from .seated import Sitter, smallness
from .standing import AHEAD, LEFT

HIPS_BEHIND = np.linspace(0.29, 0.09, 6)  # metres behind the edge
CALF = 0.12  # metres that a knee is past the edge, at least
BUTTOCKS = 0.13  # metres of seat that are left behind the hip joints
LEAST_THIGH = np.radians(55)  # from the vertical
RUNG_BELOW = (0.3, 0.58)  # metres under the seat
RUNG_AHEAD = np.arange(0.3, -0.2, -0.008)  # metres from the edge at which a rung is felt for
RUNG_WIDTHS = (0.22, 0.16)  # metres between the feet on it
HALF_SHOE = 0.065  # metres; the feet go closer together rather than against the stool's legs
# How a sole lies on a rung: the metres from under the ankle forwards to it, and the radians that the toes point down.
SOLES = ((0.03, 0.2), (0.09, 0.3), (-0.02, 0.3))
# How legs hang: the radians of the thighs below level, and of each shin behind the vertical.
HANGS = ((0.14, (0.3, 0.12)), (0.25, (0.25, 0.1)), (0.08, (-0.02, -0.12)))
STUCK_OUT = ((0.03, (-0.45, -0.6)), (0.0, (-0.9, -1.0)))  # a child's, where the floor or a sofa's front is too near
SHOE_JAMMED = 0.03  # metres in the furniture, from which no other place for the hips frees a shoe
DROOP = 0.35  # radians that a hanging foot points down
SPLAY = 0.13  # radians that each thigh and foot turns out


@dataclass(frozen=True, eq=False)
class Perch:
    pose: Pose
    on_rung: bool


def _foot(side: int, pitch: float) -> Floats:
    return about(UP, (1, -1)[side] * SPLAY) @ about(LEFT, pitch)


def _with_legs(body: Body, poses: Pose, ankles: Floats, pitches: Floats) -> Pose:
    for side, leg in enumerate(LEGS):
        pole = rotate(_foot(side, 0.0), AHEAD) + 0.5 * UP
        poses = aim(body.rest, poses, leg, Aim(ankles[..., side, :], pole, _foot(side, pitches[side])))
    return poses


@dataclass(frozen=True, eq=False)
class _OnRung(Sitter):
    ankles: Floats  # (2, 3)
    pitch: float

    def pose(self, behind: Floats, height: Floats, recline: Floats) -> Pose:
        return _with_legs(self.body, self.trunk(behind, height, recline), self.ankles, np.full(2, self.pitch))

    def footed(self, ankles: Floats) -> Bools:
        return (length(ankles - self.ankles) < 1e-3).all(-1)

    def has_foot_room(self, seat: Seat) -> bool:
        """A first look, from the seat's edge: the shoes are in the same place wherever the hips are."""
        pose = self.pose(HIPS_BEHIND[-1:], np.array([seat.edge[2] - seat.floor + 0.09]), np.zeros(1))
        return bool(self.touch(pose, carried_by(self.body, "ankle", "foot")).depth.max() < SHOE_JAMMED)


@dataclass(frozen=True, eq=False)
class _Hanging(Sitter):
    slope: float
    tucks: Floats  # (2,)

    def pose(self, behind: Floats, height: Floats, recline: Floats) -> Pose:
        poses, (thigh, shin) = self.trunk(behind, height, recline), LEGS[0].lengths(self.body.rest)
        hips = forward(self.body.rest[:3], poses).positions[:, pair("hip")]
        ankles = hips + thigh * np.array([rotate(_foot(side, self.slope), AHEAD) for side in (0, 1)])
        ankles += shin * rotate(about(LEFT, self.tucks), -UP)
        ankles[..., 0] = np.array([1, -1]) * self.width / 2
        return _with_legs(self.body, poses, ankles, DROOP + self.tucks / 2)

    def footed(self, ankles: Floats) -> Bools:
        return np.ones(len(ankles), bool)


def _rung(field: Field, seat: Seat, width: float) -> Floats | None:
    """(2, 3) the foremost level bar under each foot, in the pose's frame. A splayed leg is steep, and so is no rung."""
    lines = Probe(seat.edge[None] - RUNG_BELOW[0] * UP, np.array([seat.heading]))
    starts = lines.points(RUNG_AHEAD, np.add.outer([width / 2, -width / 2], [0, -0.015, 0.015]).ravel())[0]
    drops = np.minimum(field.cast(starts, starts - np.subtract(*RUNG_BELOW[::-1]) * UP), 9).reshape(-1, 2, 3)
    heights = lines.origin[0, 2] - drops[..., 0] - seat.floor
    level = (heights > 0.1) & (np.abs(drops[..., 1:] - drops[..., :1]) < 0.008).any(-1)
    level[:-1] &= np.abs(np.diff(heights, axis=0)) < 0.006
    if not level.any(0).all():
        return None
    first = level.argmax(0)
    top = np.array([heights[row : row + 3, side].max() for side, row in enumerate(first)])
    over = Probe(np.append(seat.edge[:2], seat.floor + top.max() + 0.06)[None], lines.heading)
    across = over.points(RUNG_AHEAD[first] - 0.01, np.array([0, 1, -1]) * (width / 2 + HALF_SHOE))[0]
    if np.ptp(top) > 0.05 or (width > min(RUNG_WIDTHS) and np.isfinite(field.cast(across[:, :1], across[:, 1:])).any()):
        return None
    return np.column_stack([[width / 2, -width / 2], 0.01 - RUNG_AHEAD[first], top])


def _sitters(field: Field, body: Body, seat: Seat, style: Pose, width: float, rungs: bool) -> Iterator[Sitter]:
    """The ways to hold the legs, best first."""
    shared = field, body, style, width, np.append(seat.edge[:2], seat.floor), seat.heading, LEAST_THIGH
    for apart in RUNG_WIDTHS if rungs else ():
        if (rung := _rung(field, seat, apart)) is not None:
            for forwards, pitch in SOLES:
                sole = forwards * AHEAD - body.rest[LEGS[0].end, 2] * UP
                sitter = _OnRung(*shared, rung - [rotate(_foot(side, pitch), sole) for side in (0, 1)], pitch)
                yield from [sitter] if sitter.has_foot_room(seat) else []
            break
    shins = Probe(seat.edge[None] - 0.3 * UP, np.array([seat.heading])).points([0.1], (-0.1, 0, 0.1))
    closed = np.isfinite(field.cast(shins, shins - 0.16 * direction(seat.heading))).all()
    for slope, tucks in (HANGS[::-1] if closed else HANGS) + STUCK_OUT * (smallness(body) < 1):
        yield _Hanging(*shared, slope, np.array(tucks))


def high_pose(field: Field, body: Body, seat: Seat, style: Pose, width: float, rungs: bool = True) -> Perch | None:
    """None if this body cannot sit there. `style` and `width` are from `draw_sitter`, and the arms are left so."""
    deepest = min(seat.depth - BUTTOCKS, LEGS[0].lengths(body.rest)[0] - CALF * (size := smallness(body)))
    behind = size * HIPS_BEHIND[max(deepest / size, HIPS_BEHIND[-1]) >= HIPS_BEHIND]
    for sitter in _sitters(field, body, seat, style, width, rungs):
        if (pose := sitter.fit(behind, seat.edge[2] - seat.floor, seat.backrest and size == 1)) is not None:
            return Perch(pose, isinstance(sitter, _OnRung))
    return None
