"""The iterated function system on whole bodies, and motion scripts."""

import numpy as np
import pytest
from scipy.signal import find_peaks

from mammos_blender.body.rotations import to_vector
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import FPS, frames, length
from mammos_blender.motion.life.ifs import Variation
from mammos_blender.motion.style.key_pose_script import parse, theme_of
from mammos_blender.motion.style.reading import bouts, read
from mammos_blender.motion.style.variation import Amounts, Theme, vary
from tests.support.strollers import joints, sharpest, slide, walk
from training.reference import REST

FLAP = """
# both arms go out, and the head nods
1  LUpperarm RotateZ 0
16 LUpperarm RotateZ 30
   right_shoulder rotatez -30  # our own names serve too
   Head RotateX 10
31 LUpperarm RotateZ 0
   RUpperarm RotateZ 0
   Head RotateX 0
"""
PAPER = Variation((0.6, 1.4), 0.8, 1.2)


def scripted(text, seconds=60, variation=PAPER, seed=0, **amounts):
    theme = theme_of(parse(text), FPS, REST, np.zeros(3), -np.pi / 2)
    return vary(REST, theme, seconds, variation, Amounts(**amounts), np.random.default_rng(seed))


def raised(pose, side=0):
    """Degrees by which an upper arm is out from where it hangs."""
    return 80 - np.degrees(np.abs(to_vector(pose.rotations[:, pair("shoulder")[side]])[:, 1]))


def peaks(curve):
    return curve[find_peaks(curve, prominence=3)[0]]


def test_the_papers_example_is_capped_at_36_in_a_whole_motion():
    heights = peaks(raised(scripted(FLAP, 3, Variation((4 / 3, 4 / 3), 0.8, 1.2), timing=0)))
    assert heights == pytest.approx([30, 36, 40], abs=0.05)


def test_repeats_keep_the_theme_and_the_limits_and_never_match():
    heights = peaks(raised(scripted(FLAP, timing=0)))
    ratios = heights[1:] / heights[:-1]
    assert len(heights) == 60 and len(np.unique(heights.round(4))) == 60
    assert (ratios.min(), ratios.max()) == pytest.approx((0.8, 1.2), abs=0.005)
    assert heights.mean() == pytest.approx(30, rel=0.1)


def test_timing_varies_the_time_between_key_poses():
    gaps = [np.diff(find_peaks(raised(scripted(FLAP, timing=timing)), prominence=3)[0]) for timing in (0, 1)]
    assert np.ptp(gaps[0]) == 0 and np.ptp(gaps[1]) > 6


def test_a_joints_amount_wins_over_its_parts():
    pose = scripted(FLAP, timing=0, joints={"left_arm": 0, "right_arm": 0, "right_shoulder": 1})
    assert np.ptp(peaks(raised(pose))) < 1e-6 and np.ptp(peaks(raised(pose, 1))) > 10


def test_the_seed_decides():
    first, again, other = (scripted(FLAP, 5, seed=seed).rotations for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.allclose(first, other)


def test_key_poses_that_end_elsewhere_are_reached_and_then_return():
    pose = scripted("1\n21 Head RotateX 20", 4, overall=0)
    nod = np.degrees(to_vector(pose.rotations[:, JOINT["head"]])[:, 0])
    assert nod[[0, 20, 40, 60]] == pytest.approx([0, 20, 0, 20], abs=0.01)


def test_a_squat_keeps_its_feet_while_its_depth_varies():
    legs = "\n".join(f"{s}Thigh RotateX -40\n{s}Shin RotateX 80\n{s}Foot RotateX -40" for s in "LR")
    pose = scripted(f"1\n20 Hips MoveY -0.194\n{legs}", 20)
    still = scripted(f"1\n20 Hips MoveY -0.194\n{legs}", 20, overall=0)
    assert np.ptp(peaks(-100 * pose.pelvis[:, 2])) > 2
    assert (
        np.ptp(joints(REST, pose)[:, pair("ankle")], axis=0).max()
        < 0.005 + np.ptp(joints(REST, still)[:, pair("ankle")], axis=0).max()
    )


@pytest.mark.parametrize("extra", [0, 9])
def test_one_stride_becomes_a_long_walk_that_does_not_slide(extra):
    rest, pose = walk()
    first, _, third = bouts(read(rest, pose))[0].landings[2:5]
    theme = Theme(pose[first : third + 1 + extra])
    long = vary(rest, theme, 30, PAPER, Amounts(), np.random.default_rng(0))
    assert len(long) == frames(30) + 1
    speed = length(theme.pose.pelvis[-1] - theme.pose.pelvis[0]) / (len(theme.pose) - 1)
    assert length(long.pelvis[-1] - long.pelvis[0]) == pytest.approx(speed * frames(30), rel=0.06)
    assert slide(rest, long) < 2 and sharpest(rest, long) < 1.4 * sharpest(rest, pose)
    reaches = peaks(100 * (joints(rest, long)[:, JOINT["left_wrist"]] - long.pelvis)[:, 0])
    assert np.ptp(reaches) > 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("5 Tail RotateZ 3", 'no component "Tail".*LUpperarm'),
        ("5 Head Spin 3", 'no action "Spin".*RotateX'),
        ("5 Head RotateZ lots", '"lots" is not a value'),
        ("5 Head RotateZ nan", '"nan" is not a value'),
        ("5 Head RotateZ", "is not a statement"),
        ("5 Head MoveX 1", "Head cannot move"),
        ("1 Head RotateZ 3", "frame 1 follows frame 1"),
        ("2.5 Head RotateZ 3", '"2.5" is not a frame'),
    ],
)
def test_a_scripts_errors_give_the_line(line, message):
    with pytest.raises(PopulateError, match=f"^Line 3 of the script: .*{message}"):
        parse(f"1 Head RotateZ 0\r\n\r\n{line}")


def test_bad_input_is_named():
    for call, message in [
        (lambda: parse("Head RotateX 3"), "Line 1 .*no frame is given yet"),
        (lambda: parse("4 LUpperarm RotateZ 3"), "fewer than two key frames"),
        (lambda: scripted("1\n2 Head RotateX 3"), "too short"),
        (lambda: scripted(FLAP, variation=Variation((1.4, 0.6))), "scale range is 1.4 to 0.6"),
        (lambda: scripted(FLAP, variation=Variation(upper=0.9)), "limits are 80% and 90%"),
        (lambda: scripted(FLAP, joints={"tail": 1}), 'no joint "tail"'),
        (lambda: scripted(FLAP, seconds=1e6), "length is 1e\\+06 s"),
    ]:
        with pytest.raises(PopulateError, match=message):
            call()
