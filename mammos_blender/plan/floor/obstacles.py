"""The floor that animated objects and locked people take, and when. Unlike the cast, they wait for nobody."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import cKDTree

from ...core.numeric import Bools, Floats, Ints, length
from ...core.remembering import remembered
from ...job.shot_constraints import STRIDE, Mover, PersonTrace, ShotConstraints
from ...scene.types import Floor
from .traffic import RESTING, UPRIGHT, Discs, discs, join

PATCH = 0.1  # metres along the side of the squares that an object is found to cover
PATCH_RADIUS = 0.11  # metres, with room for the gaps between its points
BODY_HEIGHTS = (0.04, 1.95)  # metres over the floor between which something is in the way
OFF_FLOOR = 1.2  # metres from the nearest floor cell, within which somebody may still sit or lie
STOREY_WEIGHT = 0.2  # of height against level distance, in finding the floor that a point is over
SWAY = 0.04  # metres within which somebody counts as staying in place
STRAIGHT = 0.85  # of a leg's length; with the hips lower than this over the feet, one is not upright
BRUSH = 0.15  # metres by which a locked person's discs may overlap a place that they once shared a story with


@dataclass(frozen=True, eq=False)
class Obstacles:
    discs: Discs
    owners: Ints  # (D,) indices of the labels
    labels: tuple[str, ...]
    people: Bools  # (D,) those of locked people, and of what they move

    def loosened(self, slack: float) -> "Obstacles":
        """People may be crowded a little, and objects may not."""
        return replace(self, discs=replace(self.discs, radii=self.discs.radii - slack * self.people))

    def beside(self, body: Discs) -> "Obstacles":
        """With people drawn back from a place that was once planned together with them."""
        gap = body.gap(self.discs.centres, self.discs.radii)
        shrunk = np.where(self.people & (gap > -BRUSH), np.minimum(gap - 0.01, 0), 0)
        return replace(self, discs=replace(self.discs, radii=self.discs.radii + shrunk))

    def touching(self, body: Discs) -> Bools:
        """(D,) whatever the time."""
        return body.gap(self.discs.centres, self.discs.radii) < 0

    def first_hit(self, body: Discs) -> tuple[int, str] | None:
        """The frame, and what it is that first runs into the body."""
        mine, theirs = self.discs.pairs(body.centres, body.radii, 0)
        begins = np.maximum(body.first[mine], self.discs.first[theirs])
        hits = np.flatnonzero(begins <= np.minimum(body.last[mine], self.discs.last[theirs]))
        if not len(hits):
            return None
        first = hits[begins[hits].argmin()]
        return int(begins[first]), self.labels[self.owners[theirs[first]]]


def find_obstacles(floor: Floor, constraints: ShotConstraints) -> Obstacles:
    parts = [_patches(floor, mover) for mover in constraints.movers]
    for trace in constraints.kept:
        parts.append(join([person_discs(trace), discs(trace.furniture[:, :3], *trace.furniture[:, 3:].T)]))
    labels = [
        f'"{mover.name}", which a locked person moves,' if mover.lent else f'the animated "{mover.name}"'
        for mover in constraints.movers
    ]
    labels += [f"the locked {trace.name}" for trace in constraints.kept]
    owners = np.repeat(np.arange(len(parts)), [len(part.radii) for part in parts]).astype(int)
    ours = np.array([mover.lent for mover in constraints.movers] + [True] * len(constraints.kept), bool)
    return Obstacles(join(parts), owners, tuple(labels), ours[owners])


def floor_under(floor: Floor, points: Floats) -> Floats:
    """(N,) the height of the floor on which a person would meet each point; NaN where nobody could."""
    middle = (points - [0, 0, np.mean(BODY_HEIGHTS)]) * [1, 1, STOREY_WEIGHT]
    distance, cell = _floor_tree(floor).query(middle, distance_upper_bound=OFF_FLOOR)
    height = floor.positions[np.where(np.isfinite(distance), cell, 0), 2]
    above = points[:, 2] - height
    return np.where(np.isfinite(distance) & (above > BODY_HEIGHTS[0]) & (above < BODY_HEIGHTS[1]), height, np.nan)


@remembered
def _floor_tree(floor: Floor) -> cKDTree:
    return cKDTree(floor.positions * [1, 1, STOREY_WEIGHT], balanced_tree=False)


def _patches(floor: Floor, mover: Mover) -> Discs:
    """One disc for each square of floor and each unbroken span in which the object is over it."""
    stills = np.repeat(np.arange(len(mover.stills)), [len(points) for points in mover.stills])
    cubes, cube = _distinct(np.rint(np.concatenate(mover.stills) / PATCH).astype(np.int64))
    heights = floor_under(floor, cubes * PATCH)
    over = np.isfinite(heights)
    if not over.any():
        return join([])
    levels = np.rint(np.where(over, heights, 0) / PATCH)
    squares, square = _distinct(np.column_stack([cubes[:, :2], levels]).astype(int))
    count = len(mover.stills) + 1  # one spare, so that no run passes from one square to the next
    seen = np.unique((square[cube] * count + stills)[over[cube]])
    begins, ends = seen[np.diff(seen, prepend=-2) > 1], seen[np.diff(seen, append=seen[-1] + 2) > 1]
    bounds = np.append(mover.firsts, np.inf)
    return discs(squares[begins // count] * PATCH, PATCH_RADIUS, bounds[begins % count] - 1, bounds[ends % count + 1])


def _distinct(cells: Ints) -> tuple[Ints, Ints]:
    """As `np.unique` of rows with the inverse, many times faster."""
    keys = np.zeros(len(cells), np.int64)
    for column in cells.T:
        values, ranks = np.unique(column, return_inverse=True)
        keys = keys * len(values) + ranks
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return cells[first], inverse


def person_discs(trace: PersonTrace) -> Discs:
    """The discs that the timeline gives its own people, read off a baked person's joints."""
    joints = trace.joints
    pelvis, knees, ankles = joints[:, 0], joints[:, 3:5], joints[:, 5:7]
    legs = (length(pelvis[:, None] - knees) + length(knees - ankles)).mean(1)
    upright = pelvis[:, 2] - ankles[..., 2].min(1) > STRAIGHT * legs
    clock = STRIDE * np.arange(len(joints))
    seen = (clock >= trace.shown[0] - STRIDE) & (clock <= trace.shown[1] + STRIDE)
    at_rest = *joints[:, :3].swapaxes(0, 1), knees.mean(1), ankles.mean(1)
    parts = [(pelvis, UPRIGHT, upright & seen)]
    parts += [(part, RESTING, ~upright & seen) for part in at_rest]
    return join([_trail(np.column_stack([part[:, :2], trace.ground[:, 2]]), radius, on) for part, radius, on in parts])


def _trail(points: Floats, radius: float, present: Bools) -> Discs:
    """Discs along a sampled track, one for as long as it stays in place."""
    spans: list[list[int]] = []
    places = points.tolist()
    for sample in np.flatnonzero(present).tolist():
        if spans and spans[-1][1] == sample - 1 and math.dist(places[sample], places[spans[-1][0]]) < SWAY:
            spans[-1][1] = sample
        else:
            spans.append([sample, sample])
    first, last = np.array(spans, int).reshape(-1, 2).T
    until = np.where(last == len(points) - 1, np.inf, STRIDE * (last + 1))
    return discs(points[first], radius, STRIDE * (first - 1), until)
