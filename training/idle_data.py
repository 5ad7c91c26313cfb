"""The capture of people who wait, as labelled carriages and as movements within and between postures."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import find_peaks

from mammos_blender.body.kinematics import Joints, Pose, forward
from mammos_blender.body.rotations import facing, heading_of, inverse, rotate, to_vector
from mammos_blender.body.skeleton import BODY_JOINTS, JOINT, pair
from mammos_blender.core.numeric import FPS, Bools, Floats, Ints, arctan2, ease, frames, length, unit
from mammos_blender.motion.curves import smooth
from mammos_blender.nets.idle_net import CHEST, MOVER, SAMPLES, SECONDS, SHIFT, WRISTS, Hand, label, waves

from .reference import REST

CATEGORIES = ("idle", "sit", "sit_idle", "talk_seated")
SOURCES = ("reactidle", "rocketbox", "cmu", "accad")
JITTER_SECONDS = 0.08  # markerless capture trembles
STEADY_SECONDS = 2.5  # the heading that turns are measured from changes no faster
CALM_SPEED, ROAMING = 0.2, 0.3  # m/s: of the fastest joint in a posture, and of hips that go somewhere
ONE_LEG = 0.04  # metres of shift
FORWARD, BACK = np.radians([18, -2])  # of a seated trunk
LEAST_TRAVEL = np.array([0.05, 0.12, 0.12])  # metres that the body and each hand go in a change, and never in a sway
TRUNK = 0.3  # metres that a radian of the chest counts for
PACES, DELAYS = (0.85, 1.0, 1.15), (-3, 0, 3)  # factors and frames by which each change is also retimed
ELSEWHERE = -1  # a hand that is in none of the places
TIMES = np.linspace(0, 1, SAMPLES)


@dataclass(frozen=True, eq=False)
class Waiting:
    """One clip."""

    carriage: Floats  # (T, CHANNELS)
    labels: Floats  # (T, LABELS)
    seated: Bools  # (T,)
    staying: Bools  # (T,) standing or sitting in one place
    posed: Bools  # (T,) and calm, with both hands in a known place


@dataclass(frozen=True, eq=False)
class Movements:
    paths: Floats  # (N, SAMPLES, CHANNELS)
    seated: Bools  # (N,)
    progress: Floats  # (N, SAMPLES, 3)
    detours: Floats  # (N, WAVES, CHANNELS)


def _carriage(pose: Pose, joints: Joints) -> Floats:
    at, heading = joints.positions, np.unwrap(heading_of(pose.rotations[:, 0]))
    steady, chest = smooth(heading, STEADY_SECONDS), joints.orientations[:, JOINT["spine3"]]
    back, ankles = inverse(facing(steady)), at[:, pair("ankle")]
    arms = at[:, pair("wrist") + pair("elbow")] - at[:, 2 * pair("shoulder")]
    channels = [
        to_vector(back @ chest),
        heading - steady,
        to_vector(inverse(chest) @ joints.orientations[:, JOINT["head"]]),
        to_vector(pose.rotations[:, pair("collar")])[..., 1:],
        rotate(back, at[:, pair("hip")].mean(1) - ankles.mean(1))[:, :2],
        rotate(back, ankles[:, 0] - ankles[:, 1])[:, :2],
        rotate(inverse(chest)[:, None], arms),
    ]
    return smooth(np.column_stack([each.reshape(len(at), -1) for each in channels]), JITTER_SECONDS)


def hand_places(local: Floats, side: int, seated: Bools) -> Ints:
    """By thresholds on (T, J, 3) joints, as seen from the pelvis."""
    shoulder, elbow, wrist = (
        local[:, pair(name)[side]] * [1 - 2 * side, -1, 1] for name in ("shoulder", "elbow", "wrist")
    )
    (out, ahead, up), bend = wrist.T, np.arccos((unit(elbow - shoulder) * unit(wrist - elbow)).sum(-1).clip(-1, 1))
    places = {
        Hand.CHIN: length(local[:, JOINT["head"]] - local[:, pair("wrist")[side]]) < 0.26,
        Hand.FOLDED: (out < 0.03) & (up > 0.1) & (ahead > 0.05) & (ahead < 0.28),
        Hand.BEHIND: ~seated & (ahead < -0.06) & (out < 0.2),
        Hand.CLASPED: (out < np.where(seated, 0.1, 0.14)) & (ahead > 0.1) & (up < 0.3),
        Hand.HIP: ~seated & (up > 0) & (up < 0.2) & (ahead < 0.14) & (elbow[:, 0] > 0.26),
        Hand.POCKET: ~seated & (up < 0.06) & (out < 0.24) & (ahead < 0.15) & (bend > np.radians(38)),
        Hand.DOWN: up < np.where(seated, 0.28, 0.0),
    }
    return np.select(list(places.values()), list(places), ELSEWHERE)


def waiting(pose: Pose) -> Waiting:
    joints = forward(REST[:BODY_JOINTS], pose)
    at, carriage = joints.positions, _carriage(pose, joints)
    local = rotate(inverse(facing(heading_of(pose.rotations[:, 0])))[:, None], at - at[:, :1])
    thighs, neck = unit(at[:, pair("hip")] - at[:, pair("knee")])[..., 2], local[:, JOINT["neck"]]
    lean, speeds = arctan2(-neck[:, 1], neck[:, 2]), length(np.gradient(smooth(at, JITTER_SECONDS), axis=0)) * FPS
    seated = (thighs.max(1) < 0.7) & (at[:, 0, 2] > 0.3)
    staying = (seated | (thighs.min(1) > 0.9) & (np.abs(lean) < 0.25)) & (speeds[:, 0] < ROAMING)
    carriage[seated, SHIFT] = 0
    shift, hands = carriage[:, SHIFT][:, 0], [hand_places(local, side, seated) for side in (0, 1)]
    sides, leans = np.sign(shift) * (np.abs(shift) > ONE_LEG), seated * (1.0 * (lean > FORWARD) - (lean < BACK))
    posed = staying & (speeds.max(1) < CALM_SPEED) & (np.minimum(*hands) != ELSEWHERE)
    return Waiting(carriage, label(seated, hands[0], hands[1], sides, leans), seated, staying, posed)


def _places(carriage: Floats) -> Floats:
    """(..., 3, 3) one point for each mover."""
    body = np.concatenate([carriage[..., SHIFT][..., :1], TRUNK * carriage[..., CHEST][..., :2]], -1)
    return np.stack([body, *(carriage[..., wrist] for wrist in WRISTS)], -2)


def _progress(paths: Floats) -> Floats:
    """(N, SAMPLES, 3) along each mover's chord. One that hardly moves takes that of the one that moves most."""
    gone = _places(paths) - _places(paths[:, :1])
    travel = length(gone[:, -1])
    own = np.maximum.accumulate(((gone * gone[:, -1:]).sum(-1) / (travel[:, None] ** 2 + 1e-12)).clip(0, 1), 1)
    leading = own[np.arange(len(own)), :, (travel / LEAST_TRAVEL).argmax(1)]
    return np.where((travel > LEAST_TRAVEL / 2)[:, None], own, leading[..., None])


