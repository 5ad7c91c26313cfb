"""The timeline and its tracks, on generated rooms and with anchors put down by the tests."""

from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pytest

from benchmarks.routes import route_variety
from benchmarks.stages import scheduled
from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.body.kinematics import Pose
from mammos_blender.body.rotations import about, facing
from mammos_blender.body.skeleton import JOINTS, pair
from mammos_blender.cast.action_table import Posture
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.errors import StepError
from mammos_blender.core.numeric import FPS, UP, direction, length, wrap
from mammos_blender.core.seeds import Seeds
from mammos_blender.plan.floor.traffic import discs, first_free
from mammos_blender.plan.types import LEAVING, SETTLING, Anchor, PlanOptions
from mammos_blender.scene.floor.walkable import nearest_cell
from mammos_blender.scene.survey import survey
from tests.support import rooms

EAST, NORTH, WEST, SOUTH = np.arange(4) * np.pi / 2
ROOMS = {
    "hall": lambda: [rooms.room(8, 6)],
    "door": lambda: [rooms.room(8, 4), rooms.wall(length=4)],
    "shut": lambda: [rooms.room(8, 4), rooms.wall(length=4, door=0)],
    "slot": lambda: [rooms.room(8, 3), *(rooms.box((-0.5, y * 0.18, 0), (0.5, y * 1.5, 0.5)) for y in (-1, 1))],
    "sofa": lambda: [rooms.room(4, 5), rooms.sofa((0, -2.1), NORTH)],
    "island": lambda: [
        rooms.room(8, 5),
        *(rooms.box((-2, y, 0), (2, top, 1)) for y, top in ((-2.5, -1.5), (-0.5, 1.5))),
    ],
    "rug": lambda: [rooms.room(8, 3), rooms.box((0, -1.5, 0), (4, 1.5, 0.03))],
    "storeys": lambda: [rooms.room(6, 3), rooms.placed(rooms.room(6, 3), (0, 0, 2.8))],
    # A sofa along the south wall, whose 0.48 m of leg room is open only to the east.
    "nook": lambda: [
        rooms.room(6, 5),
        rooms.sofa((-1.8, -2.1), NORTH),
        rooms.box((-3, -1.22, 0), (-0.7, -0.6, 0.4)),
    ],
}


@cache
def surveyed(name):
    return survey(rooms.join(*ROOMS[name]()))


@cache
def body():
    return make_figure(np.random.default_rng(0)).body


def posed(pelvis, heading, bend=0.0, recline=0.0):
    rotations = np.tile(np.eye(3), (len(JOINTS), 1, 1))
    rotations[0] = facing(heading) @ about((1, 0, 0), -recline)
    rotations[pair("hip")], rotations[pair("knee")] = about((1, 0, 0), -bend), about((1, 0, 0), bend)
    return Pose(pelvis, rotations)


def stand(x, y, heading=EAST, z=0.0):
    spot = np.array([x, y, z], float)
    return Anchor(Posture.STANDING, posed(spot + 0.9 * UP, heading), spot, heading)


def sit(x, y, heading):
    spot = np.array([x, y, 0.0])
    return Anchor(
        Posture.SEATED, posed(spot - 0.42 * direction(heading) + 0.5 * UP, heading, bend=np.pi / 2), spot, heading
    )


def lie(x, y, heading):
    perch = sit(x, y, heading)
    pose = posed(perch.pose.pelvis - 0.2 * direction(heading), heading + np.pi / 2, recline=np.pi / 2)
    return Anchor(Posture.LYING, pose, perch.spot, heading, perch.pose)


def inputs(room, *people):
    """Each person is a list of anchors, or of (anchor, interaction, seconds)."""
    people = [[each if isinstance(each, tuple) else (each,) for each in steps] for steps in people]
    steps = [tuple(Step(anchor.posture, *rest) for anchor, *rest in steps) for steps in people]
    cast = Cast(tuple(Person(f"P{who + 1}", each) for who, each in enumerate(steps)))
    return surveyed(room), cast, [body()] * len(people), [[each[0] for each in steps] for steps in people]


