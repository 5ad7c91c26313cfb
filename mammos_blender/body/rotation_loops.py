"""The compiled loops behind `rotations`, which gives them flat arrays."""

import numpy as np

from ..core import tuple_math as t
from ..core.compiled import Floats1, Floats2, Floats3, kernel
from ..core.numeric import Floats


@kernel
def from_vector(vectors: Floats2) -> Floats:
    rotations = np.empty((len(vectors), 3, 3))
    for i in range(len(vectors)):
        t.put_matrix(rotations[i], t.turn_by(t.vector(vectors[i])))
    return rotations


@kernel
def to_quaternion(rotations: Floats3) -> Floats:
    quaternions = np.empty((len(rotations), 4))
    for i in range(len(rotations)):
        quaternions[i, 0], (quaternions[i, 1], quaternions[i, 2], quaternions[i, 3]) = t.quaternion(
            t.matrix(rotations[i])
        )
    return quaternions


@kernel
def to_vector(rotations: Floats3) -> Floats:
    vectors = np.empty((len(rotations), 3))
    for i in range(len(rotations)):
        t.put(vectors[i], t.turn_of(t.matrix(rotations[i])))
    return vectors


@kernel
def from_six(six: Floats2) -> Floats:
    rotations = np.empty((len(six), 3, 3))
    for i in range(len(six)):
        x = t.normed(t.vector(six[i]))
        z = t.normed(t.cross(x, (six[i, 3], six[i, 4], six[i, 5])))
        t.put_matrix(rotations[i], t.transposed((x, t.cross(z, x), z)))
    return rotations


@kernel
def between(starts: Floats2, ends: Floats2) -> Floats:
    rotations = np.empty((len(starts), 3, 3))
    for i in range(len(starts)):
        t.put_matrix(rotations[i], t.shortest_turn(t.vector(starts[i]), t.vector(ends[i])))
    return rotations


@kernel
def compose(firsts: Floats3, seconds: Floats3) -> Floats:
    rotations = np.empty((len(firsts), 3, 3))
    for i in range(len(firsts)):
        t.put_matrix(rotations[i], t.product(t.matrix(firsts[i]), t.matrix(seconds[i])))
    return rotations


@kernel
def mix(starts: Floats3, ends: Floats3, shares: Floats1) -> Floats:
    rotations = np.empty((len(starts), 3, 3))
    for i in range(len(starts)):
        start, end = t.matrix(starts[i]), t.matrix(ends[i])
        if shares[i] == 0:
            end = start
        elif shares[i] != 1:
            end = t.product(start, t.turn_by(t.times(t.turn_of(t.product(t.transposed(start), end)), shares[i])))
        t.put_matrix(rotations[i], end)
    return rotations
