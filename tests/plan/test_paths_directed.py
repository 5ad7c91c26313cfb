"""The timeline under the artist's wishes, and among things that move by themselves."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.stages import scheduled
from mammos_blender.cast.types import Cast, Shot
from mammos_blender.core.errors import StepError
from mammos_blender.core.numeric import FPS, length
from mammos_blender.job.shot_constraints import Mover, ShotConstraints
from mammos_blender.plan.types import Cue, PlanOptions
from tests.plan.test_paths import NORTH, inputs, sit, stand

PILLAR = np.array([(x, y, z) for x in np.linspace(-0.3, 0.3, 7) for y in np.linspace(-0.3, 0.3, 7) for z in (0.3, 1.2)])


def track(keys, count):
    """(count, 3) through (seconds, x, y) keys."""
    seconds, *axes = np.array(keys, float).T
    return np.column_stack([*(np.interp(np.arange(count) / FPS, seconds, axis) for axis in axes), np.zeros(count)])


def trolley(*keys, shape=PILLAR):
    places = track(keys, round(keys[-1][0] * FPS) + 4)[::3]
    return Mover("Trolley", 3.0 * np.arange(len(places)) - 1.5, tuple(shape + place for place in places))


def play(room, *people, movers=(), wishes=None, shot=None, cues=None, **manner):
    """`wishes` are the fields of steps, by (who, step)."""
    scene, cast, bodies, anchors = inputs(room, *people)
    people = (
        replace(
            one, steps=tuple(replace(s, **(wishes or {}).get((who, n), {})) for n, s in enumerate(one.steps)), **manner
        )
        for who, one in enumerate(cast.people)
    )
    settings = PlanOptions(constraints=ShotConstraints(movers=movers))
    return scheduled(scene, Cast(tuple(people), shot or Shot()), bodies, anchors, settings, cues)


def air(way, keys):
    """The least metres from a person's centre line to the pillar's sides."""
    offsets = np.abs(way.position - track(keys, len(way.position)))[:, :2]
    return length(np.maximum(offsets - 0.3, 0)).min()


ACROSS = [stand(-3, 0), stand(3, 0)]


def test_a_walk_keeps_clear_of_what_crosses_it():
    free = play("hall", ACROSS).itineraries[0]
    midway = np.abs(free.position[:, 0]).argmin() / FPS
    keys = [(midway - 3, 0, -2.5), (midway + 3, 0, 2.5)]
    assert air(free, keys) == 0
    assert air(play("hall", ACROSS, movers=(trolley(*keys),)).itineraries[0], keys) > 0.3


def test_what_stands_for_long_is_walked_round_and_what_hangs_overhead_is_ignored():
    keys, free = [(60, 0, 0), (62, 0, 2.5)], play("hall", ACROSS).itineraries[0]
    way = play("hall", ACROSS, movers=(trolley(*keys),)).itineraries[0]
    assert air(way, keys) > 0.3
    assert way.visits[1].start < free.visits[1].start + 2 * FPS
    under = play("hall", ACROSS, movers=(trolley(*keys, shape=PILLAR + np.array([0, 0, 1.9])),)).itineraries[0]
    assert np.array_equal(under.position, free.position)


def test_a_doorway_is_waited_for_or_passed_before_it_shuts():
    opening, shutting = [(12, 0, 0), (14, 1, 1.6)], [(14, 1, 1.6), (16, 0, 0)]
    waited, hurried = (play("door", ACROSS, movers=(trolley(*keys),)).itineraries[0] for keys in (opening, shutting))
    assert min(air(waited, opening), air(hurried, shutting)) > 0.3
    assert hurried.visits[1].start < 12 * FPS < waited.visits[1].start


def test_what_cannot_be_avoided_is_named():
    with pytest.raises(StepError, match=r'P1, step 2 \(stand\): the animated "Trolley" blocks the way there'):
        play("door", ACROSS, movers=(trolley((0, 0, 0.2), (1, 0, 0)),))
    with pytest.raises(StepError, match=r'P1, step 1 .*"Trolley" runs into them there, at frame 3\d'):
        play("hall", [(stand(0, 0), None, 5)], movers=(trolley((0, -2, 0), (4, 2, 0)),))


def test_somebody_steps_aside_for_what_comes_out_of_their_own_way():
    keys = [(7, 0, 0), (9, -3.5, 0)]
    way = play("door", [stand(-1.2, 0), stand(3, 0)], movers=(trolley(*keys),)).itineraries[0]
    assert air(way, keys) > 0.3
    assert way.visits[0].leave < 7 * FPS < way.visits[1].arrive


def test_a_place_is_used_between_two_passes():
    keys = [(0, 3, -2.5), (6, 3, 2.5), (40, 3, 2.5), (46, 3, -2.5)]
    way = play("hall", [*ACROSS, stand(-3, 2)], movers=(trolley(*keys),)).itineraries[0]
    assert air(way, keys) > 0.3
    assert way.visits[2].start < 25 * FPS


def test_people_hurry_for_a_deadline_and_no_more_than_they_can():
    easy = play("hall", ACROSS).itineraries[0].visits[1].start
    prompt = play("hall", ACROSS, wishes={(0, 1): {"arrive_by": easy - 35}})
    assert (prompt.late, prompt.itineraries[0].visits[1].start < easy - 35) == (0, True)
    hopeless = play("hall", ACROSS, wishes={(0, 1): {"arrive_by": 70}})
    assert hopeless.late > 100
    assert length(np.diff(hopeless.itineraries[0].position, axis=0)).max() * FPS < 1.65


def test_pace_and_length_are_the_artists():
    speeds = [length(np.diff(play("hall", ACROSS, pace=p).itineraries[0].position, axis=0)).max() for p in (0.7, 1)]
    assert speeds[0] / speeds[1] == pytest.approx(0.7, abs=0.03)
    way = play("hall", ACROSS, shot=Shot(frames=600)).itineraries[0]
    assert (len(way.heading), way.visits[-1].end) == (600, 599)


@pytest.mark.parametrize(("goal", "via"), [((3, 0), [(-1, 2, 0), (1, -2, 0)]), ((-3, 1), [(2, 0, 0)])])
def test_a_walk_passes_its_points_in_order(goal, via):
    way = play("hall", [stand(-3, 0), stand(*goal)], wishes={(0, 1): {"via": tuple(via)}}).itineraries[0]
    away = length(way.position - np.array(via)[:, None])
    assert away.min(1).max() < 0.2
    assert (np.diff(away.argmin(1)) > 0).all()
    assert way.visits[1].start < 18 * FPS


def test_a_point_beyond_reach_is_named():
    with pytest.raises(StepError, match=r"step 2 .* its via point 1 is not on open floor"):
        play("shut", [stand(-3, 0), stand(-1, 0)], wishes={(0, 1): {"via": ((2, 0, 0),)}})


def test_people_enter_and_leave_by_one_door_in_turn():
    people = [[stand(-3.5, 0, NORTH), stand(1, y), stand(-3.5, 0, NORTH)] for y in (-1, 1)]
    wishes = {(who, step): {"offstage": True} for who in (0, 1) for step in (0, 2)}
    one, other = play("hall", *people, wishes=wishes).itineraries
    both = slice(max(one.shown[0], other.shown[0]), min(one.shown[1], other.shown[1]) + 1)
    assert length(one.position - other.position)[both].min() > 0.6
    assert np.cos(one.heading[0]) > 0.8 > -0.8 > np.cos(one.heading[-1])
    assert one.shown == (one.visits[0].leave, one.visits[-1].arrive)


def test_a_cue_holds_somebody_back_and_bars_their_way():
    cue = Cue(after=((1, 1, 45),), barred=np.array([[0, y, 0] for y in np.arange(-1, 1, 0.1)]))
    one, other = play("hall", ACROSS, [stand(-3, 2.4), stand(3, 2.4)], cues={(0, 1): cue}).itineraries
    assert one.visits[0].end >= other.visits[1].start + 45
    assert length(one.position[:, None] - cue.barred).min() > 0.19


def test_somebody_who_stands_aside_and_comes_back_has_left_their_place_meanwhile():
    seat = sit(-1.2, -1.46, NORTH)
    inner = [sit(-2.4, -1.46, NORTH), stand(2, 1), (stand(1, 0), 1)]
    way = play("nook", [seat, (seat, 1)], inner).itineraries[0]
    assert np.ptp(way.position, axis=0).max() > 0.5 and len(way.halts) == 2
