"""Stairs, platforms, marks and large scenes, as the survey reads them."""

from dataclasses import replace

import numpy as np
import pytest

from mammos_blender.body.rotations import about
from mammos_blender.core.errors import PopulateError
from mammos_blender.scene.floor.walkable import overhang, walkable
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Geometry, Thing
from tests.scene.test_floor import region_at, sheet
from tests.support import houses
from tests.support.rooms import bed, box, chair, join, placed, room, sofa, table, wall

GROUND = sheet((-5e3, -5e3, -0.11), (5e3, -5e3, -0.11), (5e3, 5e3, -0.11), (-5e3, 5e3, -0.11))


def cell_at(floor, *point):
    return np.linalg.norm(floor.positions - point, axis=1).argmin()


def marked(scenery, thing, mark):
    owners = np.repeat([0, 1], [len(scenery.triangles), len(thing.triangles)])
    things = Thing("Scenery", np.eye(4)), Thing("Thing", np.eye(4), mark=mark)
    return replace(join(scenery, thing), things=things, owners=owners)


@pytest.mark.parametrize(
    "name", ["straight", "open_risers", "dog_leg", "spiral", "platform", "sunken", "ramp", "tilted"]
)
def test_levels_join_at_any_rotation(name):
    geometry, *ends = houses.turned(getattr(houses, name)(), 0.8 * len(name))
    scene = survey(geometry)
    cells = [cell_at(scene.floor, *end) for end in ends]
    assert scene.floor.positions[cells] == pytest.approx(np.array(ends), abs=0.03)
    assert scene.floor.region[cells[0]] == scene.floor.region[cells[1]] >= 0
    assert not scene.floor.stairs[cells].any()
    assert not scene.seats and not scene.beds


@pytest.mark.parametrize("name", ["dog_leg", "ramp"])
def test_all_between_two_storeys_is_for_passing_only(name):
    geometry, _, above = getattr(houses, name)()
    floor = survey(geometry).floor
    between = walkable(floor) & (floor.positions[:, 2] > 0.05) & (floor.positions[:, 2] < above[2] - 0.05)
    assert between.sum() > 400 and floor.stairs[between].all()


def test_the_middle_of_a_tread_is_its_steadiest_place():
    floor = survey(houses.straight()[0]).floor
    edge, middle, below = (cell_at(floor, *at) for at in ((-1.42, 1, 0.9), (-1.3, 1, 0.9), (-3.2, 0, 0)))
    assert overhang(floor, np.array([edge, middle, below])) == pytest.approx([0.225, 0.125, 0])


def test_rounded_nosings_leave_no_gap():
    def tread(number):
        x, top = 0.27 * number - 2, 0.18 * (number + 1)
        return houses.prism([(x, 0), (x + 0.07, 0), (x + 0.07, 1.5), (x, 1.5)], 0, [top - 0.1, top, top, top - 0.1])

    parts = (
        *map(tread, range(5)),
        placed(houses.flight(4, width=1.5), (-1.93, 0.75)),
        box((-0.85, -1.5, 0), (3, 1.5, 0.9)),
    )
    floor = survey(placed(join(room(6, 3, 3.5), *parts), heading=np.pi)).floor
    assert region_at(floor, 2.6, 0.8, 0) == region_at(floor, -1, 0, 0.9) >= 0


def test_a_flight_that_leads_nowhere_is_walkable_and_no_seat():
    scene = survey(join(room(6, 4, 3.5), placed(houses.flight(6, going=0.36), (0.84, 0))))
    assert region_at(scene.floor, 2.1, 0, 0.72) == region_at(scene.floor, -2, 0, 0) >= 0
    assert not scene.seats


def test_low_things_are_no_steps_on_to_furniture():
    plinth = join(box((0.6, -1.3, 0), (3, 1.3, 0.2)), placed(bed(height=0.24), (1.9, 0, 0.2)))
    crates = (
        box((-2, -0.4, 0), (-1.5, 0.4, 0.2)),
        box((-1.5, -0.4, 0), (-1, 0.4, 0.4)),
        table((-0.6, 0), 0, 0.8, 2, 0.6),
    )
    floor = survey(join(room(6, 5), plinth, *crates)).floor
    assert floor.positions[walkable(floor), 2].max() < 0.21
    assert region_at(floor, -1.75, 0, 0.2) == -1


def test_furniture_stands_on_its_own_level():
    """A sofa in a pit with its back to the step, and a chair at the very edge above it."""
    upper, steps = box((0, -3, 0), (4, 3, 0.36)), placed(houses.flight(1, going=0.3), (-0.3, 2.4))
    scene = survey(join(room(8, 6, 3), upper, steps, sofa((-0.4, -1.5), np.pi), placed(chair(), (0.25, 0.8, 0.36))))
    found = {(round(seat.floor, 2), round(seat.edge[2], 2)) for seat in scene.seats if seat.backrest}
    assert found == {(0, 0.42), (0.36, 0.81)}


