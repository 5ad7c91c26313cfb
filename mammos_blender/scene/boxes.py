"""A tree of bounding boxes over the triangles, which many rays descend at once."""

from dataclasses import dataclass

import numpy as np

from ..numeric import Floats, Ints, length
from .triangles import bounds, dot

FAN = 4  # children of a node, whose answers fill one 32-bit word
BATCH = 4096  # rays traced together; more would leave the processor's cache
SLANT = 0.04  # metres that a ray may cover along a second axis before its bounds are too loose a test
SLACK = 2e-4  # metres added to each box, for single precision's sake


@dataclass(frozen=True, eq=False)
class BoxTree:
    """A complete tree: the children of node n are FAN * n and the next few, and the last level is the triangles."""

    corners: Floats  # (F, 3, 3)
    leaves: Ints  # the triangle at each node of the last level
    levels: tuple[Floats, ...]  # each (parents, 6, FAN): every child's low corner, and its high one negated

    def within(self, low: Floats, high: Floats) -> Floats:
        """The corners of the triangles whose bounds meet a box."""
        nodes = np.zeros(1, int)
        for level in self.levels:
            parent, child = _meeting(level[nodes], _limits(low, high))
            nodes = nodes[parent] * FAN + child
        return self.corners[self.leaves[nodes]]

    def cast(self, starts: Floats, ends: Floats) -> Floats:
        """(N,) metres from each start to the first triangle on the way to its end, or infinity."""
        hits = np.full(len(starts), np.inf)
        for first in range(0, len(starts), BATCH):
            start = starts[first : first + BATCH]
            span = ends[first : first + BATCH] - start
            rays, nodes = self._candidates(start, span)
            share = _crossing(start.take(rays, 0), span.take(rays, 0), self.corners.take(self.leaves[nodes], 0))
            np.minimum.at(hits, first + rays, share * np.maximum(length(span), 1e-12)[rays])
        return hits

    def _candidates(self, start: Floats, span: Floats) -> tuple[Ints, Ints]:
        """Pairs of a ray and a triangle whose box it may enter. For most rays, their own bounds are test enough."""
        limits = _limits(np.minimum(start, start + span), np.maximum(start, start + span))
        slanted = np.median(np.abs(span), axis=1) > SLANT
        origin = start.T.astype(np.float32)
        slowness = (1 / np.where(np.abs(span) < 1e-9, 1e-9, span)).T.astype(np.float32)
        rays, nodes = np.arange(len(start)), np.zeros(len(start), int)
        for level in self.levels:
            parent, child = _meeting(level.take(nodes, 0), limits.take(rays, 0))
            rays, nodes = rays[parent], nodes[parent] * FAN + child
            if len(asked := np.flatnonzero(slanted[rays])):
                ray, node = rays[asked], nodes[asked]
                box = level.take(6 * FAN * (node // FAN) + node % FAN + FAN * np.arange(6)[:, None])
                times = np.stack([box[:3], -box[3:]]) - origin.take(ray, 1)
                times *= slowness.take(ray, 1)
                kept = np.ones(len(rays), bool)
                kept[asked] = np.minimum(*times).max(0) <= np.maximum(*times).min(0)
                rays, nodes = rays[kept], nodes[kept]
        return rays, nodes


def _limits(low: Floats, high: Floats) -> Floats:
    """(N, 6, FAN): what no entry of a child may exceed, if it is to meet each box."""
    return np.repeat(np.concatenate([high, -low], -1).astype(np.float32).reshape(-1, 6, 1), FAN, 2)


def _meeting(children: Floats, limits: Floats) -> tuple[Ints, Ints]:
    """Each parent and child within the limits. The four answers of a parent are combined as one word."""
    words = (children <= limits).view(np.uint32)[..., 0]
    both = words[:, 0] & words[:, 1] & words[:, 2] & words[:, 3] & words[:, 4] & words[:, 5]
    return np.divmod(np.flatnonzero(both.view(bool)), FAN)


def _crossing(start: Floats, span: Floats, corners: Floats) -> Floats:
    """How far along each span it meets its triangle, from 0 to 1, or infinity (Möller and Trumbore)."""
    first, second, offset = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], start - corners[:, 0]
    p, q = np.cross(span, second), np.cross(offset, first)
    volume = dot(first, p)
    crossing = np.abs(volume) > 1e-16
    u, v, share = np.stack([dot(offset, p), dot(span, q), dot(second, q)]) / np.where(crossing, volume, 1)
    seam = 1e-7  # a ray must not slip between two triangles that share an edge
    crossing &= (u >= -seam) & (v >= -seam) & (u + v <= 1 + seam) & (share >= 0) & (share <= 1)
    return np.where(crossing, share, np.inf)


def build_tree(corners: Floats) -> BoxTree:
    """Halve every node at its median along its longest side, a whole level at a time."""
    depth = max(int(np.ceil(np.log(len(corners)) / np.log(FAN))) - 1, 0)
    leaves = FAN**depth
    each = -(-len(corners) // leaves)
    order = np.arange(each * leaves) * len(corners) // (each * leaves)  # evenly spread repeats fill the leaves
    low, high = bounds(corners)
    boxes = np.concatenate([low - SLACK, -high - SLACK], 1, dtype=np.float32)
    centres = np.ascontiguousarray((low + high).T, np.float32)
    nodes = 1
    while nodes < leaves:
        members = order.reshape(nodes, -1)
        glimpse = members[:, :: max(members.shape[1] // 24, 1)]
        axis = np.ptp(centres.take(glimpse.T, 1), axis=1).argmax(0)
        halves = np.argpartition(centres.take(axis[:, None] * len(corners) + members), members.shape[1] // 2, axis=1)
        order = order.take(halves + members.shape[1] * np.arange(nodes)[:, None]).ravel()
        nodes *= 2

    children = np.full((leaves, FAN, 6), np.inf, np.float32)
    children[:, :each] = boxes.take(order, 0).reshape(leaves, each, 6)
    levels = [np.ascontiguousarray(children.swapaxes(1, 2))]
    for _ in range(depth):
        children = np.minimum.reduce(list(children.swapaxes(0, 1))).reshape(-1, FAN, 6)
        levels.append(np.ascontiguousarray(children.swapaxes(1, 2)))
    return BoxTree(corners, np.pad(order.reshape(leaves, each), ((0, 0), (0, FAN - each))).ravel(), tuple(levels[::-1]))
