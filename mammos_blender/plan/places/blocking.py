"""Whether people at rest leave a way for the others.

If nobody cuts the floor in two within a few metres of where they settle, then no crowd cuts it at all. So each group
is tested only against its neighbourhood as it is placed, and the whole floor is looked at once at the end.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from ...cast.action_table import Posture
from ...core.compiled import Bools1, Floats1, Floats2, Ints1, kernel
from ...core.numeric import Bools, Floats, Ints, length
from ..floor.walkways import Walkways
from .candidates import Places
from .occupation import BLOCKS, Occupation, body_spots
from .step_links import Key

NEIGHBOURHOOD = 2.6  # metres round a group within which there must be a way past it
RIM = 0.25  # metres; the band along a neighbourhood's edge, from which the floor goes on
EASE = 0.1  # metres more than BLOCKS, with which people pass without brushing
DOORSTEP = 0.2  # metres past their own room within which people find the free floor
POCKET = 20  # nodes, about half a square metre, that may be cut off in a corner
PLUG_COST = 5.0
PLUG_FOR_GOOD_COST = 12.0
# Weights of flaws, beside 1 for a shared place or a metre of missing walk.
WALLED_OFF = 3.0  # unless people move in a certain order
TRAPPED = 100.0  # in any order


@kernel
def _spread(
    first_edge: Ints1, heads: Ints1, points: Floats2, free: Bools1, seeds: Ints1, centre: Floats1, radius: float
) -> Ints:
    """For each node, a number from 1 that it shares with all that the same seeds reach; or 0.

    Only free nodes within `radius` metres of the centre are walked.
    """
    part, stack = np.zeros(len(points), np.int32), np.empty(len(points), np.int32)
    parts = 0
    for seed in seeds:
        if free[seed] and not part[seed]:
            parts += 1
            part[seed], stack[0], size = parts, seed, 1
            while size:
                size -= 1
                for edge in range(first_edge[stack[size]], first_edge[stack[size] + 1]):
                    node = heads[edge]
                    if free[node] and not part[node]:
                        x, y, z = points[node, 0] - centre[0], points[node, 1] - centre[1], points[node, 2] - centre[2]
                        if x * x + y * y + z * z < radius * radius:
                            part[node], stack[size] = parts, node
                            size += 1
    return part


def _around(ways: Walkways, seeds: Ints, centre: Floats, radius: float) -> Ints:
    """The nodes within `radius` metres of a centre that are reached from the seeds without going further off."""
    free = np.ones(len(ways.points), bool)
    return np.flatnonzero(_spread(ways.first_edge, ways.heads, ways.points, free, seeds, centre, radius) > 0)


def _parts(ways: Walkways, nodes: Ints) -> Ints:
    """For each node of the walkways: which connected part of these `nodes` it is in, from 1; or 0."""
    free = np.zeros(len(ways.points), bool)
    free[nodes] = True
    return _spread(ways.first_edge, ways.heads, ways.points, free, nodes, np.zeros(3), np.inf)


def plugs(ways: Walkways, new: Floats, blockers: Floats, others: Floats) -> bool:
    """Whether `new` people cut a way that the `blockers` left open, are shut in, or shut one of the `others` in.

    Each row is a body's spot and the metres from it within which nobody passes.
    """
    centre = new[:, :3].mean(0)
    radius = length(new[:, :3] - centre).max() + NEIGHBOURHOOD
    nodes = _around(ways, ways.tree.query(new[:, :3])[1], centre, radius)
    points = ways.points[nodes]
    rim = length(points - centre) > radius - RIM
    blockers = blockers[length(blockers[:, :3] - centre) < radius + blockers[:, 3]]
    others = others[length(others[:, :3] - centre) < radius - 1.0]
    was_free = (cdist(blockers[:, :3], points) >= blockers[:, 3:]).all(0)
    is_free = was_free & (cdist(new[:, :3], points) >= new[:, 3:]).all(0)
    before, after = (_parts(ways, nodes[free])[nodes] for free in (was_free, is_free))
    onward = rim & is_free
    if len(np.unique(after[onward])) > len(np.unique(before[onward])):
        return True
    led_on, leads_on = _leading_on(before, rim), _leading_on(after, rim)
    if (led_on & is_free & ~leads_on).sum() > POCKET:
        return True
    doorsteps, own = (cdist(people[:, :3], points) < people[:, 3:] + DOORSTEP for people in (others, new))
    shut_in = (doorsteps & led_on).any(1) & ~(doorsteps & leads_on).any(1)
    return bool(shut_in.any() or not (own & leads_on).any(1).all())


def _leading_on(part: Ints, rim: Bools) -> Bools:
    """The nodes from which one gets to the rim, or in a small room to most of its floor."""
    sizes = np.bincount(part, part > 0)
    leads = sizes == sizes.max()
    leads[part[rim]], leads[0] = True, False
    return leads[part]


def plugging_cost(ways: Walkways, occupation: Occupation, keys: Sequence[Key], places: Places) -> float:
    """Of these steps in these places, one row for each. Who stays for good is held against the others who do."""
    wishes = occupation.wishes
    actions = [wishes.action(key) for key in keys]
    if all(action.pin is not None for action in actions):
        return 0.0
    stayer = next(filter(wishes.is_last, keys), None)
    rivals = occupation.rivals(stayer or keys[0])
    blockers = rivals[wishes.last[rivals] if stayer else wishes.rivals(keys[0], leeway=0.0)[rivals]]
    people = np.column_stack([occupation.bodies, occupation.blocks + EASE])
    new = np.column_stack([body_spots(places), [BLOCKS[action.posture] + EASE for action in actions]])
    return (PLUG_FOR_GOOD_COST if stayer else PLUG_COST) * plugs(ways, new, people[blockers], people[rivals])


def walled_off(ways: Walkways, occupation: Occupation) -> dict[Key, float]:
    """The steps of a finished arrangement that cannot be reached or left, and how grave that is."""
    wishes, flaws = occupation.wishes, defaultdict[Key, float](float)
    walks = [key for key in wishes.keys if key[1]]
    # Most can be let past before a last anchor is taken, but not those who leave a partner in it.
    for key, stuck in _cut_walks(ways, occupation, list(filter(wishes.is_last, wishes.keys)), walks):
        left = (key[0], key[1] - 1)
        shut_in = any(map(wishes.is_last, wishes.group[left]))
        flaws[left if shut_in else stuck] += TRAPPED if shut_in else WALLED_OFF
    # Nor can those who begin in an interaction make way for their partners.
    waiting = [key for key in wishes.keys if not key[1] and (len(wishes.group[key]) > 1 or wishes.is_last(key))]
    joining = [key for key in walks if any(not number for _, number in wishes.group[key])]
    for key, _ in _cut_walks(ways, occupation, waiting, joining):
        flaws[key] += TRAPPED
    return dict(flaws)


def _cut_walks(ways: Walkways, occupation: Occupation, still: list[Key], walks: list[Key]) -> list[tuple[Key, Key]]:
    """Those of `walks` that cannot be made while the `still` steps are held, each with its end that has less room."""
    if not walks:
        return []
    row, free = occupation.wishes.row, np.ones(len(ways.points), bool)
    rows = [row[key] for key in still]
    for near in ways.tree.query_ball_point(occupation.bodies[rows], occupation.blocks[rows]):
        free[near] = False
    part = _parts(ways, np.flatnonzero(free))
    sizes, nearest = np.bincount(part), ways.tree.query(occupation.spots)[1]

    def exits(key: Key) -> set[int]:
        spot, node = occupation.spots[row[key]], nearest[row[key]]
        if occupation.wishes.action(key).posture is not Posture.STANDING:
            node = ways.gateway(spot)
        around = [node] if part[node] else _around(ways, np.array([node]), spot, occupation.blocks[row[key]] + DOORSTEP)
        return set(part[around].tolist()) - {0}

    found = {end: exits(end) for end in {(who, number - back) for who, number in walks for back in (0, 1)}}
    ends = [(key, (key[0], key[1] - 1)) for key in walks]
    return [
        (key, min(key, origin, key=lambda end: sizes[list(found[end])].sum()))
        for key, origin in ends
        if not found[key] & found[origin]
    ]
