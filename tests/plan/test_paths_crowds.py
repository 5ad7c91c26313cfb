"""Crowds in the timeline, and the compiled loops under it."""

from dataclasses import replace
from functools import cache
from itertools import groupby

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from benchmarks import swaps
from benchmarks.stages import scheduled
from mammos_blender.cast.types import Shot
from mammos_blender.core.numeric import FPS, length, runs
from mammos_blender.plan.floor.graph_search import SHUT, weave
from mammos_blender.plan.floor.traffic import Ledger, discs
from mammos_blender.plan.floor.walkways import UNSTEERED, follow, lay_walkways
from mammos_blender.plan.timeline.hurrying import LONG_STORY
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.floor.walkable import nearest_cell
from tests.plan.test_paths import WEST, inputs, nearest, play, speeds, stand, surveyed

LAYOUTS = pytest.mark.parametrize("layout", [swaps.DOOR, swaps.CORRIDOR], ids=["door", "corridor"])


@cache
def swapped(layout, seed):
    return swaps.plan_swap(layout, *swaps.places(layout, seed), seed)


def halts(way):
    """Where somebody stands still for a second or more between their two steps."""
    leave, arrive = way.visits[0].leave, way.visits[1].arrive
    still = runs(speeds(way)[leave:arrive] < 0.01)
    return [way.position[leave + first] for first, last in still if last - first > FPS and first]


@LAYOUTS
@pytest.mark.parametrize("seed", range(2))
def test_twenty_people_swap_sides(layout, seed):
    plan = swapped(layout, seed)
    assert np.array_equal([way.position[-1] for way in plan.itineraries], swaps.places(layout, seed)[1])
    assert nearest(plan) > 0.58
    assert len(plan.itineraries[0].heading) < (60 + 4 * layout.depth) * FPS


@LAYOUTS
def test_a_crowd_passes_in_platoons(layout):
    ways = swapped(layout, 0).itineraries
    crossings = sorted((np.abs(way.position[:, 0]).argmin(), way.position[0, 0] > 0) for way in ways)
    platoons = [[frame for frame, _ in each] for _, each in groupby(crossings, lambda crossing: crossing[1])]
    assert 3 <= len(platoons) <= 7
    assert 0.9 < np.median(np.concatenate([np.diff(each) for each in platoons])) / FPS < 1.8


@LAYOUTS
def test_people_queue_beside_the_opening_and_not_in_it(layout):
    spots = np.abs([spot for way in swapped(layout, 0).itineraries for spot in halts(way)])
    away = length(spots - [layout.depth / 2, 0, 0])
    assert len(spots) >= 10
    assert spots[:, 0].min() > layout.depth / 2
    assert 0.9 < away.min() < np.median(away) < 3


def test_a_queue_moves_up():
    waits = (halts(way) for layout in (swaps.DOOR, swaps.CORRIDOR) for way in swapped(layout, 0).itineraries)
    moves = [length(spots[0]) - length(spots[-1]) for spots in waits if len(spots) > 1]
    assert len(moves) >= 2 and np.median(moves) > 0.5


def test_somebody_with_long_to_wait_walks_up_to_the_door():
    stream = [[stand(-1.2 - 0.8 * n, y), stand(3.4 - 0.75 * n, 1.5)] for n, y in enumerate((-1.4, 1.4, -1.4, 1.4))]
    plan = play("door", *stream, [(stand(3.4, -1.4, WEST), None, 3.0), stand(-3.4, 0, WEST)])
    (spot,) = halts(plan.itineraries[-1])
    assert 0.9 < length(spot) < 2.6
    assert nearest(plan) > 0.6


def test_a_long_story_hurries_as_it_goes():
    scene, cast, bodies, anchors = inputs("hall", [(stand(2 * (-1) ** n, 0), None, 0.5) for n in range(LONG_STORY + 2)])
    easy = len(play("hall", [(anchor, None, 0.5) for anchor in anchors[0][:11]]).itineraries[0].heading)
    shot = Shot(frames=round(0.92 * easy * (LONG_STORY + 1) / 10))
    plan = scheduled(scene, replace(cast, shot=shot), bodies, anchors, PlanOptions())
    assert (plan.late, len(plan.itineraries[0].heading)) == (0, shot.frames)


