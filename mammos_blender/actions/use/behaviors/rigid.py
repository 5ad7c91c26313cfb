"""Transforms as (..., 4, 4) matrices, and behaviours taken from one space into another."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ....body.rotations import from_vector, rotate
from ....cast.schema import Point
from ....core.numeric import UP, Floats, length, unit
from .types import Behavior, Key


def rigid(rotation: Floats, position: ArrayLike) -> Floats:
    matrix = np.zeros((*np.broadcast_shapes(rotation.shape[:-2], np.shape(position)[:-1]), 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = rotation, position, 1
    return matrix


def moved(matrix: Floats, points: ArrayLike) -> Floats:
    return rotate(matrix[..., :3, :3], np.asarray(points, float)) + matrix[..., :3, 3]


def turning(pivot: ArrayLike, turn: Floats, shift: ArrayLike = 0.0) -> Floats:
    """A turn (..., 3), as axis times angle, about a point; and then a shift."""
    rotation, centre = from_vector(turn), np.asarray(pivot, float)
    return rigid(rotation, centre - rotate(rotation, centre) + shift)


def reflection(through: ArrayLike, normal: Floats) -> Floats:
    """(4, 4) in a plane."""
    normal = unit(normal)
    return rigid(np.eye(3) - 2 * np.outer(normal, normal), 2 * (normal @ np.asarray(through, float)) * normal)


def level(vectors: Floats) -> Floats:
    return vectors * [1, 1, 0]


def point(vector: ArrayLike) -> Point:
    x, y, z = np.asarray(vector, float).tolist()
    return x, y, z


def other_hand(along: Floats, palm: Floats) -> Floats:
    """The way that the other palm faces, for the same act."""
    aside = unit(np.cross(along, UP))
    return palm - 2 * (palm @ aside) * aside


def transformed(behavior: Behavior, matrix: Floats) -> Behavior:
    """All that is in the object's space, under any affine matrix. A mirrored act is still for the same hand."""
    linear = matrix[:3, :3]
    handed = np.sign(np.linalg.det(linear))

    def place(at: Point | None) -> Point | None:
        return at and point(moved(matrix, at))

    def convert(key: Key) -> Key:
        turn = key.turn and point(handed * length(np.array(key.turn)) * unit(linear @ key.turn))
        key = replace(key, shift=key.shift and point(linear @ key.shift), turn=turn)
        if key.space != "object":
            return key
        if key.along and key.palm:
            along, palm = unit(linear @ key.along), unit(linear @ key.palm)
            key = replace(key, along=point(along), palm=point(palm if handed > 0 else other_hand(along, palm)))
        return replace(key, hand=place(key.hand), gaze=place(key.gaze))

    return replace(
        behavior,
        keys=tuple(map(convert, behavior.keys)),
        stand=place(behavior.stand),
        area=tuple(point(moved(matrix, corner)) for corner in behavior.area),
        pivot=point(moved(matrix, behavior.pivot)),
        tip=place(behavior.tip),
        rest=place(behavior.rest),
    )
