from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from mammos_blender.body.ik import ARMS, reach
from mammos_blender.body.kinematics import skin_points
from mammos_blender.body.rotations import about, heading_of, inverse, rotate, to_vector
from mammos_blender.body.skeleton import JOINT, SIDES, pair
from mammos_blender.cast.action_table import Posture
from mammos_blender.core.numeric import FPS, direction, ease, frames, length, unit
from mammos_blender.core.seeds import Seeds
from mammos_blender.motion.life.elbow_room import trunk_front
from mammos_blender.motion.life.speaking_turns import converse
from mammos_blender.nets.gesture_net import gesture_net
from mammos_blender.plan.types import Meeting, Plan, Visit
from tests.support.talkers import (
    BEDSIDE,
    SEATED_PAIR,
    SOFA,
    STANDING_PAIR,
    Staged,
    anchor,
    figure,
    gliding,
    ring,
    staying,
    together,
)

LAYOUTS = {"standing": STANDING_PAIR, "seated": SEATED_PAIR, "sofa": SOFA, "bedside": BEDSIDE, "four": ring(4, 0.7)}


@pytest.fixture(scope="module", params=LAYOUTS)
def talk(request):
    return together(LAYOUTS[request.param], 24)


def turns_of(staged):
    return converse(staged.plan, staged.plan.meetings[0], Seeds().random("turns", 0)).turns


def miss(staged, who, other, joint="head"):
    """Degrees by which a head or an eye points past the one opposite."""
    line = unit(staged.at(other, joint.replace("left", "right")) - staged.at(who, joint))
    return np.degrees(np.arccos((staged.ahead(who, joint) * line).sum(-1).clip(-1, 1)))


def hand_range(staged, span=slice(None)):
    return max(length(np.ptp(joints.positions[span, pair("wrist")], axis=0)).max() for joints in staged.joints)


def arrival(**settings):
    """One waits at the origin, facing +X. The other walks up from 6 m away, talks from 6 s to 12 s, and leaves."""
    count, seconds = frames(18), np.arange(frames(18)) / FPS
    there = anchor(1, "stand", 1.0, 0.6, 180)
    away = 5 * ease(seconds, 6, 0) + 4 * ease(seconds, 13, 18)
    visit = Visit(there, frames(6), frames(6), frames(12), frames(12))
    walker = gliding(
        1, [visit], there.spot + np.outer(away, [0.8, 0.6, 0]), np.pi * (1 - 0.8 * ease(seconds, 12, 13.5))
    )
    people = [staying(anchor(0, "stand", 0, 0, 0), count), walker]
    return Staged(people, [Meeting((0, 1), frames(6), frames(12))], **settings)


@pytest.mark.parametrize("size", range(2, 7))
def test_everyone_gets_a_turn_and_nobody_interrupts(size):
    ways = tuple(staying(anchor(0, *place), frames(60))[0] for place in ring(size, 1))
    turns = converse(Plan(ways, ()), Meeting(tuple(range(size)), 0, frames(60) - 1), np.random.default_rng(size)).turns
    assert {turn.speaker for turn in turns} == set(range(size))
    assert all(a.speaker != b.speaker and 0 < b.start - a.end < FPS for a, b in pairwise(turns))
    assert turns[-1].end == frames(60) - 1


def test_early_comers_talk_among_themselves():
    there = anchor(0, "stand", 0, 0, 0)
    late = gliding(0, [Visit(there, 400, 400, 599, 599)], np.zeros((600, 3)), np.zeros(600))[0]
    plan = Plan((staying(there, 600)[0], staying(there, 600)[0], late), ())
    turns = converse(plan, Meeting((0, 1, 2), 400, 599), np.random.default_rng(0)).turns
    assert turns[0].start == 0
    assert all((2 in (turn.speaker, *turn.listeners)) == (turn.start >= 400) for turn in turns)


def test_those_who_stay_talk_on():
    there = anchor(0, "stand", 0, 0, 0)
    early = gliding(0, [Visit(there, 0, 0, 200, 200)], np.zeros((600, 3)), np.zeros(600))[0]
    plan = Plan((staying(there, 600)[0], staying(there, 600)[0], early), ())
    turns = converse(plan, Meeting((0, 1, 2), 0, 200), np.random.default_rng(0)).turns
    assert turns[-1].end == 599
    assert all((2 in (turn.speaker, *turn.listeners)) == (turn.end <= 200) for turn in turns)


