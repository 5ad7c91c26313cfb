"""Style transfer from end to end: the paper's networks, then everything that the paper's results lose."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...body.kinematics import Pose
from ...body.rotations import inverse, rotate
from ...body.skeleton import BODY_JOINTS, SIDES, pair
from ...cast.style_names import MAX_STRENGTH, PARTS
from ...core.errors import PopulateError
from ...core.numeric import Floats, ease
from . import keeping
from .example import check_length
from .part_channels import PART, ROOTED, figuring_of
from .reading import Reading, read
from .transfer import StyleOffset, Styling, carried, transfer
from .yielding import ARM_PROBES, TRUNK_PROBES, Room, fitting, hand_off_body

TALKING_STOOP = np.radians(13)  # the most that a chest is bowed in conversation
TALKING_ARMS = 0.6  # of their style
TRUNK = list(PART["trunk"].joints)


@dataclass(frozen=True, eq=False)
class Keep:
    """What is known of a motion's surroundings. A track is (T,) or one number, from 0 to 1."""

    room: Room | None = None
    gaze: Floats | float = 0.0  # where the head must point exactly as it does; its general bearing always stays
    allowed: Floats | float = 1.0  # 0 where the whole pose must stay
    talking: Floats | float = 0.0  # where the person must be able to face someone, and to gesture
    busy_hands: bool = False  # whether a raised hand may be working something, even while it moves
    laps: bool = True  # false lets a style that holds its hands up do so when seated


def check_stylings(stylings: Mapping[str, Styling]) -> None:
    for name, styling in stylings.items():
        if name not in PARTS:
            raise PopulateError(f'There is no body part "{name}". Use one of {", ".join(PARTS)}.')
        if not 0 <= styling.strength <= MAX_STRENGTH:
            raise PopulateError(f"The strength of {name} is {styling.strength:g}. Give 0 to {MAX_STRENGTH:g}.")


def restyle(rest: Floats, pose: Pose, stylings: Mapping[str, Styling], keep: Keep, rng: np.random.Generator) -> Pose:
    """The motion in those styles, frame for frame. A part with no style, or no strength, keeps its rotations."""
    check_stylings(stylings)
    check_length(pose, "The motion")
    stylings = {name: styling for name, styling in stylings.items() if styling.strength > 0}
    if not stylings:
        return pose
    motion = read(rest, pose)
    change = _for_company(transfer(motion, stylings, rng), stylings, keep)
    styled = _posed(motion, change, stylings)
    resting = keeping.resting_hands(motion, keep.busy_hands) * motion.standing[:, None]
    seated = keeping.seated_hands(motion)
    held = np.maximum(resting, seated[:, None])
    if keep.room:  # the arms can give up their own style, but not the trunk's: that must leave them room too
        bare = _plain_arm(motion, _plain_arm(motion, styled, 0, held), 1, held)
        styled = pose.towards(styled, fitting(rest, pose, bare, TRUNK_PROBES, keep.room, pose))
    legs = ("left_leg" in stylings, "right_leg" in stylings)
    styled = keeping.keep_feet(motion, styled, legs)
    for side, word in enumerate(SIDES):
        if styling := stylings.get(f"{word}_arm"):
            raised = 0 if keep.laps else carried(styling.style, f"{word}_arm") * ease(styling.strength, 0.4, 0.8)
            share = np.maximum(resting[:, side], seated * (1 - raised))
            styled = keeping.keep_hand(motion, hand_off_body(motion, styled, side), side, share)
            if keep.room:
                plain = _plain_arm(motion, styled, side, held)
                styled = plain.towards(styled, fitting(rest, plain, styled, ARM_PROBES[side], keep.room, pose))
    if "head" in stylings:
        styled = keeping.keep_gaze(motion, styled, keep.gaze)
    return styled


def _for_company(change: StyleOffset, stylings: Mapping[str, Styling], keep: Keep) -> StyleOffset:
    """Someone who talks straightens up and lowers their arms, as far as they must."""
    shares = np.ones((len(change.hips), BODY_JOINTS)) * np.reshape(keep.allowed, (-1, 1))
    stoop = np.maximum(change.turns[:, TRUNK[1:], 0].sum(1), TALKING_STOOP)
    shares[:, TRUNK] *= (1 - keep.talking * (1 - TALKING_STOOP / stoop))[:, None]
    for arm in {"left_arm", "right_arm"} & stylings.keys():
        lowered = keep.talking * (1 - TALKING_ARMS) * carried(stylings[arm].style, arm)
        shares[:, PART[arm].joints] *= np.reshape(1 - lowered, (-1, 1))
    return StyleOffset(change.turns * shares[..., None], change.hips * shares[:, :1])


def _posed(motion: Reading, change: StyleOffset, stylings: Mapping[str, Styling]) -> Pose:
    """The pelvis carries both legs, so it takes no more of a style than either of them does."""
    legs = min(stylings[name].strength if name in stylings else 0 for name in ("left_leg", "right_leg"))
    share = min(legs / stylings["trunk"].strength, 1) if "trunk" in stylings else 0
    turns = change.turns.copy()
    turns[:, 0] *= share
    before = figuring_of(motion)
    after = StyleOffset(turns, change.hips * [share, share, legs > 0]).applied(before)

    rotations, styled = motion.pose.rotations.copy(), after.rotations
    styled[:, ROOTED[1:]] = inverse(styled[:, :1]) @ styled[:, ROOTED[1:]]
    styled[:, 0] = motion.turn @ styled[:, 0]
    for name in stylings:
        rotations[:, PART[name].joints] = styled[:, PART[name].joints]
    above_hips = (rotations[:, 0] - motion.pose.rotations[:, 0]) @ (motion.rest[0] - motion.rest[pair("hip")].mean(0))
    return Pose(motion.pose.pelvis + rotate(motion.turn, after.hips - before.hips) * motion.leg + above_hips, rotations)


def _plain_arm(motion: Reading, styled: Pose, side: int, held: Floats) -> Pose:
    """One arm as it is in the source, but with its hand kept in place by as much as `held` (T, 2) says."""
    arm = PART[f"{SIDES[side]}_arm"].joints
    return keeping.keep_hand(motion, styled.with_rotations(arm, motion.pose.rotations[:, arm]), side, held[:, side])
