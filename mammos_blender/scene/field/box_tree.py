"""A tree of bounding boxes over the triangles, and the compiled searches in it: along a ray, and round a point."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...core import tuple_math as t
from ...core.compiled import Floats2, Floats3, Ints2, Singles2, inline, kernel
from ...core.numeric import Floats, Ints
from ...core.tuple_math import Vector
from ..types import FIELD_RANGE

LEAF = 4  # triangles at most
EVEN_FROM = 40  # levels, after which nodes are halved by count, so that no tree is deeper than a search's stack
STACK = EVEN_FROM + 40
SLACK = 2e-4  # metres added to each box, for single precision's sake
SEAM = 1e-7  # of a triangle's size; a ray must not slip between two that share an edge
ROUGH, CLOSE = 0.02, 0.0005  # metres by which `distance` and `nearest` may say too much


@dataclass(frozen=True, eq=False)
class BoxTree:
    """The `Field` of some triangles."""

    corners: Floats  # (F, 3, 3) leaf by leaf
    boxes: Floats  # (N, 6) each node's low corner and its high one; the root is first
    links: Ints  # (N, 2) a leaf's first triangle and their count, or the first of two children and -1

    def cast(self, starts: Floats, ends: Floats) -> Floats:
        starts, ends = np.broadcast_arrays(starts, ends)
        hits = _cast(self.corners, self.boxes, self.links, starts.reshape(-1, 3), ends.reshape(-1, 3))
        return hits.reshape(starts.shape[:-1])

    def distance(self, points: Floats, within: ArrayLike = FIELD_RANGE) -> Floats:
        return np.minimum(self.nearest(points, within, ROUGH)[0], within)

    def nearest(self, points: Floats, within: ArrayLike, tolerance: float = CLOSE) -> tuple[Floats, Floats]:
        """A triangle that is nearer by less than `tolerance` may be passed over: much quicker on fine meshes."""
        shape = np.shape(points)[:-1]
        reaches = np.broadcast_to(np.asarray(within, float), shape).ravel()
        asked = np.column_stack([np.reshape(points, (-1, 3)), reaches])
        distances, surface = _nearest(self.corners, self.boxes, self.links, asked, tolerance)
        return distances.reshape(shape), surface.reshape(*shape, 3)


def build_tree(corners: Floats) -> BoxTree:
    return BoxTree(*_build(corners))


@kernel
def _build(corners: Floats3) -> tuple[Floats, Floats, Ints]:
    """Cut each node across the middle of the longest side of its triangles' centres."""
    count = len(corners)
    centres, order = np.empty((count, 3), np.float32), np.arange(count)
    for i in range(count):
        for axis in range(3):
            a, b, c = corners[i, 0, axis], corners[i, 1, axis], corners[i, 2, axis]
            centres[i, axis] = (min(a, b, c) + max(a, b, c)) / 2
    links, depths, nodes = np.empty((2 * count + 1, 2), np.int64), np.zeros(2 * count + 1, np.uint8), 1
    links[0, 0], links[0, 1] = 0, count
    for node in range(len(links)):
        if node < nodes and links[node, 1] > LEAF:
            first, last = links[node, 0], links[node, 0] + links[node, 1]
            cut = _parted(centres, order, first, last)
            if cut in (first, last) or depths[node] >= EVEN_FROM:
                cut = (first + last) // 2
            links[nodes, 0], links[nodes, 1] = first, cut - first
            links[nodes + 1, 0], links[nodes + 1, 1] = cut, last - cut
            depths[nodes] = depths[nodes + 1] = depths[node] + 1
            links[node, 0], links[node, 1] = nodes, -1
            nodes += 2

    ordered, boxes = np.empty((count, 3, 3)), np.empty((nodes, 6), np.float32)
    for i in range(count):
        t.put_matrix(ordered[i], t.matrix(corners[order[i]]))
    for node in range(nodes - 1, -1, -1):
        first, size = links[node, 0], links[node, 1]
        for axis in range(3):
            low, high = np.inf, -np.inf
            for i in range(first, first + size):
                a, b, c = ordered[i, 0, axis], ordered[i, 1, axis], ordered[i, 2, axis]
                low, high = min(low, a - SLACK, b - SLACK, c - SLACK), max(high, a + SLACK, b + SLACK, c + SLACK)
            if size < 0:
                low = min(boxes[first, axis], boxes[first + 1, axis])
                high = max(boxes[first, axis + 3], boxes[first + 1, axis + 3])
            boxes[node, axis], boxes[node, axis + 3] = low, high
    return ordered, boxes, links[:nodes].copy()


@inline
def _parted(centres: Floats, order: Ints, first: int, last: int) -> int:
    """Bring the centres before the middle to the front of their span, with their order. Gives where the rest begin."""
    low = high = t.vector(centres[first])
    for i in range(first, last):
        x, y, z = t.vector(centres[i])
        low, high = (
            (min(low[0], x), min(low[1], y), min(low[2], z)),
            (max(high[0], x), max(high[1], y), max(high[2], z)),
        )
    x, y, z = t.minus(high, low)
    axis = 0 if x >= max(y, z) else 1 if y >= z else 2
    middle, cut = (low[axis] + high[axis]) / 2, first
    for i in range(first, last):
        if centres[i, axis] < middle:
            mine, theirs = t.vector(centres[i]), t.vector(centres[cut])
            t.put(centres[cut], mine)
            t.put(centres[i], theirs)
            order[i], order[cut] = order[cut], order[i]
            cut += 1
    return cut


