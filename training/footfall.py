"""Finding in captured motion the contacts that the planner would have laid. The labels are model-labelled."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import binary_closing, binary_opening, gaussian_filter1d

from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.rotations import heading_of
from mammos_blender.body.skeleton import BODY_JOINTS, pair
from mammos_blender.core.numeric import FPS, UP, Bools, Floats, length, runs, wrap
from mammos_blender.motion.gait.contacts import Footprints, Sitting, Strides, sitting_depth, strides_of
from mammos_blender.motion.gait.foot_lock import ankle_over_print, pitch_of

from .reference import HEEL, REST

STILL = 0.22  # m/s; a foot slower than this is planted
STILL_PER_SPEED = 0.3  # more for each m/s of the pelvis, as faster capture slides more
LAG = 0.5  # frames; the test by speed finds a foot down while its heel is still arriving
TURNING = 0.12  # metres per radian: a foot that pivots is not planted
SEATED_BELOW = 0.72  # metres of hip height
STANDING = 0.9


def _without_flicker(planted: Bools) -> Bools:
    padded = np.pad(planted, 4, mode="edge")
    return binary_opening(binary_closing(padded, np.ones(3)), np.ones(3))[4:-4]


def find_footprints(pose: Pose) -> tuple[Pose, Strides] | None:
    """The part of a motion in which both feet's prints are known, if any, brought down on to a level floor."""
    joints = forward(REST[:BODY_JOINTS], pose)
    orientations = joints.orientations[:, pair("ankle")]
    heading = np.unwrap(heading_of(orientations), axis=0)
    flat = joints.positions[:, pair("ankle")] - ankle_over_print(REST, HEEL, heading, pitch_of(orientations))
    moving = np.concatenate([flat[..., :2], TURNING * heading[..., None]], -1)
    speed = length(gaussian_filter1d(moving, 0.8, axis=0, order=1, mode="nearest")) * FPS
    pace = gaussian_filter1d(length(np.gradient(pose.pelvis[:, :2], axis=0)) * FPS, 8)
    planted = (speed < (STILL + STILL_PER_SPEED * pace)[:, None]) & (flat[..., 2] < flat[..., 2].min(1)[:, None] + 0.06)
    stances = [runs(_without_flicker(planted[:, side])) for side in (0, 1)]
    if not all(stances):
        return None
    first, last = max(each[0][0] for each in stances), min(each[-1][1] for each in stances)
    if last - first < FPS // 2:
        return None
    body = np.unwrap(heading_of(joints.orientations[:, 0]))
    heading = body[:, None] + wrap(heading - body[:, None])
    feet = []
    for side, spans in enumerate(stances):
        plant, lift = np.array(spans, float).T - first + LAG
        plant[0], lift[-1] = (-np.inf if spans[0][0] == 0 else min(plant[0], 0)), np.inf
        places = np.array([np.median(flat[start:end, side], axis=0) for start, end in spans])
        feet.append(Footprints(places, np.array([np.median(heading[a:b, side]) for a, b in spans]), plant, lift))
    strides = strides_of((feet[0], feet[1]), last - first)
    grounded = pose[first:last].moved(np.eye(3), -strides.root()[0] * UP)
    return grounded, replace(strides, position=strides.position * (1 - UP))


def hips_of(pose: Pose) -> Floats:
    return forward(REST[:3], pose).positions[:, pair("hip")].mean(1)


def find_sitting(pose: Pose) -> Sitting:
    hips = hips_of(pose)
    low = np.zeros(len(pose), bool)
    for start, end in runs(hips[:, 2] < 0.85):
        seat = np.percentile(hips[start:end, 2], 20)
        low[start:end] = (seat < SEATED_BELOW) & (hips[start:end, 2] < (seat + STANDING) / 2)
    depth = sitting_depth(low)
    settled = [start + np.flatnonzero(depth[start:end] == depth[start:end].max()) for start, end in runs(low)]
    if not settled:
        return Sitting(depth, hips)
    frames = np.concatenate(settled)
    return Sitting(depth, hips[frames[np.abs(np.arange(len(pose))[:, None] - frames).argmin(1)]])
