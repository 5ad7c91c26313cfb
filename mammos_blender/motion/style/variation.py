"""The iterated function system on a whole body: from key poses or one cycle to any length of motion."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...body.ik import ARMS, LEGS
from ...body.kinematics import Pose, forward
from ...body.rotations import about, from_six, from_vector, inverse, to_six, to_vector
from ...body.skeleton import BODY_JOINTS, JOINTS, PARENTS, pair
from ...cast.style_names import MAX_AMOUNT, MAX_VARIED_SECONDS, PARTS
from ...core.errors import PopulateError
from ...core.numeric import FPS, UP, Floats, ease, frames
from ..curves import at, smooth
from ..life.ifs import Variation, repeats
from .cycles import RETURN, Cycle, cycle_of
from .footing import PLANTED, replant, unslid
from .part_channels import PART
from .reading import read

SHORTEST = frames(0.2)
KEY_SECONDS = 0.28  # between the key frames that are taken from a motion with a key on every frame
QUICKEST = 0.4  # of its own time that the way to a key frame takes, at least
OFF_GROUND = (0.02, 0.12)  # metres
LOWER_BODY = [0, *PART["left_leg"].joints, *PART["right_leg"].joints]


@dataclass(frozen=True, eq=False)
class Theme:
    pose: Pose  # the source, on every frame
    keys: Floats | None = None  # its key frames, rising from zero to its last frame; None to choose them
    zero: Floats | None = None  # (55, 3, 3) the pose that angles are measured from; None for the mean


@dataclass(frozen=True)
class Amounts:
    """Factors on the variation. A joint's own wins over its part's, and either multiplies `overall`."""

    overall: float = 1.0
    timing: float = 0.3
    joints: Mapping[str, float] = field(default_factory=dict)  # by the name of a joint or a body part

    def of_joints(self) -> Floats:
        """(55,). A joint that is in no part, such as a finger's, goes with the one that carries it."""
        for name, amount in {"the motion": self.overall, "timing": self.timing, **self.joints}.items():
            if not 0 <= amount <= MAX_AMOUNT:
                raise PopulateError(f"The amount for {name} is {amount:g}. Give 0 to {MAX_AMOUNT:g}.")
        if unknown := self.joints.keys() - {*JOINTS, *PARTS}:
            raise PopulateError(
                f'There is no joint "{min(unknown)}". Use a part ({", ".join(PARTS)}) or a joint such as left_elbow.'
            )
        of_part = {joint: self.joints.get(name, 1.0) for name, part in PART.items() for joint in part.joints}
        amounts: list[float] = []
        for joint, name in enumerate(JOINTS):
            inherited = of_part[joint] if joint in of_part else amounts[PARENTS[joint]]
            amounts.append(inherited if name in PARTS else self.joints.get(name, inherited))
        return self.overall * np.array(amounts)


def _check(theme: Theme, seconds: float, variation: Variation) -> None:
    low, high = variation.scale
    if len(theme.pose) <= SHORTEST:
        raise PopulateError(f"The motion is too short. Give two key poses at least {SHORTEST / FPS:g} s apart.")
    if not 1 <= seconds <= MAX_VARIED_SECONDS:
        raise PopulateError(f"The length is {seconds:g} s. Give 1 to {MAX_VARIED_SECONDS}.")
    if not 0 <= low <= high <= 3:
        raise PopulateError(f"The scale range is {low:g} to {high:g}. Give two numbers from 0 to 3, the least first.")
    if not 0 < variation.lower <= 1 <= variation.upper:
        limits = f"{variation.lower:.0%} and {variation.upper:.0%}"
        raise PopulateError(f"The limits are {limits}. Give a lower one of 1% to 100%, and an upper one from 100% up.")


def _keys(theme: Theme, cycle: Cycle) -> Floats:
    """From zero to the cycle's end, where the first comes again."""
    if theme.keys is None:
        return np.linspace(0, cycle.frames, max(round(cycle.frames / FPS / KEY_SECONDS), 2) + 1)
    return np.append(theme.keys[theme.keys < cycle.frames - 0.5], cycle.frames)


