"""Writing a cast for a scene, checked against what the planner makes of it."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from benchmarks.fill import KINDS, play
from benchmarks.stages import plan_of
from mammos_blender import Cast, Crowd, Mix, Person, PopulateError, Shot, Step
from mammos_blender.cast.action_table import Posture
from mammos_blender.cast.rules import MAX_STEPS, check_cast
from mammos_blender.core.seeds import Seeds
from mammos_blender.crowd.filling import write_and_play
from mammos_blender.crowd.place.floorplan import Floorplan, flood
from mammos_blender.crowd.terms import PinGrid, Terms
from mammos_blender.crowd.wish import USUAL_MIX, check_crowd, parse_mix
from mammos_blender.crowd.writing import plain_terms, write_cast
from mammos_blender.job.settings import Settings
from mammos_blender.plan.floor.traffic import standing_stop
from mammos_blender.plan.floor.walkways import lay_walkways
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.site import surveyed
from mammos_blender.scene.survey import survey
from tests.support import houses, rooms
from tests.support.talkers import figure
from tests.support.things import block, cylinder, leaf, scene_of

HALL = rooms.join(
    rooms.room(12, 8),
    rooms.wall(length=8),
    rooms.sofa((-3, -3.55), np.pi / 2),
    rooms.sofa((3, 3.55), -np.pi / 2),
    rooms.chair((-5.3, 2), 0.0),
    rooms.chair((-3.5, 2), np.pi),
)


def pins(cast, action="stand"):
    return np.array([step.at for person in cast.people for step in person.steps if step.action == action])


def played_in_hall(crowd, settings):
    terms = plain_terms(crowd, settings)
    return write_and_play(HALL, crowd, settings, terms, lambda cast, vet: play(HALL, cast, settings, vet))


@pytest.fixture(scope="module")
def played():
    return played_in_hall(Crowd(8, 60, Mix(sit=1, talk=1, walk=1)), Settings(1))


def test_the_story_has_the_duration_and_the_mix(played):
    written, story = played
    check_cast(written.cast)
    assert written.warnings == ()
    assert story.seconds == pytest.approx(60, abs=0.05)
    assert [story.shares[kind] for kind in ("sit", "talk", "walk")] == pytest.approx([0.3] * 3, abs=0.08)
    assert {len(members) for members in written.cast.interactions().values()} <= {2, 3, 4}


def test_people_begin_in_the_middle_of_things_and_out_of_step(played):
    story = played[1]
    assert {"sit", "talk"} <= {KINDS[index] for index in story.doing[:, :90].ravel()}
    assert all("walk" in {KINDS[index] for index in story.doing[:, frame]} for frame in (0, -1))
    setting_off = [itinerary.visits[0].leave for itinerary in story.plan.itineraries]
    assert len(set(setting_off)) == 8
    assert np.ptp(setting_off) > 300


def test_people_are_sent_off_so_that_some_walk_on_the_last_frame():
    story = played_in_hall(Crowd(10, 30, Mix(sit=2, talk=5, walk=3)), Settings(2))[1]
    assert KINDS.index("walk") in story.doing[:, -1]


def test_both_rooms_are_used_and_the_door_is_kept_free():
    casts = [write_cast(HALL, Crowd(12, 30), Settings(seed)).cast for seed in range(3)]
    spots = np.concatenate([pins(cast, action) for cast in casts for action in ("stand", "sit")])
    assert 0.3 < (spots[:, 0] > 0).mean() < 0.7
    assert np.hypot(spots[:, 0], spots[:, 1]).min() > 0.9


def test_a_seed_gives_one_cast():
    casts = [write_cast(HALL, Crowd(5, 30, Mix(talk=1, walk=1)), Settings(seed)).cast for seed in (0, 0, 1)]
    assert casts[0] == casts[1] != casts[2]


@pytest.mark.parametrize("activity", ["sit", "talk"])
def test_without_walking_people_stay_where_they_are(activity):
    written = write_cast(HALL, Crowd(4, 40, Mix(**{activity: 1})), Settings())
    assert [len(person.steps) for person in written.cast.people] == [1] * 4
    assert written.shares[activity] == pytest.approx(1)


def test_a_long_walk_keeps_within_the_limits():
    cast = write_cast(HALL, Crowd(1, 1800, Mix(walk=1)), Settings()).cast
    check_cast(cast)
    assert len(cast.people[0].steps) > MAX_STEPS / 2


def test_the_artists_own_keep_their_places_and_a_seat():
    host = Person("Host", (Step("stand", at=(3, 0, 0)), Step("sit")))
    people = (*(Person(name, (Step("stand"),)) for name in "ABCDEFGH"), host)
    terms = Terms(Cast(people, Shot(frames=900)), frozenset("ABCDEFGH"), first_interaction=40)
    cast = write_cast(HALL, Crowd(8, 30, Mix(sit=8, talk=2, walk=1)), Settings(), terms).cast
    assert cast.people[-1] == host
    assert min(cast.interactions()) == 40
    assert np.linalg.norm(pins(Cast(cast.people[:-1])) - (3, 0, 0), axis=1).min() > 0.9
    assert play(HALL, cast, Settings()).plan.itineraries[-1].visits[-1].anchor.posture is Posture.SEATED


def test_nobody_is_put_where_they_would_close_a_way():
    ways = lay_walkways(surveyed(HALL).floor)
    floorplan = Floorplan(ways)

    def plot(x, y):
        return floorplan.plot(standing_stop(np.array([x, y, 0.0]), 0.0))

    assert not floorplan.admits([plot(0.3, 0)], 0)  # in the door
    first = plot(1.0, 0.85)
    assert floorplan.admits([first], 0)
    assert floorplan.admits([plot(1.2, -0.2)], 0)
    floorplan.take(first)
    floorplan.take(plot(0.7, -1.1))
    assert not floorplan.admits([plot(1.2, -0.2)], 0)  # the three would fence the door in
    floorplan.release(first, 10)
    assert not floorplan.admits([plot(1.0, 0.9)], 9)
    assert floorplan.admits([plot(1.0, 0.9)], 11)


def test_a_flood_goes_nearest_first_and_stops():
    neighbours = [[1], [0, 2], [1, 3], [2, 4], [3]]
    graph = np.cumsum([0, *map(len, neighbours)]), np.concatenate(neighbours)
    assert flood(*graph, np.array([1, 1, 1, 1, 1]), 2, 4).tolist() == [2, 1, 3, 0]
    assert flood(*graph, np.array([1, 1, 1, 0, 1]), 0, 9).tolist() == [0, 1, 2]


def test_the_number_that_is_said_to_fit_fits():
    room = rooms.room(5, 4)
    with pytest.raises(PopulateError, match="40 people do not fit") as refusal:
        write_cast(room, Crowd(40), Settings())
    most = int(re.search(r"at most (\d+)", str(refusal.value))[1])
    written = write_cast(room, Crowd(most, 20), Settings())
    starts = [person.steps[0].at for person in written.cast.people]
    assert len(starts) == most > 5
    assert min(np.linalg.norm(np.subtract(*pair)) for pair in combinations(starts, 2)) > 0.75
    assert "since no seat can be reached" in written.warnings[0]


def test_both_storeys_are_used_and_the_stairs_are_kept_free():
    house, _, top = houses.straight()
    heights = pins(write_cast(house, Crowd(4, 120, Mix(talk=1, walk=2)), Settings()).cast)[:, 2]
    assert set(heights.round(1)) == {0, round(top[2], 1)}


def test_things_are_used_and_left_as_they_were():
    geometry = scene_of(
        Room=rooms.join(rooms.room(8, 5), rooms.wall(length=5), rooms.table((2.5, 2))),
        Door=(leaf(), "hinged"),
        Cup=(cylinder(0.04, 0.1, (2.5, 1.75, 0.75)), "cup"),
        Switch=(block((0.02, 0.08, 0.08), (-3.99, 0, 1.2)), "switch"),
        High=(block((0.02, 0.08, 0.08), (-3.99, 1.5, 2.5)), "switch"),
    )
    cast = write_cast(geometry, Crowd(3, 50, Mix(use=2, walk=1)), Settings()).cast
    uses = [[(step.object, step.behavior) for step in person.steps if step.object] for person in cast.people]
    assert {name for own in uses for name, _ in own} == {"Cup", "Switch"}
    for own in uses:
        with_cup = [behavior for name, behavior in own if name == "Cup"]
        assert with_cup == ["pick up", "drink", "put down"] * (len(with_cup) // 3)
    assert play(geometry, cast, Settings()).shares["use"] > 0.15


def activities(cast, near):
    sits = (step for person in cast.people for step in person.steps if step.action == "sit")
    return [step.activity for step in sits if np.hypot(*np.subtract(step.at[:2], near)) < 1.3]


def test_people_work_at_desks_eat_at_tables_and_read_on_sofas():
    tables = (rooms.table((x, 2), np.pi / 2) for x in (-3.3, 3))
    place = scene_of(
        Room=rooms.join(rooms.room(12, 8), *tables, rooms.sofa((0, -3.55), np.pi / 2)),
        Desk=rooms.chair((-3.9, 2)),
        Left=rooms.chair((2.4, 2)),
        Right=rooms.chair((3.6, 2), np.pi),
    )
    casts = [write_cast(place, Crowd(4, 20, Mix(sit=1)), Settings(seed)).cast for seed in range(4)]
    at_desk, at_table, on_sofa = (
        [name for cast in casts for name in activities(cast, near)] for near in ((-3.9, 2), (3, 2), (0, -3.55))
    )
    assert at_desk.count("type") >= 3 and "eat" not in at_desk
    assert {"eat", "drink"} & {*at_table} and on_sofa and not {"type", "eat"} & {*on_sofa}


def test_pins_survive_single_precision():
    grid = PinGrid(0.01, (64.0, -32.0, 0.0))
    snapped = grid.snapped(np.array([1.2345, -0.4321, 0.0]))
    assert snapped == pytest.approx((1.2345, -0.4321, 0), abs=0.002)
    assert grid.in_world(snapped) == (6523.5, -3243.25, 0)


def test_a_mix_is_read_as_typed():
    assert parse_mix(None) == USUAL_MIX
    assert parse_mix(" Sit = 60%, walk=40.5 ") == Mix(sit=60, walk=40.5)


@pytest.mark.parametrize(
    ("people", "seconds", "mix", "message"),
    [
        (4, 60, "sitt=1", 'unknown activity "sitt". Did you mean "sit"?'),
        (4, 60, "sit", '"sit", which is not a name and a number'),
        (4, 60, "", "not a name and a number"),
        (4, 60, "sit=1,sit=2", '"sit" twice'),
        (4, 60, "sit=-1", 'gives "sit" -1.0'),
        (4, 60, "sit=nan", 'gives "sit" nan'),
        (4, 60, "sit=0,use=0", "all zeros"),
        (0, 60, None, "head count is 0"),
        (2.5, 60, None, "head count is 2.5"),
        (4, float("nan"), None, "duration is nan"),
        (4, 2000, None, "Give 5 to 1800 seconds"),
        (300, 60, None, "Ask for at most 250."),
        (200, 600, None, "Ask for at most 50, or for 150 seconds."),
    ],
)
def test_bad_wishes_are_refused(people, seconds, mix, message):
    with pytest.raises(PopulateError, match=re.escape(message)):
        check_crowd(Crowd(people, seconds, parse_mix(mix)))


def test_a_crowd_keeps_to_the_right_of_a_corridor():
    def person(number):
        x, y = (8 + number // 2) * (1 if number % 2 else -1), (-1) ** (number // 2) * 0.9
        ends = (x, y, 0), (-x, y, 0)
        return Person(f"P{number}", tuple(Step("stand", seconds=0.5 + 2 * number, at=end) for end in ends))

    walls = (rooms.box((-5, side * 1.4, 0), (5, side * 3, 2.5)) for side in (-1, 1))
    cast = Cast(tuple(map(person, range(14))))
    plan = plan_of(survey(rooms.join(rooms.room(32, 6), *walls)), cast, [figure(0).body] * 14, PlanOptions(Seeds(0)))
    rights = [
        np.sign(way.position[0, 0]) * way.position[np.abs(way.position[:, 0]) < 2, 1].mean() for way in plan.itineraries
    ]
    assert np.mean(rights) > 0.3


def test_diners_who_talk_are_sitting_as_wished():
    tables = {f"Table{x}": rooms.table((x, 0), np.pi / 2) for x in (-3, 0, 3)}
    chairs = {
        f"Chair{x}{way}": rooms.chair((x - 0.6 * way, 0), np.pi * (way < 0)) for x in (-3, 0, 3) for way in (1, -1)
    }
    place = scene_of(Room=rooms.room(12, 6), **tables, **chairs)
    written = [write_cast(place, Crowd(6, 20, Mix(sit=9, talk=1)), Settings(seed)) for seed in range(3)]
    assert min(each.shares.get("sit", 0) for each in written) < 0.5
    assert [each.warnings for each in written] == [()] * 3


@pytest.mark.parametrize(("apart", "admitted"), [(0.15, False), (0.3, True)])
def test_no_two_sitters_knock_knees_under_a_table(apart, admitted):
    site = surveyed(rooms.room(12, 8))
    floorplan = Floorplan(lay_walkways(site.floor))

    def sitter(way):
        hips = np.array([0.6 * way, 0, 0])
        knees = np.array([[apart / 2 * way, aside, 0.5] for aside in (-0.1, 0.1)])
        return replace(floorplan.plot(standing_stop(hips, 0.0), hips[None]), knees=knees)

    floorplan.take(sitter(1))
    assert floorplan.admits([sitter(-1)], 0.0) is admitted
