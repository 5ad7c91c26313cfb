"""Quaternions (w, x, y, z) and rigid placings as tuples, which compiled loops keep in registers."""

import math

from ..core.compiled import inline
from ..core.numeric import Floats
from ..core.tuple_math import Vector

Quaternion = tuple[float, float, float, float]
Placing = tuple[Quaternion, Vector]  # a turn, then a shift; as a row of an array, those seven numbers


@inline
def turned(a: Quaternion, b: Quaternion) -> Quaternion:
    return (
        a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
        a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2],
        a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1],
        a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0],
    )


@inline
def normalised(q: Quaternion) -> Quaternion:
    scale = 1 / math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
    return q[0] * scale, q[1] * scale, q[2] * scale, q[3] * scale


@inline
def placed(placing: Placing, point: Vector) -> Vector:
    (w, x, y, z), shift = placing
    a, b, c = y * point[2] - z * point[1], z * point[0] - x * point[2], x * point[1] - y * point[0]
    return (
        shift[0] + point[0] + 2 * (w * a + y * c - z * b),
        shift[1] + point[1] + 2 * (w * b + z * a - x * c),
        shift[2] + point[2] + 2 * (w * c + x * b - y * a),
    )


@inline
def compose(outer: Placing, inner: Placing) -> Placing:
    return turned(outer[0], inner[0]), placed(outer, inner[1])


@inline
def undone(placing: Placing) -> Placing:
    (w, x, y, z), (a, b, c) = placing
    return (w, -x, -y, -z), placed(((w, -x, -y, -z), (0.0, 0.0, 0.0)), (-a, -b, -c))


@inline
def load(rows: Floats, at: int) -> Placing:
    return (rows[at, 0], rows[at, 1], rows[at, 2], rows[at, 3]), (rows[at, 4], rows[at, 5], rows[at, 6])


@inline
def store(rows: Floats, at: int, placing: Placing) -> None:
    (rows[at, 0], rows[at, 1], rows[at, 2], rows[at, 3]), (rows[at, 4], rows[at, 5], rows[at, 6]) = placing
