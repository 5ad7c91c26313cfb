import numpy as np
import pytest

from mammos_blender.body.rotations import about
from mammos_blender.core.numeric import direction, length, wrap
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Geometry
from tests.support.perches import ball, bench, cushion, drum, marked, mattress, office_chair, stool
from tests.support.rooms import bed, box, chair, join, lounge, placed, room, sofa, table

TURN = np.radians(37)


def furnished(*furniture):
    return survey(join(room(4, 4), *furniture))


def armchair():
    arms = [box((-0.23, side * 0.19, 0.6), (0.23, side * 0.25, 0.65)) for side in (-1, 1)]
    posts = [box((0.19, side * 0.19, 0.45), (0.23, side * 0.25, 0.6)) for side in (-1, 1)]
    return join(chair(), *arms, *posts)


@pytest.mark.parametrize("model", [chair(), armchair()])
@pytest.mark.parametrize("heading", [0, 0.2, TURN, 2.4, -1.9])
def test_a_chair_gives_one_seat_that_faces_away_from_its_back(model, heading):
    (seat,) = furnished(placed(model, (0.31, 0.17), heading)).seats
    assert abs(wrap(seat.heading - heading)) < np.radians(3)
    assert length(seat.edge - (0.31, 0.17, 0.45) - 0.23 * direction(heading)) < 0.02
    assert (seat.depth, seat.floor) == pytest.approx((0.42, 0), abs=0.015)


def test_chairs_are_found_against_a_wall_and_under_a_table():
    seats = furnished(chair((-1.76, 1.2)), chair((-0.75, 0)), table()).seats
    assert sorted(seat.edge[0] for seat in seats) == pytest.approx([-1.53, -0.52], abs=0.02)
    assert [seat.heading for seat in seats] == pytest.approx([0, 0], abs=0.05)
    assert seats[0].piece != seats[1].piece


def test_a_sofa_gives_a_row_clear_of_its_arms_and_cushions():
    seats = furnished(placed(join(sofa(), box((-0.2, 0.65, 0.42), (0.2, 1, 0.6))), heading=TURN)).seats
    ahead, aside, _ = (np.array([seat.edge for seat in seats]) @ about((0, 0, 1), TURN)).T
    assert ahead == pytest.approx(0.4, abs=0.015)
    assert -0.78 < aside.min() < -0.6 and 0.25 < aside.max() < 0.43
    assert np.diff(np.sort(aside)) == pytest.approx(0.1, abs=0.02)
    assert len({seat.piece for seat in seats}) == 1


@pytest.mark.parametrize("heading", np.radians([0, 14, 37, 53, 75]))
def test_each_wing_of_a_corner_sofa_faces_its_own_way(heading):
    wing = join(box((0, 0, 0), (0.8, 2.2, 0.45)), box((0, 0, 0), (0.2, 2.2, 0.85)))
    other = Geometry(wing.vertices[:, [1, 0, 2]], wing.triangles)
    fillet = placed(box((-0.1, -0.1, 0), (0.1, 0.1, 0.45)), (0.8, 0.8), np.pi / 4)
    seats = survey(join(room(), placed(placed(join(wing, other, fillet), (-1, -1)), heading=heading))).seats
    ahead = (np.array([seat.edge for seat in seats]) @ about((0, 0, 1), heading))[:, :2] + 1
    turns = np.array([wrap(seat.heading - heading) for seat in seats])
    for axis, turn in ((1, 0), (0, np.pi / 2)):
        clear = ahead[:, axis] > 1.15
        assert clear.sum() >= 6 and turns[clear] == pytest.approx(turn, abs=0.1)