def play(room, *people, seed=0, **parts):
    return scheduled(*inputs(room, *people), PlanOptions(Seeds(seed), **parts))


def nearest(plan):
    return min(length(a.position - b.position).min() for a, b in combinations(plan.itineraries, 2))


def speeds(itinerary):
    return length(np.diff(itinerary.position, axis=0)) * FPS


def off_course(itinerary):
    steps = np.diff(itinerary.position, axis=0)
    return np.abs(wrap(np.arctan2(steps[:, 1], steps[:, 0]) - itinerary.heading[1:]))


def clearance(room, itinerary):
    floor = surveyed(room).floor
    return floor.clearance[nearest_cell(floor, itinerary.position)[0]]


@cache
def party(seed):
    return play(
        "hall",
        [lie(-2.5, 1.5, SOUTH), (stand(0, 0, EAST), 1, 3.0), (sit(2, -2, NORTH), None, 4.0)],
        [stand(3, 2, NORTH), (stand(1.1, 0, WEST), 1, 6.0), stand(-3, -2, EAST)],
        [sit(-1, -2, NORTH), stand(3, 1, WEST), stand(3, 1.4, WEST), stand(1.8, 1.6, EAST), lie(-2.5, 1.5, SOUTH)],
        seed=seed,
    )


@pytest.mark.parametrize("seed", range(3))
def test_visits_keep_the_contract(seed):
    plan = party(seed)
    (last,) = {len(each.heading) - 1 for each in plan.itineraries}
    for itinerary in plan.itineraries:
        visits = itinerary.visits
        assert (visits[0].arrive, visits[0].start, visits[-1].end, visits[-1].leave) == (0, 0, last, last)
        for before, after in pairwise(visits):
            assert before.leave - before.end == LEAVING[before.anchor.posture]
            assert after.start - after.arrive == SETTLING[after.anchor.posture]
            assert before.leave < after.arrive
        for visit in visits:
            stay = slice(visit.arrive, visit.leave + 1)
            assert visit.end - visit.start >= 2 * FPS
            assert (itinerary.position[stay] == visit.anchor.spot).all()
            assert np.abs(wrap(itinerary.heading[stay] - visit.anchor.heading)).max() < 1e-9
    (meeting,) = plan.meetings
    assert meeting.members == (0, 1)
    assert meeting.end - meeting.start >= 6 * FPS
    for itinerary in plan.itineraries[:2]:
        assert itinerary.visits[1].start <= meeting.start < meeting.end <= itinerary.visits[1].end
    assert nearest(plan) >= 0.66


@pytest.mark.parametrize("seed", range(3))
def test_tracks_move_like_people(seed):
    for itinerary in party(seed).itineraries:
        assert 1.0 <= speeds(itinerary).max() <= 1.26
        assert length(np.diff(itinerary.position, 2, axis=0)).max() * FPS**2 < 1.75
        assert length(np.diff(itinerary.position, 3, axis=0)).max() * FPS**3 < 15
        assert np.abs(np.diff(itinerary.heading)).max() * FPS <= 2.2
        assert np.abs(np.diff(itinerary.heading, 2)).max() * FPS**2 < 6
        assert off_course(itinerary)[speeds(itinerary) > 0.5].max() < np.radians(20)


@pytest.mark.parametrize("seed", range(3))
def test_partners_arrive_together_and_part_out_of_step(seed):
    one, other = (itinerary.visits[1] for itinerary in party(seed).itineraries[:2])
    assert abs(one.start - other.start) < 2.5 * FPS
    assert abs(one.end - other.end) > 0.3 * FPS


def test_a_seed_repeats():
    again = party.__wrapped__(0)
    for one, other in zip(party(0).itineraries, again.itineraries, strict=True):
        assert np.array_equal(one.position, other.position)
        assert np.array_equal(one.heading, other.heading)


