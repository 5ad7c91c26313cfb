"""The compiled loops behind `rotations`, which gives them flat arrays."""

import numpy as np

from ..core.compiled import Floats1, Floats2, Floats3, kernel
from ..core.numeric import Floats
from ..core.tuple_math import (
    cross,
    matrix,
    normed,
    product,
    put,
    put_matrix,
    quaternion,
    shortest_turn,
    times,
    transposed,
    turn_by,
    turn_of,
    vector,
)


@kernel
def from_vector(vectors: Floats2) -> Floats:
    rotations = np.empty((len(vectors), 3, 3))
    for i in range(len(vectors)):
        put_matrix(rotations[i], turn_by(vector(vectors[i])))
    return rotations


@kernel
def to_quaternion(rotations: Floats3) -> Floats:
    quaternions = np.empty((len(rotations), 4))
    for i in range(len(rotations)):
        quaternions[i, 0], (quaternions[i, 1], quaternions[i, 2], quaternions[i, 3]) = quaternion(matrix(rotations[i]))
    return quaternions


@kernel
def to_vector(rotations: Floats3) -> Floats:
    vectors = np.empty((len(rotations), 3))
    for i in range(len(rotations)):
        put(vectors[i], turn_of(matrix(rotations[i])))
    return vectors


@kernel
def from_six(six: Floats2) -> Floats:
    rotations = np.empty((len(six), 3, 3))
    for i in range(len(six)):
        x = normed(vector(six[i]))
        z = normed(cross(x, (six[i, 3], six[i, 4], six[i, 5])))
        put_matrix(rotations[i], transposed((x, cross(z, x), z)))
    return rotations


@kernel
def between(starts: Floats2, ends: Floats2) -> Floats:
    rotations = np.empty((len(starts), 3, 3))
    for i in range(len(starts)):
        put_matrix(rotations[i], shortest_turn(vector(starts[i]), vector(ends[i])))
    return rotations


@kernel
def compose(firsts: Floats3, seconds: Floats3) -> Floats:
    rotations = np.empty((len(firsts), 3, 3))
    for i in range(len(firsts)):
        put_matrix(rotations[i], product(matrix(firsts[i]), matrix(seconds[i])))
    return rotations


@kernel
def mix(starts: Floats3, ends: Floats3, shares: Floats1) -> Floats:
    rotations = np.empty((len(starts), 3, 3))
    for i in range(len(starts)):
        start, end = matrix(starts[i]), matrix(ends[i])
        if shares[i] == 0:
            end = start
        elif shares[i] != 1:
            end = product(start, turn_by(times(turn_of(product(transposed(start), end)), shares[i])))
        put_matrix(rotations[i], end)
    return rotations
