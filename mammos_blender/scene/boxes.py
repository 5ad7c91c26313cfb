"""A tree of bounding boxes over the triangles, which many rays descend at once."""

from dataclasses import dataclass

import numpy as np

from ..numeric import Floats, Ints, length
from .triangles import bounds, dot

FAN = 4  # children of a node
BATCH = 4096  # rays traced together; more would leave the processor's cache
SLACK = 2e-4  # metres added to each box, for single precision's sake


@dataclass(frozen=True, eq=False)
class BoxTree:
    """A complete tree: the children of node n are FAN * n and the next few, and the last level is the triangles."""

    corners: Floats  # (F, 3, 3) in the order of the leaves
    levels: tuple[Floats, ...]  # each (parents, 2, 3, children): the low and the high corner of every child

    def within(self, low: Floats, high: Floats) -> Floats:
        """The corners of the triangles whose bounds meet a box."""
        nodes = np.zeros(1, int)
        for level in self.levels:
            boxes = level[nodes]
            parent, child = np.nonzero(((boxes[:, 0] <= high[:, None]) & (boxes[:, 1] >= low[:, None])).all(1))
            nodes = nodes[parent] * level.shape[-1] + child
        return self.corners[nodes]

    def cast(self, starts: Floats, ends: Floats) -> Floats:
        """(N,) metres from each start to the first triangle on the way to its end, or infinity."""
        hits = np.full(len(starts), np.inf)
        for first in range(0, len(starts), BATCH):
            start = starts[first : first + BATCH]
            span = ends[first : first + BATCH] - start
            rays, triangles = self._candidates(start, span)
            share = _crossing(start[rays], span[rays], self.corners[triangles])
            np.minimum.at(hits, first + rays, share * np.maximum(length(span), 1e-12)[rays])
        return hits

    def _candidates(self, start: Floats, span: Floats) -> tuple[Ints, Ints]:
        """Pairs of a ray and a triangle whose box it enters."""
        origin = start.astype(np.float32)[:, None, :, None]
        slowness = (1 / np.where(np.abs(span) < 1e-9, 1e-9, span)).astype(np.float32)[:, None, :, None]
        rays, nodes = np.arange(len(start)), np.zeros(len(start), int)
        for level in self.levels:
            times = level.take(nodes, 0)
            times -= origin.take(rays, 0)
            times *= slowness.take(rays, 0)
            times = np.ascontiguousarray(times.transpose(1, 2, 0, 3))
            enter, leave = np.minimum(*times).max(0), np.maximum(*times).min(0)
            parent, child = np.nonzero((enter <= leave) & (enter <= 1) & (leave >= 0))
            rays, nodes = rays[parent], nodes[parent] * level.shape[-1] + child
        return rays, nodes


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
    depth = max(int(np.log(len(corners) / 2) / np.log(FAN)), 0)
    leaves = FAN**depth
    total = -(-len(corners) // leaves) * leaves
    order = np.arange(total) * len(corners) // total  # evenly spread repeats fill the leaves
    low, high = (bound.astype(np.float32) for bound in bounds(corners))
    centres = np.ascontiguousarray((low + high).T)
    nodes = 1
    while nodes < leaves:
        members = order.reshape(nodes, -1)
        glimpse = members[:, :: max(members.shape[1] // 64, 1)]
        axis = np.ptp(centres[:, glimpse.T], axis=1).argmax(0)
        halves = np.argpartition(centres[axis[:, None], members], members.shape[1] // 2, axis=1)
        order = np.take_along_axis(members, halves, 1).ravel()
        nodes *= 2

    low, high = low[order] - SLACK, high[order] + SLACK
    levels = []
    for children in (total // leaves, *[FAN] * depth):
        low, high = low.reshape(-1, children, 3), high.reshape(-1, children, 3)
        levels.append(np.ascontiguousarray(np.stack([low, high], 1).swapaxes(2, 3)))
        low, high = low.min(1), high.max(1)
    return BoxTree(corners[order], tuple(reversed(levels)))