def test_a_kept_pose_has_no_gap():
    seat = sit(0, 0, NORTH)
    (itinerary,) = play("hall", [(seat, None, 1.01), (seat, None, 3.0)]).itineraries
    first, second = itinerary.visits
    assert first.end == first.leave == second.arrive == second.start == 31
    assert second.end - second.start >= 3 * FPS
    assert speeds(itinerary).max() == 0


def test_a_turn_about_runs_into_the_walk():
    (itinerary,) = play("hall", [stand(2, 0, EAST), stand(-2, 0, WEST)], mapper=False).itineraries
    moving = np.flatnonzero(speeds(itinerary) > 0.05)[0]
    assert np.radians(30) < abs(wrap(itinerary.heading[moving] - WEST)) < np.radians(80)


def test_toes_stay_out_of_a_seat_that_is_walked_up_to():
    (itinerary,) = play("sofa", [stand(0, 2, SOUTH), sit(0, -1.55, NORTH)]).itineraries
    toes = itinerary.position + 0.21 * direction(itinerary.heading)
    assert toes[:, 1].min() > -1.68  # the sofa's front is at -1.7


def test_nobody_goes_the_long_way_round_somebody_about_to_leave():
    walker, bystander = [stand(-3, -1), stand(3, -1)], [(stand(0, -1), None, 9.0), stand(3.3, 1.3)]
    assert play("island", walker, bystander).itineraries[0].position[:, 1].max() < -0.5


@pytest.mark.parametrize("metres", [0.0, 0.05, 0.5])
def test_a_short_move_is_a_step_back(metres):
    (itinerary,) = play("hall", [stand(0, 0, 0), stand(-metres, 0, 0)]).itineraries
    assert np.abs(itinerary.heading).max() < 1e-9
    assert speeds(itinerary).max() < 0.4
    assert itinerary.position[-1, 0] == -metres


def test_a_door_is_walked_through_its_middle():
    (itinerary,) = play("door", [stand(-1, -1.4), stand(1, -1.4)]).itineraries
    assert clearance("door", itinerary).min() > 0.33


def test_only_a_slot_is_sidled():
    (itinerary,) = play("slot", [stand(-3, 0.5), stand(3, -0.5)]).itineraries
    x = np.abs(itinerary.position[1:, 0])
    assert speeds(itinerary)[x < 0.5].max() <= 0.36
    assert np.abs(off_course(itinerary)[x < 0.4] - np.pi / 2).max() < 0.15
    assert off_course(itinerary)[(x > 1.4) & (x < 2.5)].max() < 0.15
    assert clearance("slot", itinerary).min() > 0.14


def test_the_track_follows_the_floor_smoothly():
    (itinerary,) = play("rug", [stand(-3, 0), stand(3, 0, z=0.03)]).itineraries
    x, _, z = itinerary.position.T
    assert np.abs(z - 0.03 * (x > 0))[np.abs(x) > 0.5].max() < 0.003
    assert np.abs(np.diff(z)).max() < 0.006


def test_storeys_do_not_meet():
    plan = play("storeys", [stand(-2, 0), stand(2, 0)], [stand(2, 0, WEST, 2.8), stand(-2, 0, WEST, 2.8)])
    below, above = (itinerary.position for itinerary in plan.itineraries)
    assert length((below - above)[:, :2]).min() < 0.5
    assert np.abs(above[:, 2] - 2.8).max() < 0.01


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("room", ["hall", "door"])
def test_two_people_swap_places(room, seed):
    people = [stand(-2.5, 0), stand(2.5, 0)], [stand(2.5, 0, WEST), stand(-2.5, 0, WEST)]
    plan = play(room, *people, seed=seed)
    assert nearest(plan) >= 0.66
    assert len(plan.itineraries[0].heading) < 24 * FPS


def test_without_avoidance_they_collide():
    people = [stand(-2.5, 0), stand(2.5, 0)], [stand(2.5, 0, WEST), stand(-2.5, 0, WEST)]
    assert nearest(play("door", *people, avoidance=False)) < 0.3


