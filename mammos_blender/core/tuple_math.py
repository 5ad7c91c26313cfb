"""Vectors and rotations inside compiled loops, as tuples, which stay in registers and need no memory."""

from math import atan2, cos, sin, sqrt

from .compiled import inline
from .numeric import Floats

Vector = tuple[float, float, float]
Matrix = tuple[Vector, Vector, Vector]  # rows


@inline
def vector(row: Floats) -> Vector:
    return row[0], row[1], row[2]


@inline
def matrix(m: Floats) -> Matrix:
    return (m[0, 0], m[0, 1], m[0, 2]), (m[1, 0], m[1, 1], m[1, 2]), (m[2, 0], m[2, 1], m[2, 2])


@inline
def put(row: Floats, a: Vector) -> None:
    row[0], row[1], row[2] = a


@inline
def put_matrix(into: Floats, m: Matrix) -> None:
    into[0, 0], into[0, 1], into[0, 2] = m[0]
    into[1, 0], into[1, 1], into[1, 2] = m[1]
    into[2, 0], into[2, 1], into[2, 2] = m[2]


@inline
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inline
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def times(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def norm(a: Vector) -> float:
    return sqrt(dot(a, a))


@inline
def normed(a: Vector) -> Vector:
    """A zero vector stays zero."""
    return times(a, 1 / max(norm(a), 1e-9))


@inline
def applied(m: Matrix, a: Vector) -> Vector:
    return dot(m[0], a), dot(m[1], a), dot(m[2], a)


@inline
def transposed(m: Matrix) -> Matrix:
    x, y, z = m
    return (x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])


@inline
def product(m: Matrix, n: Matrix) -> Matrix:
    columns = transposed(n)
    return applied(columns, m[0]), applied(columns, m[1]), applied(columns, m[2])


@inline
def turn_by(a: Vector) -> Matrix:
    """From axis times angle."""
    angle = norm(a)
    if angle == 0:
        return (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
    w = cos(angle / 2)
    x, y, z = times(a, sin(angle / 2) / angle)
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )


@inline
def quaternion(m: Matrix) -> tuple[float, Vector]:
    """Its w, which is never negative, and the rest. It is worked out from the largest of the four."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = m
    trace = xx + yy + zz
    if trace >= max(xx, yy, zz):
        w, rest = 1 + trace, (zy - yz, xz - zx, yx - xy)
    elif xx >= max(yy, zz):
        w, rest = zy - yz, (1 + 2 * xx - trace, xy + yx, xz + zx)
    elif yy >= zz:
        w, rest = xz - zx, (xy + yx, 1 + 2 * yy - trace, yz + zy)
    else:
        w, rest = yx - xy, (xz + zx, yz + zy, 1 + 2 * zz - trace)
    scale = (-1 if w < 0 else 1) / sqrt(w * w + dot(rest, rest))
    return w * scale, times(rest, scale)


@inline
def turn_of(m: Matrix) -> Vector:
    """To axis times angle, with the angle at most pi."""
    w, axis = quaternion(m)
    return times(normed(axis), 2 * atan2(norm(axis), w))


@inline
def shortest_turn(start: Vector, end: Vector) -> Matrix:
    axis = cross(start, end)
    return turn_by(times(normed(axis), atan2(norm(axis), dot(start, end))))