def test_someone_bent_over_does_not_wring_their_neck_to_see_a_partner():
    people = [staying(anchor(who, *place), frames(4)) for who, place in enumerate(SOFA)]
    people[0][1].rotations[:, JOINT["spine1"]] = about((1, 0, 0), np.radians(45))
    staged = Staged(people, [Meeting((0, 1), 0, frames(4) - 1)], idle_amount=0, gestures=False)
    chest, head = (staged.joints[0].orientations[:, JOINT[name]] for name in ("spine3", "head"))
    assert np.degrees(length(to_vector(inverse(chest) @ head))).max() < 5


def test_listeners_look_at_the_speaker(talk):
    heads, eyes = (
        np.concatenate(
            [miss(talk, who, t.speaker, joint)[t.start + FPS : t.end] for t in turns_of(talk) for who in t.listeners]
        )
        for joint in ("head", "left_eye_smplhf")
    )
    assert np.median(heads) < 13
    assert np.median(eyes) < 6
    assert 0.03 < (eyes > 12).mean() < 0.3  # glances away


def test_a_speaker_addresses_every_listener():
    staged = together(ring(4, 0.7), 60, gestures=False)
    spoken = np.concatenate([np.arange(turn.start, turn.end) for turn in turns_of(staged) if turn.speaker == 0])
    assert all((miss(staged, 0, other)[spoken] < 10).mean() > 0.04 for other in (1, 2, 3))


def test_the_trunk_helps_and_the_neck_keeps_its_limit():
    staged = together([("sit", 0, 0, -90), ("sit", 0.7, 0.5, -90)], 10, gestures=False)
    chest, head = (np.degrees(heading_of(staged.joints[0].orientations[:, JOINT[j]])) + 90 for j in ("spine3", "head"))
    assert 22 < np.median(chest) < 35
    assert 55 < (head - chest).max() < 70


def test_two_in_one_bed_see_each_other_and_keep_breathing():
    staged = together([("lie", 0, 0, -90), ("lie", 0.7, 0, -90)], 20)
    for who in (0, 1):
        assert np.median(miss(staged, who, 1 - who)) < 18
        shoulder = staged.at(who, "left_shoulder")
        assert min(np.ptp(shoulder[start : start + frames(2)], axis=0).max() for start in range(frames(18))) > 0.0035


@pytest.mark.parametrize("seed", range(3))
def test_a_hand_on_the_belly_of_someone_lying_only_rises(seed):
    lying = anchor(0, "lie", 0, 0, -90)
    for arm, side in zip(ARMS, (1, -1), strict=True):
        belly = lying.pose.pelvis + np.array([0.1 * side, 0.12, 0.16])
        lying = replace(lying, pose=reach(figure(0).body.rest, lying.pose, arm, belly))
    people = [staying(lying, frames(8)), staying(anchor(1, *BEDSIDE[1]), frames(8))]
    heights = Staged(people, [Meeting((0, 1), 0, frames(8) - 1)], seed=seed).joints[0].positions[:, pair("wrist"), 2]
    assert -0.005 < (heights - heights[0]).min() < 0.07 < (heights - heights[0]).max() < 0.3


def test_eye_contact_can_be_turned_off():
    assert np.median(miss(together(SOFA, 10, eye_contact=False), 0, 1)) > 60


def test_gaze_eases_in_on_approach_and_out_on_parting():
    staged = arrival(idle_amount=0, gestures=False)
    error = miss(staged, 0, 1)
    assert error[: frames(2)].min() > 25
    assert error[frames(5) : frames(6)].max() < 8
    assert error[frames(15) :].min() > 25
    assert np.abs(np.diff(error)).max() * FPS < 90


def test_a_walker_leads_into_a_turn_with_a_steady_head():
    heading = np.pi / 2 * ease(np.arange(frames(8)) / FPS, 3, 5)
    start = Visit(anchor(0, "stand", 0, 0, 0), 0, 0, 0, 0)
    staged = Staged([gliding(0, [start], np.cumsum(direction(heading), 0) / FPS, heading)])
    lead = np.degrees(heading_of(staged.joints[0].orientations[:, JOINT["head"]]) - heading)
    assert np.abs(lead[: frames(1.5)]).max() < 1
    assert 12 < lead[frames(3.7)] < 45
    added = staged.at(0, "head") - staged.at(0, "pelvis")
    assert length(np.diff(added, 3, axis=0)).mean() * FPS**3 < 2