def _values(theme: Theme, cycle: Cycle, keys: Floats) -> Floats:
    """(keys, values): the time to the next key frame, the hips' height, and each joint's rotation about each axis."""
    poses = at(cycle.pose, keys[:-1])
    lap = keys[:-1] / cycle.frames
    rotations = poses.moved(about(UP, -cycle.turn * lap), 0 * UP).rotations
    zero = from_six(to_six(rotations).mean(0) + 1e-3 * to_six(rotations[0]))
    if theme.zero is not None:
        zero = theme.zero
    height = poses.pelvis[:, 2] - lap * cycle.travel[2]
    vectors = to_vector(inverse(zero) @ rotations).reshape(len(lap), -1)
    return np.column_stack([np.diff(keys), height - height.mean(), vectors])


def vary(
    rest: Floats, theme: Theme, seconds: float, variation: Variation, amounts: Amounts, rng: np.random.Generator
) -> Pose:
    """The source once as it is, and then again and again, each time a little different from the time before.

    Only the key frames vary. Their change is spread over the frames between, which keep their own detail.
    """
    _check(theme, seconds, variation)
    of_joints, count = amounts.of_joints(), frames(seconds) + 1
    if theme.keys is None:
        cycle = cycle_of(rest, theme.pose)
    else:  # a pose that someone chose is not bent
        cycle = cycle_of(rest, theme.pose, max(round(np.diff(theme.keys).mean()), RETURN // 2), slack=0.01)
    keys = _keys(theme, cycle)
    values = _values(theme, cycle, keys)

    changes, clock, coming = [], [0.0], repeats(values, variation, rng)
    while len(clock) < 2 or clock[-2] < count:
        changes.append(next(coming) - values)
        spans = values[:, 0] + amounts.overall * amounts.timing * changes[-1][:, 0]
        clock += (clock[-1] + np.maximum(spans, QUICKEST * values[:, 0]).cumsum()).tolist()
    source = np.append(0, np.tile(values[:, 0], len(changes))).cumsum()
    now = np.arange(count)
    plain = cycle.played(PchipInterpolator(clock, source)(now))
    change = PchipInterpolator(clock[:-1], np.concatenate(changes)[:, 1:])(now)
    vectors = change[:, 1:].reshape(count, -1, 3) * of_joints[:, None]
    _spare_hinges(plain, vectors)
    varied = Pose(plain.pelvis + of_joints[0] * change[:, :1] * UP, plain.rotations @ from_vector(vectors))
    if not (of_joints[LOWER_BODY].any() or cycle.travel.any()):
        return varied
    return _on_the_same_prints(rest, plain, varied, bool(cycle.travel.any()))


def _spare_hinges(plain: Pose, vectors: Floats) -> None:
    """No knee or elbow bends backwards further than it did."""
    for limb in (*LEGS, *ARMS):
        bend = to_vector(plain.rotations[:, limb.middle]) @ limb.hinge
        beyond = np.minimum(np.maximum(bend, 0) + vectors[:, limb.middle] @ limb.hinge, 0)
        vectors[:, limb.middle] -= np.outer(beyond, limb.hinge)


def _on_the_same_prints(rest: Floats, plain: Pose, varied: Pose, travels: bool) -> Pose:
    """A foot varies only as far as it is lifted above the other. Someone who swims or lies has no prints."""
    motion, feet = read(rest, plain), [pair("ankle"), pair("foot")]
    if (motion.standing + motion.seated).mean() < 0.5:
        return varied
    before, after = motion.joints, forward(rest[:BODY_JOINTS], varied)
    soles = (before.positions[:, feet, 2] - rest[feet, 2]).min(1)
    ground = soles.min(1, keepdims=True)
    free = ease(soles - ground, *OFF_GROUND)
    free = smooth(free, 0.04) * ease(free, 0, 0.2)
    ankles, orientations = before.positions[:, pair("ankle")], before.orientations[:, pair("ankle")]
    moved = free[..., None] * (after.positions[:, pair("ankle")] - ankles)
    moved[..., 2] = np.maximum(moved[..., 2], (ground - soles) / 2 * free)
    if travels:  # the join of two cycles is never exact
        moved += unslid(rest, ankles, orientations, motion.swinging < PLANTED, np.ones(len(plain), bool))
    return replant(rest, varied, ankles + moved, orientations, plain)
