"""A door as a passage: its leaf, its two handles, and the routes that lead through it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ....core.numeric import UP, Floats, length, unit
from ....plan.floor.walkways import Walkways
from ..behaviors.props import Prop
from ..behaviors.rigid import level, moved, turning
from ..behaviors.types import Behavior

SAME_STOREY = 1.0  # metres
DETOUR = 12.0  # added to the cost of a metre in a shut doorway: a few metres round are less trouble
BEYOND_JAMBS = 0.1  # metres


@dataclass(frozen=True, eq=False)
class Door:
    """The artist left it shut. A share is how far open it is, from 0 to 1."""

    prop: Prop
    opening: Behavior
    turn: Floats  # (3,) when open
    shift: Floats  # (3,)
    middle: Floats  # (3,) of the threshold
    normal: Floats  # (3,) through the doorway, and to the side to which a hinged leaf swings
    across: Floats  # (3,) towards the edge with the handle
    width: float
    handle: Floats  # (3,) on the normal's side

    @property
    def hinged(self) -> bool:
        return bool(length(self.turn) > 0.1)

    def offsets(self, shares: ArrayLike) -> Floats:
        share = np.asarray(shares, float)[..., None]
        return turning(self.opening.pivot, share * self.turn, share * self.shift)

    def depth(self, points: Floats) -> Floats:
        return (points - self.middle) @ self.normal

    def handle_on(self, face: int) -> Floats:
        """`face` is 1 for the normal's side, and -1 for the other."""
        return self.handle + (face - 1) * self.depth(self.handle) * self.normal

    @cached_property
    def threshold(self) -> Floats:
        """(N, 3) on the floor."""
        return self.middle + np.outer(np.linspace(-0.5, 0.5, 2 + int(self.width / 0.12)), self.width * self.across)

    @cached_property
    def sweep(self) -> Floats:
        """(N, 3) the floor that the leaf passes over."""
        return moved(self.offsets(np.linspace(0, 1, 11))[:, None], self.threshold).reshape(-1, 3)

    def crossings(self, path: Floats) -> list[tuple[int, int]]:
        """Where a path (N, 3) goes through the doorway: the index before, and the face that it comes from."""
        beyond, offsets = self.depth(path) > 0, path - self.middle
        within = np.abs(offsets @ self.across) < self.width / 2 + BEYOND_JAMBS
        found = np.flatnonzero((beyond[1:] != beyond[:-1]) & (within & (np.abs(offsets[:, 2]) < SAME_STOREY))[:-1])
        return [(index, 1 if beyond[index] else -1) for index in found.tolist()]


def door_of(prop: Prop) -> Door | None:
    """The behaviour of a passage that leaves it furthest from shut says how the leaf moves."""

    def travel(behavior: Behavior) -> tuple[Floats, Floats]:
        last = [key for key in behavior.keys if key.turn or key.shift][-1]
        return np.array(last.turn or (0, 0, 0), float), np.array(last.shift or (0, 0, 0), float)

    passages = [behavior for behavior in prop.repertoire.behaviors if behavior.passage]
    if not passages:
        return None
    opening = max(passages, key=lambda behavior: sum(map(length, travel(behavior))))
    (turn, shift), key = travel(opening), next(key for key in opening.keys if key.hand)
    handle, normal = np.array(key.hand), unit(level(np.array(key.along)))
    across, points = np.cross(UP, normal), prop.corners.reshape(-1, 3)
    areas = length(np.cross(prop.corners[:, 1] - prop.corners[:, 0], prop.corners[:, 2] - prop.corners[:, 0]))
    plane = np.average(prop.corners.mean(1) @ normal, weights=areas)  # a handle on one face hardly counts
    sides = points @ across
    middle = plane * normal + (sides.min() + sides.max()) / 2 * across + points[:, 2].min() * UP
    if np.cross(turn, handle - opening.pivot) @ normal < 0:
        normal = -normal
    depth = (handle - middle) @ normal
    across = across * np.copysign(1, (handle - middle) @ across)
    handle = handle + (abs(depth) - depth) * normal
    return Door(prop, opening, turn, shift, middle, normal, across, float(np.ptp(sides)), handle)


def route(ways: Walkways, start: Floats, goal: Floats, shut: Iterable[Door]) -> Floats:
    """(N, 3) the way that a lone walker would take."""
    toll = ways.toll.copy()
    for door in shut:
        toll[np.concatenate(ways.tree.query_ball_point(door.threshold, 0.15)).astype(int)] += DETOUR
    nodes = ways.flood(first := ways.gateway(start), ways.gateway(goal), toll).route
    return np.concatenate([start[None], ways.points[[first] if nodes is None else nodes], goal[None]])


def doors_on(path: Floats, doors: Sequence[Door]) -> list[tuple[Door, int]]:
    """In order, each with the face that is come to. To graze a doorway and come back is not to pass it."""
    found = [(crossings[0], door) for door in doors if len(crossings := door.crossings(path)) % 2]
    return [(door, face) for (_, face), door in sorted(found, key=lambda each: each[0])]
