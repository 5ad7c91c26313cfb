"""Style transfer, without Blender."""

from functools import cache

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.rotations import about, to_quaternion
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.cast.style_names import PARTS, STYLES
from mammos_blender.cast.types import Person, Step
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import FPS, UP, frames, length
from mammos_blender.motion.style import network
from mammos_blender.motion.style.cycles import cycle_of
from mammos_blender.motion.style.example import shipped, style_of
from mammos_blender.motion.style.habits import with_habits
from mammos_blender.motion.style.part_channels import PART, continuous
from mammos_blender.motion.style.people import styled_body
from mammos_blender.motion.style.reading import bouts, read, timing_of
from mammos_blender.motion.style.restriding import retime
from mammos_blender.motion.style.restyle import Keep, restyle
from mammos_blender.motion.style.transfer import Styling
from tests.support.strollers import joints, role, sharpest, slide, story, walk
from tests.support.talkers import figure

HEAD, WRISTS = JOINT["head"], pair("wrist")
POP = 60  # m/s²; a knee in a brisk real walk stays below this


def styled(motion, style, strength=1.0, keep=None, **parts):
    stylings = dict.fromkeys(PARTS, Styling(shipped(style) if isinstance(style, str) else style, strength)) | parts
    return restyle(*motion, stylings, keep or Keep(), np.random.default_rng(0))


@cache
def styled_story(style):
    return styled(story(), style)


def hands_ahead(rest, pose):
    """(T, 2) metres, for a walk along X."""
    return joints(rest, pose)[:, WRISTS, 0] - pose.pelvis[:, :1]


def test_the_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    content, example, shares = rng.normal(size=(12, 3)), 2 * rng.normal(size=(40, 3)), rng.dirichlet(np.ones(12))
    wanted = network.gram(network.features(example), np.full(40, 1 / 40))
    losses, start = network.Losses(content, network.features(content), wanted, shares), rng.normal(size=36)
    slopes = losses(start)[1]
    assert length(approx_fprime(start, lambda x: losses(x)[0], 1e-3) - slopes) < 0.02 * length(slopes)


def test_quaternions_stay_continuous_through_whole_turns():
    quaternions = continuous(to_quaternion(about(UP, np.linspace(0, 4 * np.pi, 100)))[:, None])
    assert np.abs(np.diff(quaternions, axis=0)).max() < 0.07


def test_the_gram_loss_carries_the_size_of_a_swing_and_the_content_loss_its_beat():
    rest, pose = walk()
    wave = np.sin(np.arange(len(pose)) / FPS * 2 * np.pi / timing_of(read(rest, pose)).step_seconds / 2)
    quiet, wild = (Pose(pose.pelvis, pose.rotations.copy()) for _ in range(2))
    for each, size, beat in ((quiet, 0.15, wave), (wild, 0.6, np.roll(wave, 9))):
        each.rotations[:, JOINT["left_shoulder"]] = about((1, 0, 0), size * beat) @ about((0, 1, 0), 1.3)

    def swing(motion):
        """In the chest's frame, whose own twist keeps the walk's beat and not this one."""
        posed = forward(rest, motion)
        arm = posed.positions[:, JOINT["left_wrist"]] - posed.positions[:, JOINT["left_shoulder"]]
        return (arm * posed.orientations[:, JOINT["left_collar"], :, 1]).sum(-1)

    before, wanted, after = map(swing, (quiet, wild, styled((rest, quiet), style_of(rest, wild))))
    assert before.std() < 0.5 * wanted.std()
    assert after.std() == pytest.approx(wanted.std(), rel=0.2)
    assert np.corrcoef(before, after)[0, 1] > 0.8


def test_strength_zero_returns_the_input():
    rest, pose = walk()
    result = styled((rest, retime(rest, pose, shipped("elderly").timing, 0, pace=True)), "elderly", 0)
    assert np.array_equal(result.pelvis, pose.pelvis) and np.array_equal(result.rotations, pose.rotations)


@pytest.mark.parametrize("part", PARTS)
def test_strength_zero_on_one_part_leaves_that_part_alone(part):
    rest, pose = walk()
    pose = pose[:60]
    result = styled((rest, pose), "sneaking", **{part: Styling(shipped("sneaking"), 0)})
    unchanged = [name for name in PARTS if np.array_equal(*(p.rotations[:, PART[name].joints] for p in (pose, result)))]
    assert unchanged == [part]
    assert slide(rest, result) < slide(rest, pose) + 0.5


def test_strength_is_proportional():
    rest, pose = walk()
    full, half = (joints(rest, pose)[:, HEAD] - joints(rest, styled(walk(), "elderly", s))[:, HEAD] for s in (1, 0.5))
    assert length(half).mean() == pytest.approx(length(full).mean() / 2, rel=0.15)


def test_each_part_can_have_its_own_style():
    left, right = hands_ahead(walk()[0], styled(walk(), "sad", left_arm=Styling(shipped("zombie")))).mean(0)
    assert left > 0.4 and right < 0.25


@pytest.mark.parametrize("style", STYLES)
def test_a_style_shows_but_keeps_the_feet_the_seat_and_the_hands_on_the_lap(style):
    rest, pose = story()
    result, seated = styled_story(style), slice(-frames(1.5), None)
    moved = length(joints(rest, result) - joints(rest, pose))
    assert moved[:, [HEAD, *WRISTS]].mean() > 0.05
    planted = read(rest, pose).swinging == 0
    assert moved[:, pair("ankle")][planted].max() < 0.006
    assert moved[seated, 0].max() < 0.004 and moved[seated][:, WRISTS].max() < 0.006
    assert sharpest(rest, result) < POP