def test_a_tilted_floor_is_one_storey_with_its_furniture_off_it():
    turn, level = about((0, 1, 0), np.radians(3)), join(room(16, 5), bed((6.9, 0), width=1.8), sofa((-6, 0)))
    scene = survey(Geometry(level.vertices @ turn.T, level.triangles))
    floor = scene.floor
    assert set(floor.region) == {-1, 0} and not floor.stairs[walkable(floor)].any()
    assert np.abs(floor.positions[walkable(floor)] @ turn[:, 2]).max() < 0.005
    assert [bed.sofa for bed in scene.beds].count(False) == 1


@pytest.mark.parametrize(
    "zone",
    [
        box((-1, -1, 0), (1, 1, 2.7)),
        sheet((-1, -1, -0.02), (1, -1, -0.02), (1, 1, -0.02), (-1, 1, -0.02)),
        Geometry(room(1.8, 1.8, 1).vertices, room(1.8, 1.8, 1).triangles[12:]),
    ],
    ids=["box", "plane", "fence"],
)
def test_keep_out_closes_its_own_storey_and_is_not_solid(zone):
    scene = survey(marked(join(room(5, 4), placed(room(5, 4), (0, 0, 2.7))), zone, "keep_out"))
    assert region_at(scene.floor, 0, 0, 0) == region_at(scene.floor, 1.08, 0, 0) == -1
    assert min(region_at(scene.floor, 1.5, 0, 0), region_at(scene.floor, 0, 0, 2.7)) >= 0
    assert scene.field.cast(np.array([0, 0, 0.5]), np.array([3, 0, 0.5])) == pytest.approx(2.5)


def test_keep_out_over_the_whole_floor_names_the_cure():
    with pytest.raises(PopulateError, match="Keep Out leave no room"):
        survey(marked(room(3, 3), box((-9, -9, 0), (9, 9, 1)), "keep_out"))


@pytest.mark.parametrize(("mark", "height"), [("obstacle", 0.002), ("obstacle", 0.15), ("seat", 0.2), ("bed", 0.2)])
def test_a_marked_top_is_no_floor(mark, height):
    top = box((0, -2, 0), (3, 2, height))
    assert region_at(survey(join(room(6, 4), top)).floor, 1.5, 0, height) >= 0
    assert region_at(survey(marked(room(6, 4), top, mark)).floor, 1.5, 0, height) == -1


def test_the_ground_beyond_an_open_door_is_outdoors():
    shell = join(box((-3, -2.1, -0.1), (3, 2.1, 0)), wall((3, 0), length=4.2), wall((-3, 0), length=4.2, door=0))
    sides = (wall((0, y), np.pi / 2, 6, door=0) for y in (-2.1, 2.1))
    floor = survey(placed(join(shell, *sides, GROUND), heading=0.5)).floor
    x, y, _ = np.abs(floor.positions @ about((0, 0, 1), 0.5)).T
    assert floor.region.max() == 0
    assert floor.outdoors[(x > 3.2) | (y > 2.3)].all() and not floor.outdoors[(x < 2.4) & (y < 2)].any()


def test_far_buildings_are_both_read_and_the_ground_between_is_not():
    furnished, stray = join(room(4, 3), chair()), box((0, 0, -0.1), (1, 1, 1))
    scene = survey(join(furnished, placed(furnished, (212, 212)), placed(stray, (-3e3, 0)), GROUND))
    assert min(region_at(scene.floor, 1.2, 0, 0), region_at(scene.floor, 213.2, 212, 0)) >= 0
    assert len(scene.floor.region) < 2 * 14**2 * 400 and scene.floor.positions[:, 0].min() > -8
    assert len(scene.seats) == 2


def test_a_long_diagonal_building_has_each_seat_once():
    chairs = [chair((x, 0.6), -np.pi / 2) for x in np.linspace(-33, 33, 23)]
    scene = survey(placed(join(room(70, 2), *chairs), heading=np.pi / 4))
    assert set(scene.floor.region) == {-1, 0}
    assert len(scene.seats) == 23


@pytest.mark.parametrize(("side", "storeys"), [(30, 12), (65, 3)])
def test_too_much_floor_is_refused(side, storeys):
    tower = join(*(placed(room(side, side), (0, 0, 2.7 * number)) for number in range(storeys + 1)))
    with pytest.raises(PopulateError, match=r"about 1\d,\d00 square metres .* at most 10,000 .* Ignore"):
        survey(tower)
