import numpy as np
import pytest
from rooms import bed, box, chair, join, lounge, placed, room, sofa, table

from mammos_blender.body.rotations import about
from mammos_blender.numeric import direction, length, wrap
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Geometry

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


DECOYS = {
    "coffee table": table(height=0.42),
    "table against the wall": table((1.7, 0), length=0.6, height=0.45),
    "box on a table": join(table(length=1.0, height=0.42), box((0, -0.2, 0.42), (0.25, 0.2, 0.8))),
    "television": join(box((1.5, -0.8, 0), (2, 0.8, 0.48)), box((1.9, -0.55, 0.52), (1.94, 0.55, 1.15))),
    "stairs": join(*(box((0.28 * step, -0.5, 0), (2, 0.5, 0.18 * (step + 1))) for step in range(7))),
    "stool by a table": join(table(), table((-0.85, 0), length=0.4, width=0.4, height=0.45)),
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
    assert [seat.edge for seat in scene.seats if not (on_sofa and seat.edge[0] > 1.6)] == []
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


def test_winding_and_order_mean_nothing():
    geometry = lounge()
    shuffled = np.random.default_rng(0).permuted(geometry.triangles[::-1], axis=1)
    one, other = survey(geometry), survey(Geometry(geometry.vertices, shuffled))
    assert np.allclose(one.floor.positions, other.floor.positions)
    assert np.allclose(one.floor.clearance, other.floor.clearance, atol=0.03)
    assert len(one.seats) > 10
    assert np.allclose([seat.edge for seat in one.seats], [seat.edge for seat in other.seats], atol=1e-3)
