"""One time step: the accelerations and contact forces that best grant the controllers' wishes.

The root has no muscles, so its six equations of motion hold exactly. Every other joint gives whatever torque its
equation needs, up to a limit. Forces are sums of the edges of a pyramid that lies inside each friction cone.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

import daqp
import numpy as np

from ..body.rotations import from_quaternion, inverse, to_vector
from ..core.numeric import Floats, length, unit
from .dynamics import GRAVITY, Dynamics, Feature

FORCE_COST = 2.0  # for each edge's force squared, in body weights; shares the load evenly
BRAKING = 0.08  # seconds over which a joint slows before its limit
_EQUALITY, _NONE = 5, 1e20  # DAQP's flag, and its infinity


@dataclass(frozen=True, eq=False)
class Task:
    """A weighted wish for a feature's acceleration."""

    feature: Feature
    wanted: Floats
    weight: Floats | float
    gives: Floats | float = 0.0  # the share of a blow that it lets through, as muscles do before they answer


@dataclass(frozen=True, eq=False)
class Barrier:
    """Gaps, in metres or radians, that must not close."""

    gaps: Feature
    seconds: float  # over which to brake
    cost: float = 300.0  # for each (m/s²)² by which it is broken


@dataclass(frozen=True, eq=False)
class Contact:
    """A point at which the world may push. What keeps it in place is a task or a barrier."""

    point: Feature
    normal: Floats
    friction: float
    grip: float = 0.0  # newtons with which a hand may also pull, along each axis


@dataclass(frozen=True, eq=False)
class Load:
    """A force from outside, in newtons."""

    point: Feature
    force: Floats


Wish = Task | Barrier | Contact | Load
_Kind = TypeVar("_Kind")


@dataclass(frozen=True, eq=False)
class Solution:
    acceleration: Floats  # (V,)
    effort: float  # the largest share of a torque limit that is used


def spring(
    feature: Feature,
    target: Floats | float,
    rate: Floats | float,
    velocity: Floats | float = 0.0,
    ahead: Floats | float = 0.0,
) -> Floats:
    """The critically damped acceleration towards a target that moves at `velocity` and accelerates by `ahead`."""
    turning = feature.value.ndim == 2
    error = to_vector(target @ inverse(feature.value)) if turning else target - feature.value
    return np.asarray(ahead + rate**2 * error + 2 * rate * (velocity - feature.velocity), float)


def _edges(contact: Contact) -> Floats:
    """(E, 3)"""
    one = unit(np.cross(contact.normal, np.eye(3)[np.abs(contact.normal).argmin()]))
    other = np.cross(contact.normal, one)
    if contact.grip:
        return np.array([one, other, contact.normal, -one, -other, -contact.normal])
    return contact.normal + contact.friction * np.array([one, other, -one, -other])


def joint_limits(state: Dynamics, allowed: Floats) -> Barrier:
    """For the joints near a limit. A configuration that is `allowed`, such as the planned one, is never outside."""
    angles, planned = to_vector(from_quaternion(state.quaternions(np.array([state.configuration, allowed]))[:, 1:]))
    size = length(angles)[:, None, None]
    skew = np.cross(np.eye(3), angles[:, None])
    # From a joint's own angular velocity to the rate of its rotation vector.
    rates = np.eye(3) + skew / 2 + skew @ skew * (1 / 12 + size**2 / 720)
    jacobian = np.zeros((len(angles), 3, state.size))
    np.put_along_axis(jacobian, np.broadcast_to(state.turns[1:, None], rates.shape), rates, -1)
    lower, upper = np.minimum(state.anatomy.lower, planned), np.maximum(state.anatomy.upper, planned)
    gaps = np.array([angles - lower, upper - angles])
    rows = np.array([jacobian, -jacobian]).reshape(-1, state.size)
    near = gaps.ravel() + 2 * BRAKING * np.minimum(rows @ state.velocity, 0) < 0.1
    return Barrier(Feature(gaps.ravel()[near], rows[near] @ state.velocity, rows[near], np.zeros(near.sum())), BRAKING)


def _among(wishes: Iterable[Wish], kind: type[_Kind]) -> list[_Kind]:
    return [wish for wish in wishes if isinstance(wish, kind)]


def solve(state: Dynamics, wishes: Iterable[Wish]) -> Solution | None:
    """None if there is no finite answer. The unknowns are accelerations, edge forces, and each barrier's slack."""
    wishes, count = list(wishes), state.size
    tasks, barriers = _among(wishes, Task), _among(wishes, Barrier)
    contacts, loads = _among(wishes, Contact), _among(wishes, Load)
    mass, bias = state.equations()
    outside = sum((load.force @ load.point.jacobian for load in loads), np.zeros(count))
    jolt = np.linalg.solve(mass, outside) if loads else outside

    weight = state.anatomy.mass * GRAVITY
    edges = [_edges(contact) for contact in contacts]
    pushes = [np.zeros((0, count))] + [each @ c.point.jacobian for each, c in zip(edges, contacts, strict=True)]
    most = [np.full(len(each), c.grip / weight or _NONE) for each, c in zip(edges, contacts, strict=True)]
    walls = np.concatenate([np.zeros((0, count))] + [each.gaps.jacobian for each in barriers])
    braking = [
        -2 * (each.gaps.value + each.seconds * each.gaps.velocity) / each.seconds**2 - each.gaps.drift
        for each in barriers
    ]
    forces, slacks = sum(map(len, edges)), len(walls)

    rows = np.concatenate([task.feature.jacobian for task in tasks])
    wanted = np.concatenate([t.wanted - t.feature.drift + t.gives * (t.feature.jacobian @ jolt) for t in tasks])
    weighted = rows.T * np.concatenate([np.broadcast_to(task.weight, len(task.wanted)) for task in tasks])
    weights = [1e-4, FORCE_COST, *(each.cost for each in barriers)]
    cost = np.diag(np.repeat(weights, [count, forces, *map(len, braking)]))
    cost[:count, :count] += weighted @ rows

    torques = np.block([mass / weight, -np.concatenate(pushes).T, np.zeros((count, slacks))])
    limits, needed = np.zeros(count), (bias - outside) / weight
    limits[state.turns[1:]] = state.anatomy.torques / weight
    lower = np.concatenate([np.full(count, -_NONE), np.zeros(forces + slacks), -limits - needed, *braking])
    unbounded = np.full(slacks, _NONE)
    upper = np.concatenate([np.full(count, _NONE), *most, unbounded, limits - needed, unbounded])
    senses = np.zeros(len(lower), np.intc)
    senses[len(cost) : len(cost) + 6] = _EQUALITY
    constraints = np.concatenate([torques, np.block([walls, np.zeros((slacks, forces)), np.eye(slacks)])])
    linear = np.pad(-weighted @ wanted, (0, forces + slacks))
    answer, _, flag, _ = daqp.solve(cost, linear, constraints, upper, lower, senses)
    if flag < 1 or not np.isfinite(answer).all():
        return None
    return Solution(answer[:count], float(np.abs((torques @ answer + needed)[6:] / limits[6:]).max()))