def test_only_the_speaker_moves_the_jaw(talk):
    for who, motion in enumerate(talk.motions):
        opening, silent = np.degrees(to_vector(motion.rotations[:, JOINT["jaw"]])[:, 0]), np.ones(len(motion), bool)
        for turn in turns_of(talk):
            if turn.speaker == who:
                silent[turn.start : turn.end] = False
                said = opening[turn.start : turn.end]
                syllables = ((said[1:-1] > said[:-2] + 1e-9) & (said[1:-1] >= said[2:] - 1e-9)).sum()
                assert 2.5 < syllables / len(said) * FPS < 6
        assert np.abs(opening[silent]).max() < 1e-6
        assert -1e-6 < opening.min() <= opening.max() <= 8


def test_listeners_nod():
    staged = together(STANDING_PAIR, 30, idle_amount=0, eye_contact=False)
    pitch = np.degrees(np.arcsin(staged.ahead(0, "head")[:, 2]))
    heard = np.concatenate([pitch[turn.start : turn.end] for turn in turns_of(staged) if turn.speaker == 1])
    assert np.median(heard) - heard.min() > 4


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("layout", ["standing", "seated", "bedside"])
def test_even_a_short_meeting_has_a_real_gesture(layout, seed):
    assert hand_range(together(LAYOUTS[layout], 4, seed=seed), slice(frames(0.5), None)) > 0.2


def test_gestures_can_be_turned_off():
    assert hand_range(together(SEATED_PAIR, 8, gestures=False, idle_amount=0)) < 0.01


def test_hands_are_up_for_most_of_every_turn_and_come_back_to_rest():
    staged = together(SEATED_PAIR, 40, idle_amount=0)
    for turn in turns_of(staged):
        wrists = staged.joints[turn.speaker].positions[:, pair("wrist")]
        lifted = length(wrists - wrists[0]).max(1)
        assert (lifted[turn.start : turn.end] > 0.05).mean() > 0.6
        assert lifted[turn.end] < 0.02


@pytest.mark.parametrize("layout", LAYOUTS)
def test_gestures_keep_out_of_the_lap_the_trunk_and_the_partner(layout):
    talk = together(LAYOUTS[layout], 24, idle_amount=0)
    for who, (body, joints) in enumerate(zip(talk.bodies, talk.joints, strict=True)):
        hands = joints.positions[:, [*pair("wrist"), *pair("middle3")]]
        chest = [JOINT["spine3"]]
        aside, back, up = rotate(inverse(joints.orientations[:, chest]), hands - joints.positions[:, chest]).T
        assert not ((np.abs(aside) < 0.13) & (up > -0.25) & (-back < trunk_front(body))).any()
        if talk.plan.itineraries[who].visits[0].anchor.posture is Posture.SEATED:
            assert (hands[..., 2] > hands[0, :, 2] - 0.03).all()
        for other in set(range(len(talk.bodies))) - {who}:
            skin = skin_points(talk.bodies[other].skin, talk.joints[other])[::5]
            assert length(skin[:, :, None] - hands[::5, None]).min() > 0.05


def test_nothing_pops(talk):
    for staged in (talk, arrival()):
        for joints in staged.joints:
            assert length(np.diff(joints.positions[:, : JOINT["jaw"]], 2, axis=0)).max() * FPS**2 < 20


def test_fingers_take_part():
    staged = together(STANDING_PAIR, 15, idle_amount=0)
    knuckles = to_vector(staged.motions[0].rotations[:, [JOINT[f"{side}_index1"] for side in SIDES]])
    assert np.degrees(np.ptp(knuckles, axis=0)).max() > 10


def test_the_network_neither_settles_nor_drifts():
    takes = gesture_net().move_body("speak", False, 8, 900, np.random.default_rng(0))[:, :, pair("elbow")]
    early, late = takes[:, :150], takes[:, -150:]
    assert late.std(1).mean() == pytest.approx(early.std(1).mean(), rel=0.3)
    assert np.abs(late.mean((0, 1)) - early.mean((0, 1))).max() < 0.3
    listening = gesture_net().move_body("listen", False, 8, 150, np.random.default_rng(0))[:, :, pair("elbow")]
    assert np.abs(np.diff(late, axis=1)).mean() > 2 * np.abs(np.diff(listening, axis=1)).mean()


def test_the_seed_decides_everything():
    first, again, other = (together(STANDING_PAIR, 5, seed=seed).motions[0].rotations for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert np.abs(first - other).max() > 0.1


@pytest.mark.parametrize("count", [2, 10, 25])
def test_a_story_too_short_to_talk_in_keeps_its_length(count):
    staged = together(STANDING_PAIR, count / FPS)
    assert staged.faces[0]["eyeBlinkLeft"].shape == (count,)
    assert np.isfinite(staged.motions[0].rotations).all()