def test_waiting_for_a_door_is_done_in_the_pose():
    plan = play("door", [stand(-2.5, 1), stand(3, 1)], [stand(2.5, -1, WEST), stand(-3, -1, WEST)])
    assert nearest(plan) >= 0.7
    for itinerary in plan.itineraries:
        before, after = itinerary.visits
        assert speeds(itinerary)[before.leave + FPS : after.arrive - 2 * FPS].min() > 0.4


def test_a_bystander_is_given_room():
    assert nearest(play("hall", [stand(-3, 0), stand(3, 0)], [stand(0, 0.05)])) > 0.9


def test_nobody_cuts_through_a_conversation():
    talkers = [(stand(0, -1.1, NORTH), 1, 12.0)], [(stand(0, 1.1, SOUTH), 1, 12.0)]
    x, y, _ = play("hall", [stand(-3, 0), stand(3, 0)], *talkers).itineraries[0].position.T
    assert np.abs(y[np.abs(x) < 0.2]).min() > 1.7


def test_a_dead_end_fills_from_the_back_and_empties_from_the_front():
    inner = [(stand(2, 2), None, 6.0), (sit(-2.0, -1.52, NORTH), 1, 3.0), stand(2, 0)]
    outer = [stand(0.5, -1, WEST), (sit(-1.38, -1.52, NORTH), 1, 3.0), stand(0, 2)]
    for people in (inner, outer), (outer, inner):
        plan = play("nook", *people)
        back, front = (plan.itineraries[people.index(each)].visits[1] for each in (inner, outer))
        assert back.arrive < front.arrive < front.leave < back.leave
        assert nearest(plan) > 0.6


def test_close_pins_are_honoured_by_crowding():
    plan = play("hall", [stand(-3, 0), (stand(0, 0), 1)], [stand(3, 1), (stand(0.58, 0, WEST), 1)])
    assert nearest(plan) == pytest.approx(0.58, abs=0.02)


def test_somebody_shut_in_is_named():
    inner, outer = [sit(-2.0, -1.52, NORTH), stand(2, 0)], [sit(-1.2, -1.52, NORTH)]
    with pytest.raises(StepError, match=r"P1, step 2 \(stand\): .*blocked by P2 \(step 1\).*Pin"):
        play("nook", inner, outer, [stand(2, 2)])


def test_an_unreachable_step_is_named():
    with pytest.raises(StepError, match=r"P1, step 2 \(stand\): no way"):
        play("shut", [stand(-2, 0), stand(2, 0)])


def test_two_who_begin_on_one_spot_are_named():
    with pytest.raises(StepError, match=r"P2, step 1 \(stand\): starts in the same place as P1"):
        play("hall", [stand(0, 0)], [stand(0.2, 0)])


def test_first_free_is_exact():
    here, none = np.zeros((1, 3)), np.zeros((0, 2))
    move = discs(here, 0.3, 10, 12)
    assert first_free(move, discs(here, 0.3, 13, 20), 0, none) == 0
    assert first_free(move, discs(here, 0.3, 12, 20), 0, none) == 11
    assert first_free(move, discs(here, 0.3, 12, 20), 0, np.array([[8, 15]])) == 16
    assert first_free(move, discs(here, 0.3, 12, np.inf), 0, none) is None
    assert first_free(move, discs(here + 0.4, 0.3), 0, none) == 0


def test_the_mapper_varies_routes_without_long_detours():
    walk = inputs("hall", [stand(-3, -2), stand(3, 1.5), stand(-3, 1)])
    plain, steered = (route_variety(*walk, PlanOptions(mapper=mapper)) for mapper in (False, True))
    assert plain.spread < 0.001
    assert steered.spread > 0.2
    assert steered.worst_detour < 1.1


def test_people_amble_across_a_small_room_and_step_out_on_a_long_way():
    def fastest(metres):
        walk = inputs("hall", [stand(-3.4, 0), stand(metres - 3.4, 0)])
        (way,) = scheduled(*walk, PlanOptions(mapper=False)).itineraries
        return length(np.diff(way.position, axis=0)).max() * FPS

    assert 1.1 < fastest(6.8) / fastest(3) < 1.15