DECOYS = {
    "coffee table": table(height=0.42),
    "table against the wall": table((1.7, 0), length=0.6, height=0.45),
    "box on a table": join(table(length=1.0, height=0.42), box((0, -0.2, 0.42), (0.25, 0.2, 0.8))),
    "television": join(box((1.5, -0.8, 0), (2, 0.8, 0.48)), box((1.9, -0.55, 0.52), (1.94, 0.55, 1.15))),
    "stairs": join(*(box((0.28 * step, -0.5, 0), (2, 0.5, 0.18 * (step + 1))) for step in range(7))),
    "side table": table(length=0.55, width=0.55, height=0.5),
    "narrow coffee table by a sofa": join(sofa((1.3, 0), np.pi), table((0.2, 0), np.pi / 2, 1.0, 0.42, 0.42)),
    "box": box((0, 0, 0), (0.4, 0.4, 0.45)),
    "sill": box((1.7, -1, 0), (2, 1, 0.5)),
    "open stairs": join(
        *(box((0.27 * n, -0.5, 0.2 * n + 0.16), (0.27 * n + 0.3, 0.5, 0.2 * n + 0.2)) for n in range(7))
    ),
    "open shelves": join(*(table((1.8, 0), np.pi / 2, 1.0, 0.35, z) for z in (0.45, 0.8, 1.15))),
    "plant on a stand": join(stool(height=0.6), box((-0.08, -0.08, 0.6), (0.08, 0.08, 0.9))),
    "gym ball": ball(0.32),
    "desk with a screen": join(table(length=0.7, width=1.2), box((-0.15, -0.27, 0.85), (-0.12, 0.27, 1.2))),
    "box by a counter": join(box((0, -1, 0), (0.6, 1, 0.9)), box((-0.45, -0.25, 0), (0, 0.25, 0.45))),
    "box by a low wall": join(box((0, -1.5, 0), (0.12, 1.5, 1.0)), box((-0.45, -0.25, 0), (0, 0.25, 0.45))),
    "side table behind a sofa": join(sofa((1.3, 0)), table((0.65, 0), length=0.45, width=0.45, height=0.5)),
    "shelves": join(
        *(box((0, -0.2, z), (0.5, 0.2, z + 0.02)) for z in (0.4, 0.9)), box((0.5, -0.2, 0), (0.52, 0.2, 1))
    ),
    "platform": box((0, -0.8, 0), (2, 0.8, 0.5)),
    "long table with a box": join(table(length=2, width=1, height=0.74), box((0.6, -0.4, 0.74), (0.9, 0.4, 0.85))),
}


@pytest.mark.parametrize("name", DECOYS)
def test_decoys_are_neither_seats_nor_beds(name):
    scene = furnished(DECOYS[name])
    on_sofa = name.endswith("sofa")
    assert [
        seat.edge for seat in scene.seats if not (on_sofa and seat.backrest and 0.15 < abs(seat.edge[0] - 1.3) < 0.45)
    ] == []
    assert len(scene.beds) == on_sofa


@pytest.mark.parametrize(("heading", "width"), [(0, 1.4), (TURN, 0.9), (-2.5, 2.0)])
def test_a_bed_has_a_head_end_and_two_sides(heading, width):
    scene = survey(join(room(), bed((0.1, 0.2), heading, width=width)))
    (found,) = scene.beds
    assert scene.seats == () and not found.sofa
    assert abs(wrap(found.heading - heading)) < 0.03
    assert (*found.centre, found.length, found.width) == pytest.approx((0.1, 0.2, 0.5, 2, width), abs=0.03)
    assert {round(float(wrap(side.heading - heading)), 1) for side in found.sides} == {-1.6, 1.6}
    for side in found.sides:
        assert (side.edge - found.centre) @ direction(side.heading) == pytest.approx(width / 2, abs=0.025)


def test_a_bed_in_a_corner_has_one_free_side():
    (found,) = furnished(bed((0.94, 1.55), width=0.9), box((1.5, 0.65, 0), (2, 1.08, 0.52))).beds
    assert found.width == pytest.approx(0.9, abs=0.04)
    assert [side.heading for side in found.sides] == pytest.approx([-np.pi / 2] * len(found.sides), abs=0.03)
    assert len(found.sides) >= 8