@inline
def _entry(box: Floats, start: Vector, slowness: Vector) -> float:
    """The share of a span at which it enters a box, or infinity."""
    enter, leave = 0.0, 1.0
    for axis in range(3):
        one, other = (box[axis] - start[axis]) * slowness[axis], (box[axis + 3] - start[axis]) * slowness[axis]
        enter, leave = max(enter, min(one, other)), min(leave, max(one, other))
    return enter if enter <= leave else np.inf


@inline
def _crossing(corners: Floats, start: Vector, span: Vector) -> float:
    """The share of a span at which it meets a triangle, or infinity (Möller and Trumbore)."""
    a, b, c = t.matrix(corners)
    first, second, offset = t.minus(b, a), t.minus(c, a), t.minus(start, a)
    p, q = t.cross(span, second), t.cross(offset, first)
    volume = t.dot(first, p)
    u, v, share = t.times((t.dot(offset, p), t.dot(span, q), t.dot(second, q)), 1 / volume)
    inside = abs(volume) > 1e-16 and u >= -SEAM and v >= -SEAM and u + v <= 1 + SEAM
    return share if inside and 0 <= share <= 1 else np.inf


@kernel
def _cast(corners: Floats3, boxes: Singles2, links: Ints2, starts: Floats2, ends: Floats2) -> Floats:
    hits, stack = np.empty(len(starts)), np.empty(STACK, np.int64)
    for ray in range(len(starts)):
        start = t.vector(starts[ray])
        x, y, z = span = t.minus(t.vector(ends[ray]), start)
        slowness, best = (1 / (x or 1e-30), 1 / (y or 1e-30), 1 / (z or 1e-30)), np.inf
        stack[0], waiting = 0, int(np.isfinite(x + y + z))
        while waiting:
            waiting -= 1
            first, size = links[stack[waiting], 0], links[stack[waiting], 1]
            for i in range(first, first + size):
                best = min(best, _crossing(corners[i], start, span))
            for child in range(first, first + 2 * (size < 0)):
                stack[waiting] = child
                waiting += _entry(boxes[child], start, slowness) < best
        hits[ray] = best * t.norm(span) if best < np.inf else best
    return hits


@inline
def _squared_gap(box: Floats, point: Vector) -> float:
    x = max(box[0] - point[0], point[0] - box[3], 0.0)
    y = max(box[1] - point[1], point[1] - box[4], 0.0)
    z = max(box[2] - point[2], point[2] - box[5], 0.0)
    return x * x + y * y + z * z


@inline
def _off_edge(offset: Vector, edge: Vector) -> Vector:
    return t.minus(offset, t.times(edge, min(max(t.dot(offset, edge) / max(t.dot(edge, edge), 1e-20), 0.0), 1.0)))


@inline
def _off_triangle(corners: Floats, point: Vector) -> Vector:
    """From the triangle's nearest point to the given one."""
    a, b, c = t.matrix(corners)
    normal = t.cross(t.minus(b, a), t.minus(c, b))
    gap, least = t.times(normal, t.dot(t.minus(point, a), normal) / max(t.dot(normal, normal), 1e-30)), np.inf
    for _ in range(3):
        edge, offset = t.minus(b, a), t.minus(point, a)
        if t.dot(t.cross(edge, offset), normal) <= 0:
            off = _off_edge(offset, edge)
            if t.dot(off, off) < least:
                gap, least = off, t.dot(off, off)
        a, b, c = b, c, a
    return gap


@kernel
def _nearest(
    corners: Floats3, boxes: Singles2, links: Ints2, asked: Floats2, tolerance: float
) -> tuple[Floats, Floats]:
    """Each row of `asked` is a point and its reach."""
    distances, surface = np.empty(len(asked)), np.empty((len(asked), 3))
    stack, gaps = np.empty(STACK, np.int64), np.empty(STACK)
    for row in range(len(asked)):
        point, found, best = t.vector(asked[row]), (0.0, 0.0, 0.0), np.inf
        worth = within = asked[row, 3] ** 2  # the squared gap within which a box is opened
        stack[0], gaps[0], waiting = 0, 0.0, int(np.isfinite(t.dot(point, point)))
        while waiting:
            waiting -= 1
            if gaps[waiting] > worth:
                continue
            first, size = links[stack[waiting], 0], links[stack[waiting], 1]
            for i in range(first, first + size):
                gap = _off_triangle(corners[i], point)
                if t.dot(gap, gap) < best and t.dot(gap, gap) <= within:
                    found, best = gap, t.dot(gap, gap)
                    worth = max(np.sqrt(best) - tolerance, 0.0) ** 2
            if size < 0:  # the nearer child goes on top
                one, other = _squared_gap(boxes[first], point), _squared_gap(boxes[first + 1], point)
                stack[waiting], gaps[waiting] = first + (one < other), max(one, other)
                waiting += max(one, other) <= worth
                stack[waiting], gaps[waiting] = first + (one >= other), min(one, other)
                waiting += min(one, other) <= worth
        distances[row] = np.sqrt(best)
        t.put(surface[row], t.minus(point, found))
    return distances, surface
