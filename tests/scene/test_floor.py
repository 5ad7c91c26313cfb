import numpy as np
import pytest

from mammos_blender.body.rotations import about
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import direction, length, unit
from mammos_blender.scene.floor.walkable import nearest_cell, walkable
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import CELL, Geometry
from tests.support.rooms import bed, box, join, placed, room, sofa, table, wall

TURN = np.radians(37)


def region_at(floor, *point):
    cell, distance = nearest_cell(floor, np.array(point, float))
    return floor.region[cell] if distance < CELL else -1


def sheet(*corners):
    """A fan of triangles with no thickness."""
    return Geometry(np.array(corners, float), np.array([(0, i, i + 1) for i in range(1, len(corners) - 1)]))


def test_clearances_are_true_to_two_centimetres_in_a_turned_room():
    floor = survey(placed(join(room(4, 3), box((1, -1.5, 0), (2, 1.5, 0.4))), (3, -2, -7.3), TURN)).floor
    x, y, z = ((floor.positions - (3, -2, -7.3)) @ about((0, 0, 1), TURN))[walkable(floor)].T
    walls = np.minimum(2 - abs(x), 1.5 - abs(y))
    assert abs(z).max() < 1e-6
    assert abs(floor.clearance[walkable(floor)] - np.minimum(walls, 1 - x)).max() < 0.02
    assert abs(floor.upper_clearance[walkable(floor)] - walls).max() < 0.02


def test_neighbours_lie_along_their_headings():
    floor = survey(room(3, 3)).floor
    for number in range(8):
        cells = np.flatnonzero(floor.neighbours[:, number] >= 0)
        steps = floor.positions[floor.neighbours[cells, number]] - floor.positions[cells]
        assert len(cells) > 0.9 * len(floor.region)
        assert np.allclose(unit(steps), direction(number * np.pi / 4))
        assert length(steps).max() < 1.5 * CELL


@pytest.mark.parametrize(("door", "joined"), [(0.8, True), (0.3, False), (0.0, False)])
def test_rooms_join_through_a_door_that_shoulders_pass(door, joined):
    floor = survey(join(room(5, 3), wall(length=3, door=door))).floor
    left, right = region_at(floor, -1.5, 0, 0), region_at(floor, 1.5, 0, 0)
    assert min(left, right) >= 0
    assert (left == right) == joined


def test_legs_sidle_between_low_furniture():
    low = [box((-0.3, side * 0.2, 0), (0.3, side * 1.5, 0.42)) for side in (-1, 1)]
    floor = survey(placed(join(room(5, 3), *low), heading=TURN)).floor
    assert set(floor.region) == {-1, 0}
    assert region_at(floor, *(1.5 * direction(TURN))) == region_at(floor, *(-1.5 * direction(TURN))) == 0


def test_a_wall_without_thickness_blocks_but_its_triangles_over_a_door_do_not():
    shut = sheet((0, -1.5, 0), (0, 1.5, 0), (0, 1.5, 2.6), (0, -1.5, 2.6))
    arch = [sheet((0, side * 1.5, 2.6), (0, side * 0.5, 0), (0, side * 1.5, 0)) for side in (-1, 1)]
    arch.append(sheet((0, -1.5, 2.6), (0, 1.5, 2.6), (0, 1.5, 1.5)))
    assert survey(join(room(5, 3), shut)).floor.region.max() == 1
    assert survey(join(room(5, 3), *arch)).floor.region.max() == 0


def test_a_rug_is_walked_over_at_its_own_height():
    floor = survey(join(room(4, 3), box((-0.5, -1.5, 0), (0.5, 1.5, 0.03)))).floor
    cell, _ = nearest_cell(floor, np.zeros(3))
    assert floor.region.max() == 0
    assert floor.positions[cell, 2] == pytest.approx(0.03)
    assert floor.clearance[cell] > 1.45


def test_tops_roofs_and_insides_are_no_floor():
    wardrobe = box((-3.9, 1.7, -0.01), (-2.1, 2.4, 2.2))
    furniture = table((0, -1.2), length=5.5, width=2.0), bed((2.9, 1.5), width=1.9), sofa((-1, 1.2)), wardrobe
    floor = survey(join(room(8, 5, ceiling=True), *furniture)).floor
    assert abs(floor.positions[:, 2]).max() < 1e-6
    assert [region_at(floor, *at, 0) for at in ((0, -1.2), (2.9, 1.5), (-1, 1.2), (-3, 2.05))] == [-1] * 4
    assert region_at(floor, 0.6, 1.2, 0) >= 0


def test_a_point_finds_its_own_storey():
    floor = survey(join(room(4, 3), placed(room(4, 3), (0, 0, 2.7)))).floor
    cells, distances = nearest_cell(
        floor, np.array([[0, 0, 0.5], [0, 0, 1.9], [0, 0, 2.6], [3, 0, 3.2]]), walkable(floor)
    )
    assert floor.positions[cells, 2] == pytest.approx([0, 0, 2.7, 2.7])
    assert floor.region[cells[0]] != floor.region[cells[2]]
    assert distances == pytest.approx([0, 0, 0, 1.22], abs=CELL)


@pytest.mark.parametrize("away", [(0, 0, 344e3), (344e3, 0, 0), (-2e5, 3e5, -1e5)])
def test_a_far_stray_changes_nothing(away):
    alone = survey(room(4, 3)).floor
    floor = survey(join(room(4, 3), placed(box((0, 0, 0), (0.2, 0.2, 0.3)), away))).floor
    assert walkable(floor).sum() == pytest.approx(walkable(alone).sum(), rel=0.04)


def test_endless_ground_is_read_only_near_the_building():
    ground = sheet((-5e3, -5e3, -0.3), (5e3, -5e3, -0.3), (5e3, 5e3, -0.3), (-5e3, 5e3, -0.3))
    scene = survey(join(room(3, 3), ground))
    assert region_at(scene.floor, 0, 0, 0) >= 0
    assert abs(scene.floor.positions).max() < 6
    assert scene.field.cast(np.array([4.0, 0, 0]), np.array([4.0, 0, -1])) == pytest.approx(0.3)


def test_a_sky_box_neither_widens_the_search_nor_makes_a_room_of_the_roof():
    floor = survey(join(room(3, 3, ceiling=True), box((-30, -30, -0.1), (30, 30, 40)))).floor
    assert region_at(floor, 0, 0, 0) >= 0
    assert abs(floor.positions[:, :2]).max() < 6 and floor.positions[:, 2].max() < 1


def test_a_bare_floor_ends_at_its_edge():
    floor = survey(sheet((-2, -2, 0), (2, -2, 0), (2, 2, 0), (-2, 2, 0))).floor
    assert abs(floor.clearance - (2 - abs(floor.positions[:, :2]).max(1))).max() < 0.03


@pytest.mark.parametrize(
    "geometry",
    [
        Geometry(np.zeros((0, 3)), np.zeros((0, 3), int)),
        Geometry(np.outer(range(3), (1.0, 1, 0)), np.array([[0, 1, 2]])),
        Geometry(np.full((3, 3), np.nan), np.array([[0, 1, 2]])),
        wall(),
        Geometry(room().vertices / (4, 7, 4), room().triangles),
    ],
)
def test_no_floor_names_the_cure(geometry):
    with pytest.raises(PopulateError, match="Add a floor"):
        survey(geometry)