def test_the_baseline_is_measured_like_the_timeline(monkeypatch):
    monkeypatch.setattr(swaps, "SIDE", 1)
    rows = swaps.swap_rows(1)
    assert [row.succeeded for row in rows if row.planner == "Timeline" or "0.22" in row.planner] == [1] * 4
    assert all(0.4 < row.closest < 5 for row in rows)
    assert swaps.table(rows).count("\n") == len(rows) + 1


def test_a_flood_finds_the_cheapest_routes():
    ways, rng = lay_walkways(surveyed("door").floor), np.random.default_rng(0)
    toll = ways.toll + rng.uniform(0, 2, len(ways.toll)) + SHUT * (length(ways.points - [2, 0, 0]) < 0.7)
    start, goal = ways.gateway(np.array([-3, 1, 0])), ways.gateway(np.array([3.4, 0, 0]))
    open_toll = np.where(toll < SHUT, toll, np.inf)
    costs = ways.lengths * (open_toll[ways.tails] + open_toll[ways.heads]) / 2
    true = dijkstra(csr_matrix((costs, ways.heads, ways.first_edge)), indices=goal)
    flood = ways.flood(start, goal, toll)
    assert flood.costs[flood.reached] == pytest.approx(true[flood.reached])
    assert (flood.route[0], flood.route[-1]) == (start, goal)
    assert len(flood.reached) < len(ways.flood(start, goal, toll, spare=100).reached) == np.isfinite(true).sum()
    assert ways.flood(start, goal, toll, limit=true[start] - 0.1).route is None


def test_the_timed_search_goes_round_only_those_who_are_there():
    ways = lay_walkways(surveyed("hall").floor)
    start, goal = (ways.gateway(np.array([x, 0, 0])) for x in (-3, 3))
    remaining = ways.flood(start, goal, ways.toll, spare=100).costs
    graph = ways.points, ways.first_edge, ways.heads, ways.lengths, ways.toll, UNSTEERED
    body, first_body = np.array([[0, 0, 0, 0.7]]), np.array([0, 1, 1])  # there in the first slot only

    def closest(clock):
        parents = weave(*graph, remaining, np.full(len(remaining), 0.01), start, clock, 100.0, body, first_body)[1]
        return length(ways.points[follow(parents, goal)]).min()

    assert closest(0.0) > 0.7 > 0.2 > closest(1.0)


def test_pairs_and_the_ledger_miss_nobody():
    rng, ledger = np.random.default_rng(0), Ledger()
    batches = [discs(rng.normal(rng.uniform(-9, 9, 3) * [1, 1, 0], 0.5, (9, 3)), 0.3, 0, n) for n in range(40)]
    for batch in batches:
        ledger.add(batch)
    points = rng.uniform(-3, 3, (70, 3)) * [1, 1, 0.1]
    near = ledger.about(points, 0.6, 10)
    found = np.column_stack(near.pairs(points, 0.4, 0.2))
    assert sorted(found.tolist()) == np.argwhere(cdist(points, near.centres) < 0.9).tolist()
    assert len(found) == sum((cdist(points, batch.centres) < 0.9).sum() for batch in batches[10:]) > 0
    assert len(near.radii) < 30 * 9


def test_the_ground_is_looked_up_by_storey():
    floor = surveyed("storeys").floor
    ground, rng = lay_walkways(floor).ground, np.random.default_rng(0)
    points = rng.uniform((-2.9, -1.4, 0), (2.9, 1.4, 0.2), (200, 3)) + np.outer(np.arange(200) % 2, (0, 0, 2.8))
    cells, (room, height) = nearest_cell(floor, points)[0], ground.nearest(points)
    assert height == pytest.approx(floor.positions[cells, 2])
    assert room == pytest.approx(np.minimum(floor.clearance, floor.upper_clearance - 0.08)[cells])
    between, slope = ground.room(points)
    assert between == pytest.approx(room, abs=0.05)
    assert (ground.room(points + np.array([1e-7, 0, 0]))[0] - between) / 1e-7 == pytest.approx(slope[:, 0], abs=1e-3)
    assert ground.nearest(np.array([[50.0, 0, 0], [0, 0, 1.4]]))[0].tolist() == [0, 0]
