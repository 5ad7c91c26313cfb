import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mammos_blender.body.skeleton import BODY_JOINTS, JOINT, pair
from mammos_blender.core.numeric import FPS, frames, length
from mammos_blender.motion.curves import noise
from mammos_blender.motion.life.ifs import Variation, iterate, limit, recur
from tests.support.talkers import together

ACTIONS = ("stand", "sit", "lie")
MAIN_JOINTS = [JOINT["pelvis"], JOINT["neck"], JOINT["head"], *pair("shoulder"), *pair("elbow"), *pair("wrist")]
THEME = np.array([[1.0, 1.0, 0.5], [2.0, -1.0, 0.0]])


def alone(action, seconds, **settings):
    return together([(action, 0, 0, 45)], seconds, **settings)


def closest_windows(positions):
    """The least root mean square distance, in metres, between two 4-second windows that do not overlap."""
    span = frames(4)
    squares = cdist(*[positions.reshape(len(positions), -1)] * 2, "sqeuclidean") / positions.shape[1]
    sums = (np.cumsum(np.append(0, squares.diagonal(lag))) for lag in range(span, len(positions) - span))
    return np.sqrt(min((total[span:] - total[:-span]).min() for total in sums) / span)


def test_the_papers_worked_example_is_capped_at_36():
    assert limit(np.array(30.0), np.array(40.0), Variation(upper=1.2)) == pytest.approx(36)


def test_limits_bound_the_size_of_a_value_of_either_sign():
    before, after = np.array([30.0, -30, -30, 30]), np.array([10.0, -40, -10, 33])
    assert limit(before, after, Variation(lower=0.8, upper=1.2)) == pytest.approx([24, -36, -24, 33])


def test_repeats_stay_within_their_limits_and_around_the_theme():
    rng, repeats = np.random.default_rng(0), [THEME]
    for _ in range(2000):
        repeats.append(iterate(THEME, repeats[-1], Variation((0.5, 1.5), 0.8, 1.2), rng))
    first = np.array(repeats)[:, 0]
    assert ((first[1:] / first[:-1]).min(), (first[1:] / first[:-1]).max()) == pytest.approx((0.8, 1.2))
    assert np.mean(repeats[1000:], axis=0) == pytest.approx(THEME, rel=0.08)


def test_a_scale_of_one_repeats_the_theme_exactly():
    curve = recur(THEME, Variation(scale=(1, 1)), frames(12), np.random.default_rng(0))
    assert curve[frames(3) : frames(6)] == pytest.approx(curve[frames(6) : frames(9)])
    assert np.ptp(curve, axis=0) == pytest.approx([2, 0.5], abs=0.01)


def test_noise_has_unit_deviation():
    assert noise(3000, 50, 0.5, np.random.default_rng(0)).std() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(("action", "millimetres"), [("stand", 4), ("sit", 2), ("lie", 1)])
def test_no_two_windows_match_in_two_minutes(action, millimetres):
    positions = alone(action, 120).joints[0].positions[:, [*MAIN_JOINTS, *pair("foot"), JOINT["left_eye_smplhf"]]]
    assert closest_windows(positions) > millimetres / 1000


def test_the_window_measure_notices_a_loop():
    positions = alone("stand", 7).joints[0].positions[:, MAIN_JOINTS]
    assert closest_windows(np.concatenate([positions, positions])) < 1e-6


@pytest.mark.parametrize("action", ACTIONS)
def test_breathing_alone_never_freezes(action):
    positions = alone(action, 60, idle_amount=0).joints[0].positions[:, MAIN_JOINTS]
    ranges = [np.ptp(positions[start : start + frames(2)], axis=0).max() for start in range(0, frames(58), 3)]
    assert 0.0035 < min(ranges) < max(ranges) < 0.03


def test_the_slider_sets_the_amount():
    staged = (alone("stand", 30, idle_amount=amount) for amount in (0, 0.3, 1))
    still, calm, usual = (np.ptp(each.at(0, "pelvis"), axis=0).max() for each in staged)
    assert still == 0 < calm < 0.04 < usual < 0.16


@pytest.mark.parametrize("action", ["sit", "lie"])
def test_the_seat_the_legs_and_resting_hands_stay_put_for_a_while(action):
    staged = alone(action, 4, idle_amount=0.2)
    positions = staged.joints[0].positions[:, :BODY_JOINTS]
    moved = length(positions - positions[0]).max(0)
    assert moved[[0, *pair("knee"), *pair("ankle")]].max() < 1e-6
    assert moved[pair("wrist")].max() < 0.005 < moved[pair("shoulder")].min()


def test_fingers_fidget_on_a_resting_hand():
    assert np.ptp(alone("sit", 20).at(0, "left_index3")[:, 2]) > 0.008


def test_blinks_come_at_a_natural_rate():
    lids = alone("sit", 60).faces[0]["eyeBlinkLeft"]
    gaps = np.diff(np.flatnonzero(np.diff(lids == 1, prepend=False))[::2]) / FPS
    assert 12 <= len(gaps) <= 30
    assert gaps.std() > 0.6
    assert (lids > 0).mean() < 0.12


def test_someone_lying_alone_shuts_their_eyes():
    lids = alone("lie", 8).faces[0]["eyeBlinkLeft"]
    assert lids[:FPS].min() == 0
    assert lids[frames(3) :].min() == 1
