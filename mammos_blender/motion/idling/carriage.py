"""From the idling network's channels to a skeleton, and the sway that goes on all the time."""

import numpy as np

from ...body.kinematics import Pose
from ...body.rotations import facing, heading_of, rotate
from ...body.skeleton import BODY_JOINTS, pair
from ...core.numeric import Floats, frames
from ...nets.idle_net import (
    ARM,
    CHEST,
    COLLARS,
    HEAD,
    HIP_TURN,
    MOVEMENT_LATENT,
    SECONDS,
    SHIFT,
    WRISTS,
    idle_net,
    waves,
)
from ..curves import SPINE, turned

# Radians that each may depart from the held pose.
MOST_CHEST, MOST_HIP_TURN, MOST_COLLAR = np.radians([4, 4, 7]), np.radians(6), np.radians(6)
MOST_HEAD = np.radians([7, 9, 4])
HEAD_SHARES = np.array([0.6, 0.9, 0.3])  # most of what a captured head does is looking round, which the gaze decides
SPINE_SHARES = np.array([0.35, 0.35, 0.3])[:, None]
HIP_DROP = 1.5  # radians for a metre of shift. ReActIdle's pelvis never tilts, so this is not learnt
SEATED_SWAY = 0.6
_HOP = frames(SECONDS / 2)


def _within(values: Floats, most: Floats) -> Floats:
    return most * np.tanh(values / most)


def turns_of(channels: Floats, seated: bool) -> Floats:
    """(..., BODY_JOINTS, 3) rotation vectors, for a departure of that size. A sitter never presses back."""
    turns, chest = np.zeros((*channels.shape[:-1], BODY_JOINTS, 3)), _within(channels[..., CHEST], MOST_CHEST)
    if seated:
        chest[..., 0] = np.hypot(chest[..., 0], 0.004) - 0.004
    else:
        turns[..., 0, 1] = -HIP_DROP * channels[..., SHIFT][..., 0]
        turns[..., 0, 2:] = _within(channels[..., HIP_TURN], MOST_HIP_TURN)
    turns[..., SPINE, :] = SPINE_SHARES * (chest - turns[..., 0, :])[..., None, :]
    collars = _within(channels[..., COLLARS], MOST_COLLAR).reshape(*channels.shape[:-1], 2, 2)
    turns[..., pair("collar"), 1:], turns[..., pair("shoulder"), 1] = collars, -collars[..., 0]
    return turns


def head_turn(channels: Floats) -> Floats:
    return _within(HEAD_SHARES * channels[..., HEAD], MOST_HEAD)


def shift_of(channels: Floats, pose: Pose) -> Floats:
    """(..., 3) of the pelvis, in the world."""
    level = np.concatenate([channels[..., SHIFT], np.zeros((*channels.shape[:-1], 1))], -1)
    return rotate(facing(heading_of(pose.rotations[..., 0, :, :])), level)


def sway(carriages: Floats, seated: bool, rng: np.random.Generator) -> Floats:
    """(T, CHANNELS) about (T, CHANNELS) carriages: the network's movements, each fading into the next."""
    held = carriages[np.minimum(_HOP * np.arange(len(carriages) // _HOP + 2), len(carriages) - 1)]
    sizes = idle_net().move(held, held, seated, False, rng.standard_normal((len(held), MOVEMENT_LATENT)))[1]
    times = np.arange(2 * _HOP) / (2 * _HOP)
    paths = (np.sin(np.pi * times)[:, None] * waves(times)) @ sizes
    return (paths[:-1, _HOP:] + paths[1:, :_HOP]).reshape(-1, held.shape[1])[: len(carriages)]


def swayed(motion: Pose, standing: Floats, seated: Floats) -> Pose:
    """By the (T, CHANNELS) sway of each posture. A stander's arms swing a little."""
    turns = turns_of(standing, False) + turns_of(SEATED_SWAY * seated, True)
    for wrist, shoulder, sign in zip(WRISTS, pair("shoulder"), (1, -1), strict=True):
        turns[:, shoulder, 2] += sign * standing[:, wrist][:, 1] / ARM
    joints = [0, *SPINE, *pair("collar"), *pair("shoulder")]
    return turned(Pose(motion.pelvis + shift_of(standing, motion), motion.rotations), joints, turns[:, joints])