def test_the_gaze_is_kept_on_request():
    rest, pose = story()
    looks = [
        -forward(rest, each).orientations[:, HEAD, :, 1]
        for each in (pose, styled_story("sad"), styled(story(), "sad", keep=Keep(gaze=1.0)))
    ]
    free, kept = (np.median(np.degrees(np.arccos((looks[0] * look).sum(-1).clip(-1, 1)))) for look in looks[1:])
    assert free > 25 and kept < 3


def test_a_style_draws_back_from_a_wall():
    rest, pose = story()
    pose = pose[: frames(1.9)]
    ahead = -pose.rotations[0, 0, :, 1] * (1 - UP)

    def room(points, _):
        return np.abs(0.4 - (points - pose.pelvis[0]) @ ahead)

    free, held = (styled((rest, pose), "zombie", keep=keep) for keep in (Keep(), Keep(room)))
    free, held = (((joints(rest, each)[:, WRISTS] - pose.pelvis[0]) @ ahead).max() for each in (free, held))
    assert free > 0.4 and 0.1 < held < 0.3


def test_a_seated_lean_does_not_push_a_forearm_into_a_table():
    rest, pose = story()
    pose, arms = pose[-1].repeated(FPS), dict.fromkeys(("left_arm", "right_arm"), Styling(shipped("sad"), 0.01))

    free = styled((rest, pose), "sneaking", 1.5, **arms)
    side = max(pair("elbow"), key=lambda joint: length(joints(rest, free) - joints(rest, pose))[FPS // 2, joint])

    def elbow(each):
        return joints(rest, each)[FPS // 2, side]

    pushed = elbow(free) - elbow(pose)
    edge = elbow(pose) + 1.5 * pushed

    def room(points, _):
        return np.where(length(points - elbow(pose)) < 1.2 * length(pushed), length(points - edge), 1)

    held = elbow(styled((rest, pose), "sneaking", 1.5, Keep(room), **arms)) - elbow(pose)
    assert length(pushed) > 0.025 and length(held) < 0.6 * length(pushed)


def test_a_long_motion_has_no_seams():
    rest, pose = walk()
    long = cycle_of(rest, pose).played(np.arange(frames(40)))
    result = styled((rest, long), "zombie")
    assert sharpest(rest, result) < POP
    assert (joints(rest, result)[:, WRISTS, 2] - result.pelvis[:, 2:]).min() > 0  # the arms never drop


@pytest.mark.parametrize("style", ["elderly", "limping", "sneaking"])
def test_a_finished_walk_takes_pace_and_stride_on_the_same_path(style):
    rest, pose = story()
    wanted, result = shipped(style).timing, retime(rest, pose, shipped(style).timing, 1, pace=True)
    got = timing_of(read(rest, result))
    assert got.step_length == pytest.approx(wanted.step_length, rel=0.2)
    assert got.step_seconds == pytest.approx(wanted.step_seconds, rel=0.2)
    assert got.limp == pytest.approx(wanted.limp, abs=0.12)
    assert joints(rest, result)[[0, -1]] == pytest.approx(joints(rest, pose)[[0, -1]], abs=0.005)
    assert slide(rest, result) < 2


def test_stride_alone_keeps_the_length_and_the_path():
    rest, pose = story()
    result = retime(rest, pose, shipped("zombie").timing, 1, pace=False)
    steps = [sum(len(bout.landings) for bout in bouts(read(rest, each))) for each in (pose, result)]
    assert steps[1] > steps[0]
    assert length(result.pelvis - pose.pelvis).max() < 0.1


def test_one_cycle_is_enough_for_an_example():
    rest, pose = walk()
    first, _, third = bouts(read(rest, pose))[0].landings[2:5]
    timing = style_of(rest, pose[first : third + 1]).timing
    assert timing.step_seconds == pytest.approx((third - first) / 2 / FPS, abs=0.04)


def test_a_person_takes_pace_and_posture_from_their_style():
    plain, old = role(), role("elderly")
    rest = plain.figure.body.rest
    quick, slow = (timing_of(read(rest, each.motion)) for each in (plain, old))
    assert slow.step_length < 0.6 * quick.step_length
    for frame in (0, len(plain.motion) // 2, -1):  # standing, walking and sitting
        assert joints(rest, old.motion)[frame, HEAD, 2] < joints(rest, plain.motion)[frame, HEAD, 2] - 0.025
    assert slide(rest, old.motion) < 1


def test_people_without_a_style_differ_in_gait_and_posture():
    rest, pose = walk()
    person, rngs = Person("Ann", (Step("stand"),)), [np.random.default_rng(seed) for seed in range(12)]
    assert np.ptp([styled_body(figure(0).body, person, rng).gait.pace for rng in rngs]) > 0.08
    walks = [with_habits(figure(0).body, read(rest, pose), np.ones(len(pose)), rng) for rng in rngs]
    swings = [hands_ahead(rest, each).std() for each in walks]
    assert max(swings) > 1.3 * min(swings)
    assert np.ptp([(joints(rest, each)[:, HEAD] - each.pelvis)[:, 0].mean() for each in walks]) > 0.04


def test_bad_input_is_named():
    rest, pose = walk()
    with pytest.raises(PopulateError, match=r"example lasts 0.33 s, which is too short"):
        style_of(rest, pose[:10])
    with pytest.raises(PopulateError, match="strength of trunk is 9"):
        styled(walk(), "sad", 9)
    with pytest.raises(PopulateError, match=r'no body part "tail".*left_arm'):
        styled(walk(), "sad", tail=Styling(shipped("sad")))
    with pytest.raises(PopulateError, match=r'no style "jolly".*happy'):
        shipped("jolly")
