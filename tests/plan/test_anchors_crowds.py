"""Many people and long stories: doorways and stairs stay free, ways stay open, and nothing is worked out twice."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage

from benchmarks.stages import anchors_of
from mammos_blender.actions.sit import ways_on
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.numeric import direction, length
from mammos_blender.core.seeds import Seeds
from mammos_blender.plan.floor.doorways import narrows, no_waiting
from mammos_blender.plan.places.candidates import standing_places
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Thing
from tests.support.diners import dining, objects, sit_at, tucked
from tests.support.rooms import box, chair, join, lounge, placed, room, table, wall
from tests.support.talkers import figure

STAND, SIT = Step("stand"), Step("sit")


def doorways(site):
    """(D, 3) points on the floor, 10 cm apart, that lie in doorways."""
    found = narrows(site)
    return site.floor.positions[found.cells[found.doorway]]


def place(scene, people, seed=0):
    cast = Cast(tuple(Person(f"P{who}", tuple(steps)) for who, steps in enumerate(people)))
    return anchors_of(scene, cast, [figure(who % 4).body for who in range(len(people))], PlanOptions(Seeds(seed)))


def chatting(count):
    return [[STAND, Step("stand", interaction=1 + who // 2), STAND] for who in range(count)]


def spots(people):
    return np.array([[anchor.spot for anchor in anchors] for anchors in people])


@cache
def two_rooms(door=0.9, turn=0.0):
    return survey(placed(join(room(8, 5), wall(door=door)), heading=turn))


@pytest.mark.parametrize(("door", "turn"), [(0.7, 0.0), (0.9, 0.0), (0.9, 0.4), (1.2, 0.2), (1.7, 0.4)])
def test_a_doorway_is_found_at_any_angle_and_nothing_else_is(door, turn):
    scene = two_rooms(door, turn)
    assert len(doorways(scene)) and np.abs(doorways(scene) @ direction(turn)).max() < 0.45
    away, walkable = length(scene.floor.positions), scene.floor.region >= 0
    assert no_waiting(scene)[walkable & (away < 0.8)].all()
    assert not no_waiting(scene)[away > 1.0 + door / 2].any()


def test_neither_a_gap_beside_a_table_nor_a_corridor_is_a_doorway():
    assert not len(doorways(survey(join(room(), table((0, 1.0), width=1.0)))))
    assert not len(doorways(survey(room(8, 1.2))))


def test_nobody_stays_in_a_doorway_even_in_a_crowd():
    assert length(spots(place(two_rooms(), chatting(20)))).min() > 0.85


def test_no_place_to_stand_is_on_the_stairs_or_at_their_ends():
    flight = [box((0.28 * step, -0.5, 0), (1.4, 0.5, 0.18 * (step + 1))) for step in range(5)]
    scene = survey(join(room(8, 4, 4), *flight, box((1.4, -2, 0), (4, 2, 0.9))))
    x, y, z = standing_places(scene).spot.T
    assert set(z.round(2)) == {0, 0.9}
    assert np.hypot(x - np.clip(x, 0, 1.12), y - np.clip(y, -0.3, 0.3)).min() > 0.5


@pytest.mark.parametrize("seed", range(3))
def test_those_who_stay_leave_a_way_along_a_corridor(seed):
    last = spots(
        place(survey(room(16, 1.6)), [[STAND]] * 4 + [[Step("stand", 1 + who // 2)] for who in range(6)], seed)
    )
    grid = np.stack(np.meshgrid(np.arange(-7.7, 7.7, 0.03), np.arange(-0.58, 0.59, 0.02), indexing="ij"), -1)
    parts = ndimage.label(length(grid[:, :, None] - last[:, 0, :2]).min(-1) > 0.62)[0]
    assert set(parts[70]) & set(parts[-70]) - {0}  # 2 m from each end


def test_the_next_place_is_near_on_foot_and_not_just_behind_a_long_wall():
    scene = survey(join(room(30, 7), box((-15, -0.05, 0), (13, 0.05, 2.6))))
    people = spots(place(scene, chatting(12)))
    for start, end in (walk for person in people for walk in pairwise(person)):
        via = start if start[1] * end[1] > 0 or max(start[0], end[0]) > 13 else np.array([13, 0, 0])
        assert 1.5 < length(via - start) + length(end - via) < 10
    assert np.ptp(people[..., 0]) > 12


def test_a_long_story_uses_places_again_and_fits_each_seat_once(monkeypatch):
    fitted, seated_pose = [], ways_on.seated_pose

    def counted(field, body, seat, *more, **named):
        fitted.append((body, seat))
        return seated_pose(field, body, seat, *more, **named)

    monkeypatch.setattr(ways_on, "seated_pose", counted)
    scene = survey(join(room(), chair((-2, 1)), chair((-2, -1))))
    people = place(scene, [[Step("stand", seconds=20), Step("sit", seconds=20)] * 12 + [STAND]] * 2)
    assert len(fitted) == len(set(fitted)) <= 3
    assert length(spots(people)[0] - spots(people)[1]).min() > 0.62


def test_what_was_solved_before_changes_nothing():
    people, used = [[SIT, STAND, Step("lie")], [STAND, SIT, STAND]], survey(lounge())
    place(used, people[::-1], seed=1)
    place(used, people, seed=2)
    for ours, fresh in zip(place(used, people), place(survey(lounge()), people), strict=True):
        assert all(np.array_equal(a.pose.rotations, b.pose.rotations) for a, b in zip(ours, fresh, strict=True))
        assert np.array_equal(spots([ours]), spots([fresh]))


def test_the_right_chair_moves_after_an_empty_was_added_before_it():
    scene = dining({"Chair": tucked()})
    place(scene, [[sit_at(-0.12, 0)]])
    old = scene.geometry
    new = replace(old, things=(Thing("A pin", np.eye(4)), *old.things), owners=old.owners + 1)
    ((anchor,),) = place(replace(scene, geometry=new), [[sit_at(-0.12, 0)]])
    assert [new.things[load.thing].name for load in anchor.routine.moves] == ["Chair"]


def test_two_may_be_pinned_to_each_others_places():
    here, there = (Step("stand", at=(x, 0.0, 0.0)) for x in (-2.0, 2.0))
    ann, ben = spots(place(two_rooms(), [[here, there], [there, here]]))
    assert np.allclose(ann, ben[::-1], atol=1e-3)


def test_the_only_seat_in_a_closet_is_taken_last():
    closet = box((1.5, 0.5, 0), (4, 0.6, 2.6)), wall((1.5, 1.5), length=2.0)
    scene = survey(objects({"All": join(room(8, 5), *closet, chair((3.6, 1.5), np.pi), chair((-3.5, 0)))}))
    start = Step("stand", at=(0.0, 1.5, 0.0))
    assert all(place(scene, [[start, SIT]], seed)[0][1].spot[0] < 0 for seed in range(6))
    assert spots(place(scene, [[SIT], [SIT]]))[..., 0].max() > 2