def _cut(clip: Waiting, middles: Ints, pace: float = 1.0) -> tuple[Floats, Bools]:
    """The paths round those frames in which the person stays in one place."""
    now = np.round(middles[:, None] + (TIMES - 0.5) * SECONDS * FPS * pace).astype(int)
    now = now[(now[:, 0] >= 0) & (now[:, -1] < len(clip.carriage))]
    now = now[clip.staying[now].all(1) & (clip.seated[now[:, 0]] == clip.seated[now[:, -1]])]
    return clip.carriage[now], clip.seated[now[:, 0]]


def _turning_points(clip: Waiting) -> Ints:
    """The frames at which something moves fastest."""
    speed = length(np.gradient(smooth(_places(clip.carriage), 0.3), axis=0)) / LEAST_TRAVEL * FPS
    return np.asarray(find_peaks(speed.max(1), height=0.6, distance=frames(1.2))[0])


def movements(clips: list[Waiting], changing: bool, retimed: bool = False) -> Movements:
    if changing:
        timings = [(pace, delay) for pace in PACES for delay in DELAYS] if retimed else [(1.0, 0)]
        cuts = [_cut(clip, _turning_points(clip) + delay, pace) for clip in clips for pace, delay in timings]
    else:
        cuts = [_cut(clip, np.arange(0, len(clip.carriage), frames(0.4))) for clip in clips]
    paths, seated = map(np.concatenate, zip(*cuts, strict=True))
    places = _places(paths)
    travel, reach = (length(each) / LEAST_TRAVEL for each in (places[:, -1] - places[:, 0], np.ptp(places, axis=1)))
    chosen = (travel.max(1) > 1) & (reach < 1.3 * travel + 0.7).all(1) if changing else reach.max(1) < 1
    paths, seated = paths[chosen], seated[chosen]
    progress = _progress(paths) if changing else np.tile(ease(TIMES)[:, None], (len(paths), 1, 3))
    return Movements(paths, seated, progress, np.linalg.pinv(waves(TIMES)) @ (paths - straight(paths, progress)))


def straight(paths: Floats, progress: Floats) -> Floats:
    """From the first carriage of each path to its last, with no detour."""
    return paths[:, :1] + progress[..., MOVER] * (paths[:, -1:] - paths[:, :1])
