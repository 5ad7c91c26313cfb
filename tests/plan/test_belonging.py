"""Which floor people are put on, where there is a choice."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.stages import anchors_of
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.job.shot_constraints import Lens, ShotConstraints
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.site import surveyed
from mammos_blender.scene.survey import survey
from tests.support.rooms import box, chair, join, placed, room
from tests.support.talkers import figure

SQUARE = box((-12, -12, -0.2), (12, 12, 0))


def spots(geometry, pin=None, **constraints):
    cast = Cast(tuple(Person(name, (Step("stand", at=pin),)) for name in "AB"[: 1 if pin else 2]))
    options = PlanOptions(constraints=ShotConstraints(**constraints))
    anchors = anchors_of(surveyed(geometry), cast, [figure(who).body for who in range(len(cast.people))], options)
    return np.array([own[0].spot for own in anchors])


def camera_at(*position):
    """Looking along +X, with a wide lens."""
    view = np.array([[0, -1, 0, 0], [0, 0, 1, 0], [1, 0, 0, -0.2], [1, 0, 0, 0.0]])
    view[:, 3] -= view[:, :3] @ position
    return (Lens("Camera", view, np.array(position, float), np.array([1.0, 0, 0])),)


@pytest.mark.parametrize("building", [box((-5, -6, -0.1), (5, 6, 4)), room(10, 12, 15, ceiling=True)])
def test_nobody_is_put_inside_an_empty_building_on_a_square(building):
    assert (np.abs(spots(join(SQUARE, building))[:, :2]) > (5, 6)).any(1).all()


def test_a_furnished_room_on_a_ground_plane_is_where_people_are():
    assert (np.abs(spots(join(SQUARE, room(ceiling=True), chair((2, 1))))[:, :2]) < (3, 2.5)).all()


def test_a_sealed_box_that_is_the_whole_scene_is_a_room():
    assert spots(box((-3, -3, 0), (3, 3, 3)))[:, 2] == pytest.approx(0)


def test_nobody_is_put_on_a_suspended_ceiling():
    offices = box((-0.06, -4, 0), (0.06, 4, 2.6)), box((-6, -0.06, 0), (6, 0.06, 2.6))
    building = join(room(12, 8, 5.4, ceiling=True), *offices, box((-6, -4, 2.6), (6, 4, 2.64)))
    assert spots(building)[:, 2] == pytest.approx(0)


@pytest.mark.parametrize("side", [-1, 1])
def test_of_two_shut_rooms_that_with_the_camera_or_the_characters_is_taken(side):
    rooms = join(room(10, 5, ceiling=True), box((-0.05, -2.5, 0), (0.05, 2.5, 2.6)))
    assert (side * spots(rooms, filming=camera_at(2.5 * side - 2, 0, 1.6))[:, 0] > 0).all()
    assert (side * spots(rooms, gathered=np.array([[2.5 * side, 0, 0]]))[:, 0] > 0).all()


def test_a_vast_ground_is_read_where_the_pins_and_the_camera_are():
    ground = join(box((-2000, -2000, -1), (2000, 2000, 0)), placed(room(), (0, 0, 0.01)))
    pin = (300.0, -150.0, 0.0)
    assert spots(replace(ground, needed=np.array([[pin, pin]])), pin)[0] == pytest.approx(pin, abs=0.03)
    assert np.abs(survey(ground).floor.positions).max() < 10