def test_only_a_long_sofa_is_a_bed():
    (found,) = furnished(sofa()).beds
    assert found.sofa and (found.length, found.width) == pytest.approx((2, 0.6), abs=0.03)
    assert furnished(sofa(length=1.3)).beds == ()


@pytest.mark.parametrize("heading", [0, TURN, 2.4])
@pytest.mark.parametrize(("height", "gap"), [(0.45, 0.25), (0.66, 0.08)])
def test_a_chair_hidden_under_a_desk_is_found(heading, height, gap):
    desk = table((0.22 + (gap < 0.1) * 0.1, 0), length=0.8, width=1.4, height=height + gap + 0.04)
    (seat,) = furnished(placed(join(chair(height=height), desk), heading=heading)).seats
    assert seat.backrest and abs(wrap(seat.heading - heading)) < np.radians(8)
    assert length(seat.edge - (0, 0, height) - 0.23 * direction(heading)) < 0.04


def test_an_oversized_sofa_gives_a_row():
    backs = [box((-0.4, -1, 0), (-0.2 - 0.02 * n, 1, 0.86 + 0.11 * n)) for n in range(4)]
    seats = furnished(placed(join(box((-0.2, -1, 0), (0.4, 1, 0.74)), *backs), heading=TURN)).seats
    assert len(seats) > 12
    assert [(seat.heading, seat.edge[2]) for seat in seats] == [pytest.approx((TURN, 0.74), abs=0.04)] * len(seats)


@pytest.mark.parametrize("heading", [0, TURN, -2.0])
@pytest.mark.parametrize("height", [0.45, 0.76])
def test_a_stool_faces_its_table(heading, height):
    bar = table((1.15, 0.2), length=0.6, width=1.6, height=height + 0.3)
    (seat,) = furnished(placed(join(stool(height=height), bar), heading=heading)).seats
    assert not seat.backrest and abs(wrap(seat.heading - heading)) < np.radians(8)
    assert length(seat.edge - (0, 0, height) - 0.18 * direction(heading)) < 0.04


def test_a_bench_is_sat_on_from_its_free_long_sides():
    both = furnished(bench(heading=TURN)).seats
    assert {round(float(wrap(seat.heading - TURN)), 1) for seat in both} == {-1.6, 1.6}
    assert not any(seat.backrest for seat in both)
    one = furnished(bench((0, 1.8))).seats
    assert len(one) == len(both) / 2 >= 10
    assert [seat.heading for seat in one] == pytest.approx([-np.pi / 2] * len(one), abs=0.03)


SLIGHT_BACKS = {
    "low": join(table(length=0.44, width=0.44, height=0.45), box((-0.22, -0.22, 0.45), (-0.19, 0.22, 0.6))),
    "low, on a post": office_chair(pad=(0.08, 0.2)),
    "high on a post": office_chair(pad=(0.36, 0.5)),
}


@pytest.mark.parametrize("name", SLIGHT_BACKS)
@pytest.mark.parametrize("desk", [[], [table((0.5, 0), length=0.8, width=1.4)]])
def test_a_chair_with_a_slight_back_faces_away_from_it(name, desk):
    (seat,) = furnished(placed(join(SLIGHT_BACKS[name], *desk), heading=TURN)).seats
    assert seat.backrest and abs(wrap(seat.heading - TURN)) < np.radians(8)
    assert seat.depth == pytest.approx(0.41, abs=0.04)


@pytest.mark.parametrize("pouffe", [drum(0.25, 0, 0.42), cushion(0.5, 0.5, 0, 0.4), cushion(0.8, 0.6, 0.03, 0.44)])
def test_a_pouffe_is_a_seat_even_beside_a_sofa(pouffe):
    seats = furnished(sofa((-1.5, 0)), placed(pouffe, (0.1, 0.3), TURN)).seats
    own = [seat for seat in seats if not seat.backrest]
    assert own and all(abs(seat.edge[2] - pouffe.vertices[:, 2].max()) < 0.015 for seat in own)


