"""Laying passages over a take. Nothing else puts one motion in the place of another."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from ..body.kinematics import Pose
from ..body.passage import JOINTS_OF, Part, Passage
from ..body.rotations import from_vector, inverse, to_vector
from ..core.numeric import UP, Floats, ease, length
from .gait.foot_lock import Feet, feet_of, plant
from .take import Take

STEPS = np.array([[0.0, 0.55], [0.45, 1.0]])  # the shares of a join in which one foot moves over, and then the other
STEP_LIFT, MOST_LIFT = 0.3, 0.05  # of the way that it has to go, and in metres
_TRACKS = ("planted", "gripping", "resting", "on_foot", "busy")


def compose(take: Take, passages: Sequence[Passage]) -> Take:
    """Each lies over those before it. Outside its own frames, a passage changes nothing."""
    if not passages:
        return take
    tracks = {name: getattr(take, name).copy() for name in _TRACKS}
    take = replace(take, motion=take.motion.opened(), feet=deepcopy(take.feet), **tracks)
    for passage in passages:
        _lay(take, passage)
    moved = ((load, passage.start, offsets) for passage in passages for load, offsets in passage.moved.items())
    return replace(take, moved=(*take.moved, *moved))


def _lay(take: Take, passage: Passage) -> None:
    span, rest = slice(passage.start, passage.start + len(passage.motion)), take.body.rest
    under, legs = take.motion[span], Part.LEGS in passage.parts
    motion, stepping = (
        Pose(passage.motion.pelvis if legs else under.pelvis, under.rotations).opened(),
        np.zeros((len(under), 2)),
    )
    joints = [joint for part in passage.parts for joint in JOINTS_OF[part]]
    motion.rotations[:, joints] = passage.motion.rotations[:, joints]
    inside = span.start > 0, span.stop < len(take.motion)
    for way, join, needed in zip((slice(None), slice(None, None, -1)), passage.joins, inside, strict=True):
        if join and needed and len(under) > 2:
            stepping[way] += inertialise(rest, motion[way], under[way][:2], join)
    take.motion.rotations[span, joints] = motion.rotations[:, joints]
    for name in _TRACKS:
        if (track := getattr(passage, name)) is not None:
            getattr(take, name)[span] = track
    if legs:
        take.motion.pelvis[span] = motion.pelvis
        take.planted[span] *= 1 - np.minimum(stepping, 1)
        for name, track in vars(feet_of(rest, motion)).items():
            getattr(take.feet, name)[span] = track


def fading(gaps: Floats, count: int, join: int) -> Floats:
    """(count, ...) a difference that is known in the first two frames, and has died away after `join`."""
    time = np.minimum(np.arange(count) / join, 1).reshape(-1, *[1] * (gaps.ndim - 1))
    return gaps[0] * (1 - ease(time)) + (gaps[1] - gaps[0]) * join * time * (1 - time) ** 2


def inertialise(rest: Floats, motion: Pose, before: Pose, join: int) -> Floats:
    """Have a motion begin, in place, as the two frames of `before` do, and be its own after `join` frames.

    A foot that has to move over does so in a step. Gives (T, 2), which is 1 for a foot while it takes that.
    """
    own = motion[: (join := min(join, len(motion) - 1)) + 1]
    feet, wished = feet_of(rest, own), feet_of(rest, before)
    gaps = wished.ankles - feet.ankles[:2]
    sizes, time = length(gaps[0]), np.linspace(0, 1, len(own))[:, None]
    urgency = sizes + 10 * gaps[0, :, 2]  # a foot that is to end in the air waits until the other is down
    swing = ease(time, *STEPS[:: 1 if urgency[0] > urgency[1] else -1].T)
    lift = np.minimum(STEP_LIFT * sizes, MOST_LIFT) * 4 * swing * (1 - swing)
    ankles = (
        feet.ankles + fading(gaps - gaps[0], len(own), join) + (1 - swing[..., None]) * gaps[0] + lift[..., None] * UP
    )
    soles = from_vector((1 - swing[..., None]) * to_vector(wished.orientations[0] @ inverse(feet.orientations[0])))

    turns = from_vector(fading(to_vector(before.rotations @ inverse(own.rotations[:2])), len(own), join))
    joined = Pose(own.pelvis + fading(before.pelvis - own.pelvis[:2], len(own), join), turns @ own.rotations)
    toes = feet.toes + fading(wished.toes - feet.toes[:2], len(own), join)
    motion.paste(slice(len(own)), plant(rest, joined, Feet(ankles, soles @ feet.orientations, toes, feet.least_bend)))
    return np.pad(ease(lift, 0, 0.01), ((0, len(motion) - len(own)), (0, 0)))
