"""The survey's compiled loops against plain references."""

import numpy as np
import pytest
from scipy.spatial import cKDTree

from mammos_blender.scene.floor.cell_clearance import FARTHEST, _row_by_row
from mammos_blender.scene.floor.clipping import cut_all
from mammos_blender.scene.floor.columns import GAP, _merge
from mammos_blender.scene.floor.tops import Tops, _near, components
from mammos_blender.scene.triangles import areas, bounds, groups
from mammos_blender.scene.types import RISER


def clipped(polygon, axis, side, limit):
    """The part of a polygon on one side of a plane."""
    kept = []
    for a, b in zip(polygon, polygon[1:] + polygon[:1], strict=True):
        over_a, over_b = side * (a[axis] - limit), side * (b[axis] - limit)
        kept += [a] * int(over_a <= 0)
        if over_a * over_b < 0:
            kept.append(a + (b - a) * over_a / (over_a - over_b))
    return kept


def test_triangles_are_cut_as_polygons_are_clipped():
    rng = np.random.default_rng(0)
    corners = rng.uniform(-1, 6, (60, 1, 3)) + rng.normal(size=(60, 3, 3)) * rng.choice([0.1, 1, 9], (60, 1, 1))
    corners[::3, 2, :2] = corners[::3, 1, :2]  # walls with no thickness
    wanted, expected = rng.random((5, 6)) < 0.8, {}
    for owner, triangle in enumerate(corners):
        for place in np.argwhere(wanted):
            polygon = list(triangle)
            for axis, side in ((0, 1), (0, -1), (1, 1), (1, -1)):
                polygon = clipped(polygon, axis, side, place[axis] + side / 2)
            if polygon:
                expected[owner, place @ (6, 1)] = np.sort(np.array(polygon)[:, 2])[[0, -1]]
    owners, cells, parts = cut_all(corners, wanted)
    assert list(zip(owners, cells, strict=True)) == list(expected)
    np.testing.assert_allclose(parts[:, :2], list(expected.values()), atol=1e-9)
    assert np.abs(parts[:, 2:]).max() <= 0.5 + 1e-9


def test_parts_merge_into_spans_in_whatever_order_they_come():
    rng = np.random.default_rng(0)
    cells, low = rng.integers(0, 20, 400), rng.uniform(0, 2, 400)
    parts, spans = np.column_stack([low, low + rng.exponential(0.08, 400), rng.random(400)]), []
    for cell, (start, end, extra) in sorted(zip(cells, parts.tolist(), strict=True)):
        if spans and spans[-1][0] == cell and start <= spans[-1][2] + GAP:
            spans[-1][2:] = np.maximum(spans[-1][2:], (end, extra))
        else:
            spans.append([cell, start, end, extra])
    np.testing.assert_array_equal(np.column_stack(_merge(cells, parts, 25)), spans)


@pytest.mark.parametrize("count", [0, 1, 30, 3000])
def test_clearance_is_the_distance_to_the_nearest_obstacle(count):
    rng = np.random.default_rng(count)
    points = np.argwhere(rng.random((60, 50)) < 0.7) * 0.2
    obstacles = rng.uniform(-1, 11, (count, 2))
    obstacles[::2] = obstacles[::2].round()  # on one line, and on one spot
    expected = np.minimum(cKDTree(obstacles).query(points)[0], FARTHEST)
    np.testing.assert_allclose(_row_by_row(points, obstacles[np.argsort(obstacles[:, 1])]), expected, atol=1e-9)


def test_components_are_those_of_the_graph():
    rng = np.random.default_rng(0)
    onward = np.where(rng.random((2, 500)) < 0.3, rng.integers(0, 500, (2, 500)), -1)
    np.testing.assert_array_equal(components(*onward), groups(500, np.nonzero(onward >= 0)[1], onward[onward >= 0]))


def test_tops_are_found_within_a_riser():
    found = _near([3, 3, 5], [0.0, 2.5, 0.0], [2, 3, 3, 3, 5, 9], [0, 2.6, -0.1, 1, RISER + 0.01, 0], RISER)
    assert found.tolist() == [-1, 1, 0, -1, -1, -1]


def test_chosen_tops_keep_their_chosen_neighbours():
    neighbours = np.full((3, 8), -1)
    neighbours[0, :2], neighbours[2, 4] = (1, 2), 0
    kept = Tops(np.arange(3), np.zeros(3), np.ones(3), neighbours)[np.array([True, False, True])]
    assert kept.neighbours.tolist() == [[-1, 1, -1, -1, -1, -1, -1, -1], [-1, -1, -1, -1, 0, -1, -1, -1]]


def test_bounds_and_areas_of_triangles():
    corners = np.array([[(0, 0, 1), (3, 0, 1), (0, -4, 1)], [(0, 0, 0), (1, np.nan, 0), (0, 1, 2)]])
    np.testing.assert_array_equal(bounds(corners), (corners.min(1), corners.max(1)))
    assert areas(corners[:1]).tolist() == [6]