@pytest.mark.parametrize(("middle", "sides"), [(0, 2), (1.77, 1)])
def test_a_solid_bench_is_sat_on_from_its_free_sides(middle, sides):
    seats = furnished(placed(box((-0.22, -0.9, 0), (0.22, 0.9, 0.45)), (middle, 0))).seats
    assert len({round(seat.heading, 1) % 6.2 for seat in seats}) == sides and len(seats) > 10 * sides


@pytest.mark.parametrize(("height", "width"), [(0.14, 0.9), (0.18, 1.4), (0.24, 1.6)])
def test_a_mattress_on_the_floor_is_a_bed_and_no_dais(height, width):
    scene = survey(join(room(), placed(mattress(height, width), heading=TURN)))
    (found,) = scene.beds
    assert (found.centre[2], found.length, found.width) == pytest.approx((height, 2, width), abs=0.05)
    assert abs(wrap(found.heading - TURN)) < 0.05 and found.sides
    assert scene.floor.positions[:, 2].max() < 0.05


@pytest.mark.parametrize("name", ["box", "sill", "gym ball", "coffee table", "platform"])
def test_what_is_marked_as_a_seat_gives_one_on_its_top(name):
    thing = DECOYS[name]
    seats = survey(marked(room(4, 4), (thing, "seat"))).seats
    assert seats and all(abs(seat.edge[2] - thing.vertices[:, 2].max()) < 0.05 and seat.floor == 0 for seat in seats)
    assert all(np.abs(seat.edge + 0.3 * direction(seat.heading))[:2].max() < 2 for seat in seats)


def test_marked_parts_make_one_seat_that_faces_away_from_their_back():
    parts = box((-0.2, -0.22, 0), (0.2, 0.22, 0.45)), box((-0.26, -0.22, 0), (-0.2, 0.22, 0.63))
    (seat,) = survey(marked(room(4, 4), *((placed(part, heading=TURN), "seat") for part in parts))).seats
    assert seat.backrest and abs(wrap(seat.heading - TURN)) < 0.15


def test_marking_a_chair_as_a_seat_changes_nothing():
    (seat,), (plain,) = survey(marked(room(4, 4), (chair(), "seat"))).seats, furnished(chair()).seats
    assert seat.edge == pytest.approx(plain.edge)


def test_a_box_marked_as_a_bed_has_its_head_at_the_wall():
    (found,) = survey(marked(room(4, 4), (DECOYS["platform"], "bed"))).beds
    assert (*found.centre, found.length, found.width) == pytest.approx((1, 0, 0.5, 2, 1.6), abs=0.05)
    assert abs(found.heading) < 0.03 and len(found.sides) > 20


def test_what_is_marked_as_an_obstacle_is_neither():
    things = (sofa((-1.2, -2.05), np.pi / 2), "obstacle"), (bed((1.95, 0.8)), "obstacle"), (chair((-1, 1)), None)
    scene = survey(marked(room(), *things))
    assert scene.beds == () and [seat.edge[1] for seat in scene.seats] == pytest.approx([1], abs=0.02)


def test_winding_and_order_mean_nothing():
    geometry = lounge()
    shuffled = np.random.default_rng(0).permuted(geometry.triangles[::-1], axis=1)
    one, other = survey(geometry), survey(Geometry(geometry.vertices, shuffled))
    assert np.allclose(one.floor.positions, other.floor.positions)
    assert np.allclose(one.floor.clearance, other.floor.clearance, atol=0.03)
    assert len(one.seats) > 10
    assert np.allclose([seat.edge for seat in one.seats], [seat.edge for seat in other.seats], atol=1e-3)
