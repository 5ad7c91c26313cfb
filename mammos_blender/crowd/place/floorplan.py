"""Who takes which floor, so that nobody is put where they would touch somebody, shut them in or close a way."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from ...core.compiled import Bools1, Ints1, kernel
from ...core.numeric import Floats, Ints, ease, length
from ...plan.floor.doorways import distance_to
from ...plan.floor.traffic import PASSING, UPRIGHT, Stop
from ...plan.floor.walkways import Walkways

APART = {True: 0.68, False: 0.95}  # metres between the footprints of strangers, by whether both are seated
KNEES_APART = 0.17  # metres
NEIGHBOURHOOD = 3.5  # metres between two spots, beyond which their people cannot affect each other
PORCH = 1.0  # metres round a spot, within which open floor has to be found to leave it
HEM = 1.4  # and within which its person narrows the way
AIR = 0.04  # metres kept between somebody who rises and their neighbour
DETOUR = 2000  # nodes, or about 45 square metres, within which there has to be a way round somebody
POCKET = 80  # nodes, or nearly 2 square metres, that may be cut off behind somebody


@dataclass(frozen=True, eq=False)
class Plot:
    """The floor that one person takes for one stay."""

    stop: Stop
    footprint: Floats  # (N, 3) as in `Places`
    seated: bool
    shuts: Ints  # the nodes that nobody can pass meanwhile
    hems: Ints  # those at which two cannot pass each other
    porch: Ints  # those round its spot
    knees: Floats | None = None  # (2, 3) a sitter's, which reach beyond the footprint under a table

    @property
    def is_bare(self) -> bool:
        """Whether it is no more than somebody standing."""
        return not self.seated and self.stop.swept is self.stop.held

    def knocks_knees(self, other: "Plot") -> bool:
        return not (self.knees is None or other.knees is None or cdist(self.knees, other.knees).min() > KNEES_APART)

    def for_good(self) -> "Plot":
        """For a sitter who never gets up, and so needs no way out."""
        return replace(self, stop=replace(self.stop, swept=self.stop.held), porch=self.porch[:0])


class Floorplan:
    """A plot is held from when its person sets off for it until they set off for the next, and then stays warm."""

    def __init__(self, ways: Walkways) -> None:
        self._ways = ways
        self.shut, self.hemmed = np.zeros((2, len(ways.points)), np.int16)  # by how many plots, for each node
        self._edges = ways.first_edge, ways.heads
        self._plots: list[Plot] = []
        self._spots, self._free_at = np.zeros((0, 3)), np.zeros(0)  # for each; infinite while it is held

    def plot(self, stop: Stop, footprint: Floats | None = None) -> Plot:
        """A sitter has a footprint."""
        ways, around = self._ways, np.zeros(len(self.shut), bool)
        reach = max(HEM, (length(stop.held.centres - stop.spot) + stop.held.radii).max() + UPRIGHT + PASSING)
        near = np.array(ways.tree.query_ball_point(stop.spot, reach), int)
        apart = length(ways.points[near] - stop.spot)
        around[near] = apart < PORCH
        porch = flood(*self._edges, around, near[apart.argmin()], len(near)) if len(near) else near
        shuts = near[stop.held.gap(ways.points[near]) < PASSING]
        seated = footprint is not None
        return Plot(stop, stop.spot[None] if footprint is None else footprint, seated, shuts, near, porch)

    def take(self, plot: Plot) -> None:
        self._plots.append(plot)
        self._spots, self._free_at = np.vstack([self._spots, plot.stop.spot]), np.append(self._free_at, np.inf)
        self._count(plot, 1)

    def release(self, plot: Plot, free_at: float) -> None:
        self._free_at[self._plots.index(plot)] = free_at
        self._count(plot, -1)

    def retake(self, plot: Plot) -> None:
        self._free_at[self._plots.index(plot)] = np.inf
        self._count(plot, 1)

    def _count(self, plot: Plot, more: int) -> None:
        self.shut[plot.shuts] += more
        self.hemmed[plot.hems] += more

    def forget(self, now: float) -> None:
        """Drop the plots that have gone cold."""
        kept = np.flatnonzero(self._free_at > now)
        self._plots, self._spots, self._free_at = [self._plots[i] for i in kept], self._spots[kept], self._free_at[kept]

    def nearest(self, points: Floats) -> Floats:
        """Metres from each point to the nearest spot, or NEIGHBOURHOOD if that is less."""
        return distance_to(self._spots, points, NEIGHBOURHOOD)

    def elbow_room(self, points: Floats, arrivals: Floats) -> tuple[Floats, Floats]:
        """For each point (N, 3): metres to the nearest spot that is not free by then, and how crowded it is around."""
        low, high = points.min(0) - NEIGHBOURHOOD, points.max(0) + NEIGHBOURHOOD
        near = ((self._spots > low) & (self._spots < high)).all(1)
        apart = np.where(self._free_at[near] > arrivals[:, None], cdist(points, self._spots[near]), np.inf)
        return apart.min(1, initial=np.inf), ease(apart, NEIGHBOURHOOD, 0).sum(1)

    def is_clear(self, footprint: Floats, arrival: float) -> bool:
        """What can be said of `admits` before a sitter has a plot."""
        others = self._near(footprint[0], arrival)
        return all(cdist(footprint, other.footprint).min() >= APART[other.seated] for other in others)

    def admits(self, plots: Sequence[Plot], arrival: float) -> bool:
        """Whether people who belong together can be there from that time on."""
        for plot in plots:
            for other in self._near(plot.stop.spot, arrival):
                if other.is_bare and plot.is_bare:
                    if math.dist(plot.stop.spot, other.stop.spot) < APART[False]:
                        return False
                    continue
                if cdist(plot.footprint, other.footprint).min() < APART[plot.seated and other.seated]:
                    return False
                pairs = (plot.stop, other.stop), (other.stop, plot.stop)
                if plot.knocks_knees(other) or any(one.swept.grown(AIR).touches(two.held) for one, two in pairs):
                    return False
        return self._leaves_ways(plots)

    def _near(self, point: Floats, time: float) -> list[Plot]:
        near = (length(self._spots - point) < NEIGHBOURHOOD) & (self._free_at >= time)
        return [self._plots[index] for index in np.flatnonzero(near)]

    def _leaves_ways(self, plots: Sequence[Plot]) -> bool:
        """The open floor round them must stay in one piece, apart from pockets, with everybody's porch on it."""
        passable, lost = self.shut == 0, np.concatenate([plot.shuts for plot in plots])
        lost = lost[passable[lost]]
        passable[lost] = False
        seen, pieces = ~passable, list[Ints]()
        while (rim := _beside(*self._edges, lost, seen)) >= 0:
            pieces.append(flood(*self._edges, passable, rim, DETOUR))
            seen[pieces[-1]] = True
            pieces.sort(key=len)
            if len(pieces) > 1 and len(pieces[-2]) > POCKET:
                return False
        if not pieces or len(pieces[-1]) <= POCKET:
            return not pieces and not any(len(plot.porch) for plot in plots)
        main, gone = np.zeros((2, len(passable)), bool)
        main[pieces[-1]], gone[np.concatenate([lost, *pieces[:-1]])] = True, True
        others = {other for plot in plots for other in self._near(plot.stop.spot, np.inf) if gone[other.porch].any()}
        return all(main[plot.porch].any() for plot in (*plots, *others) if len(plot.porch))


@kernel
def flood(first_edge: Ints1, heads: Ints1, passable: Bools1, start: int, most: int) -> Ints:
    """The nodes that can be reached from `start`, nearest first, and at most so many."""
    found, seen = np.empty(most, np.int64), np.zeros(len(passable), np.bool_)
    found[0], seen[start] = start, True
    done, count = 0, 1
    while done < count < most:
        for edge in range(first_edge[found[done]], first_edge[found[done] + 1]):
            head = heads[edge]
            if passable[head] and not seen[head] and count < most:
                found[count], seen[head] = head, True
                count += 1
        done += 1
    return found[:count]


@kernel
def _beside(first_edge: Ints1, heads: Ints1, nodes: Ints1, barred: Bools1) -> int:
    """One neighbour of those nodes that is not barred, or -1."""
    for node in nodes:
        for edge in range(first_edge[node], first_edge[node + 1]):
            if not barred[heads[edge]]:
                return heads[edge]
    return -1
