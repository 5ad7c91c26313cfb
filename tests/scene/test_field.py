import numpy as np
import pytest

from mammos_blender.body.rotations import about
from mammos_blender.core.numeric import length, unit
from mammos_blender.scene.field.bed_relief import relief_of
from mammos_blender.scene.field.box_tree import build_tree
from mammos_blender.scene.field.patches import field_of
from mammos_blender.scene.survey import survey
from mammos_blender.scene.triangles import closest
from mammos_blender.scene.types import FIELD_RANGE, Geometry
from tests.support.rooms import bed, box, join, placed, room

TURN = about((0, 0, 1), 0.6)
LOW, HIGH = np.array([-0.4, -0.3, 0.7]), np.array([0.4, 0.3, 1.2])


@pytest.fixture(scope="module")
def field():
    return survey(placed(join(room(), box(LOW, HIGH)), heading=0.6)).field


@pytest.fixture(scope="module")
def outside():
    """Points round the floating box, in its own frame, and the true distance of each to it or to the floor."""
    points = np.random.default_rng(0).uniform((-1.2, -1.2, 0), (1.2, 1.2, 1.9), (3000, 3))
    to_box = length(points - np.clip(points, LOW, HIGH))
    return points[to_box > 0], np.minimum(to_box, points[:, 2])[to_box > 0]


def test_distance_is_good_to_two_centimetres(field, outside):
    points, true = outside
    error = field.distance(points @ TURN.T) - np.minimum(true, FIELD_RANGE)
    assert error.min() > -1e-9 and error.max() < 0.02 and error.mean() < 0.01


@pytest.mark.parametrize("within", [0.1, 0.5])
def test_nearest_is_good_to_half_a_millimetre(field, outside, within):
    points, true = outside[0] @ TURN.T, outside[1]
    distances, surface = field.nearest(points, within)
    near, far = true < within - 0.005, true > within
    assert distances[near] == pytest.approx(true[near], abs=0.0005)
    assert length(surface - points)[near] == pytest.approx(distances[near])
    assert np.isinf(distances[far]).all() and np.array_equal(surface[far], points[far])


def test_rays_stop_at_the_first_surface_from_either_side(field):
    rng = np.random.default_rng(1)
    starts, ways = rng.uniform(LOW, HIGH, (5000, 3)), unit(rng.normal(size=(5000, 3)))
    true = np.maximum((LOW - starts) / ways, (HIGH - starts) / ways).min(1)
    hits = field.cast(starts @ TURN.T, (starts + 0.3 * ways) @ TURN.T)
    assert hits == pytest.approx(np.where(true < 0.3, true, np.inf))
    assert field.cast(np.array([0, 0, 2.0]), np.array([0, 0, -1.0])) == pytest.approx(0.8)


def test_the_tree_finds_what_trying_every_triangle_finds():
    rng = np.random.default_rng(2)
    corners = rng.uniform(-1, 1, (600, 1, 3)) + rng.normal(size=(600, 3, 3)) * rng.choice([0, 0.01, 0.2], (600, 1, 1))
    corners[:40, 2], corners[40:60] = corners[:40, 1], corners[60]  # slivers, and a heap of twins
    points = rng.uniform(-1.3, 1.3, (200, 3))
    true = length(closest(points[:, None], corners) - points[:, None]).min(1)
    assert build_tree(corners).nearest(points, 9.0, tolerance=0.0)[0] == pytest.approx(true)


def test_an_empty_field_and_points_that_are_no_numbers_meet_nothing(field):
    lost, plain = np.full((1, 3), np.nan), np.ones((1, 3))
    for each, point in ((field, lost), (field_of(np.zeros((0, 3, 3))), plain)):
        assert np.isinf(each.cast(point, -point)) and np.isinf(each.nearest(point, 0.5)[0])


def test_queries_keep_their_shape(field):
    for shape in ((), (0,), (2, 4)):
        points = np.ones((*shape, 3))
        distances, surface = field.nearest(points, 0.3)
        assert field.distance(points).shape == field.cast(points, points).shape == distances.shape == shape
        assert surface.shape == points.shape


def test_a_beds_relief_is_signed_and_sees_a_wall_without_thickness():
    screen = Geometry(np.array([[-3, 0.9, 0], [3, 0.9, 0], [0, 0.9, 5.0]]), np.array([[0, 1, 2]]))
    scene = survey(join(room(), bed(), screen))
    points = np.array([[0, 0, 0.56], [0, 0, 0.46], [0, -0.78, 0.3], [0, -0.65, 0.3], [0, 0.95, 0.9]])
    assert relief_of(scene, scene.beds[0]).distance(points) == pytest.approx(
        [0.06, -0.04, 0.08, -0.05, -0.05], abs=0.02
    )
