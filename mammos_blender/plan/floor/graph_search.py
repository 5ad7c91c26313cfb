"""The two compiled searches of the walkways: over place alone, and over place and time."""

import math

import numpy as np

from ...core.compiled import Floats1, Floats2, Ints1, inline, kernel
from ...core.numeric import Floats, Ints

SHUT = 2.0**20  # a toll from which a node cannot be entered
STEERING = 0.8  # added to the cost of a metre in a direction that the Neural Mapper rules out
SHARPNESS = 5.0  # how fast a direction's score falls away from the network's own
PERSONAL_SPACE = 0.4  # metres of air between two people beyond which they ignore each other
CROWDING = 3.0  # added to the cost of a metre right beside somebody
GREED = 1.15  # on the timed search's heuristic: a slightly dearer route for far fewer expansions
EXPANSIONS = 2500  # after which a departure is given up
LONGEST_EDGE = 0.6  # metres


@inline
def _push(keys: Floats, items: Ints, size: int, key: float, item: int) -> int:
    """On to a binary heap. Gives its new size."""
    at = size
    while at > 0 and keys[(at - 1) // 2] > key:
        keys[at], items[at] = keys[(at - 1) // 2], items[(at - 1) // 2]
        at = (at - 1) // 2
    keys[at], items[at] = key, item
    return size + 1


@inline
def _drop_least(keys: Floats, items: Ints, size: int) -> int:
    size -= 1
    at, child = 0, 1
    while child < size:
        if child + 1 < size and keys[child + 1] < keys[child]:
            child += 1
        if keys[child] >= keys[size]:
            break
        keys[at], items[at] = keys[child], items[child]
        at, child = child, 2 * child + 1
    keys[at], items[at] = keys[size], items[size]
    return size


@inline
def _apart(points: Floats, one: int, others: Floats, other: int) -> float:
    x, y, z = points[one, 0] - others[other, 0], points[one, 1] - others[other, 1], points[one, 2] - others[other, 2]
    return math.sqrt(x * x + y * y + z * z)


@inline
def _metre(points: Floats, toll: Floats, wished: Floats, tail: int, head: int, length: float) -> float:
    """The cost of a metre along an edge. Steering adds the paper's 1 - m(p, q)."""
    cost = (toll[tail] + toll[head]) / 2
    if len(wished):
        cost += STEERING
        if wished[tail, 0] != 0 or wished[tail, 1] != 0:
            x, y = points[head, 0] - points[tail, 0], points[head, 1] - points[tail, 1]
            cost -= STEERING * math.exp(SHARPNESS * ((x * wished[tail, 0] + y * wished[tail, 1]) / length - 1))
    return cost


@kernel
def flood(
    points: Floats2,
    first_edge: Ints1,
    heads: Ints1,
    lengths: Floats1,
    toll: Floats1,
    wished: Floats2,
    goal: int,
    start: int,
    stretch: float,
    spare: float,
    limit: float,
) -> tuple[Floats, Ints, Ints]:
    """A* backwards from the goal, run on over all that a route `stretch` times the cheapest plus `spare` could use.

    It gives up at routes that cost more than `limit`.
    Gives each node's cost to the goal, its next node on the way, and the nodes reached. The others' cost is infinite.
    """
    costs, bounds, onward = np.empty(len(points)), np.empty(len(points)), np.empty(len(points), np.int64)
    for node in range(len(points)):
        costs[node], bounds[node], onward[node] = np.inf, np.inf, -1
    keys, items, reached = np.empty(len(heads) + 1), np.empty(len(heads) + 1, np.int64), np.empty(len(points), np.int64)
    keys[0], items[0], bounds[goal] = 0.0, goal, 0.0
    size, count = int(toll[goal] < SHUT), 0
    while size and keys[0] <= limit:
        node = items[0]
        size = _drop_least(keys, items, size)
        if costs[node] < np.inf:
            continue
        costs[node], reached[count] = bounds[node], node
        count += 1
        if node == start:
            limit = stretch * costs[node] + spare
        for edge in range(first_edge[node], first_edge[node + 1]):
            tail = heads[edge]
            if toll[tail] < SHUT and costs[node] + lengths[edge] < bounds[tail]:
                cost = costs[node] + lengths[edge] * _metre(points, toll, wished, tail, node, lengths[edge])
                if cost < bounds[tail] and costs[tail] == np.inf:
                    bounds[tail], onward[tail] = cost, node
                    size = _push(keys, items, size, cost + _apart(points, tail, points, start), tail)
    return costs, onward, reached[:count]


@kernel
def weave(
    points: Floats2,
    first_edge: Ints1,
    heads: Ints1,
    lengths: Floats1,
    toll: Floats1,
    wished: Floats2,
    remaining: Floats1,
    slowness: Floats1,
    start: int,
    clock: float,
    limit: float,
    bodies: Floats2,
    first_body: Ints1,
) -> tuple[float, Ints]:
    """A* for one departure among people who pass. Gives the cost, or infinity if over `limit`, and each node's parent.

    Time is counted in slots, and `slowness` in slots a metre. The rows of `bodies` from `first_body[slot]` on are the
    centres that are there in a slot, each with the distance at which a walker touches it.
    """
    costs, clocks, parents = np.empty(len(points)), np.empty(len(points)), np.empty(len(points), np.int64)
    for node in range(len(points)):
        costs[node] = np.inf
    keys, items, near = np.empty(len(heads) + 1), np.empty(len(heads) + 1, np.int64), np.empty(len(bodies), np.int64)
    keys[0], items[0], costs[start], clocks[start], parents[start] = 0.0, start, 0.0, clock, -1
    size, expanded = 1, 0
    while size and expanded < EXPANSIONS:
        node = items[0]
        size = _drop_least(keys, items, size)
        cost = costs[node]
        if cost < 0:
            continue
        if remaining[node] == 0:
            return cost, parents
        costs[node], count, slot = -1.0, 0, min(int(clocks[node]), len(first_body) - 2)
        expanded += 1
        for body in range(first_body[slot], first_body[slot + 1]):
            if _apart(points, node, bodies, body) < bodies[body, 3] + PERSONAL_SPACE + LONGEST_EDGE:
                near[count] = body
                count += 1
        for edge in range(first_edge[node], first_edge[node + 1]):
            head, length = heads[edge], lengths[edge]
            if cost + length >= costs[head] or cost + length + remaining[head] >= limit:
                continue
            gap = PERSONAL_SPACE
            for number in range(count):
                gap = min(gap, _apart(points, head, bodies, near[number]) - bodies[near[number], 3])
            crowding = CROWDING * (1 - gap / PERSONAL_SPACE) * (1 - gap / PERSONAL_SPACE)
            so_far = cost + length * (_metre(points, toll, wished, node, head, length) + crowding)
            if gap >= 0 and so_far < costs[head] and so_far + remaining[head] < limit:
                costs[head], clocks[head], parents[head] = so_far, clocks[node] + length * slowness[head], node
                size = _push(keys, items, size, so_far + GREED * remaining[head], head)
    return np.inf, parents
