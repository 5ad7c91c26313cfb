"""When a person stays in one place, and how their hands stay there too."""

from dataclasses import dataclass

import numpy as np

from ..body.ik import ARMS, Limb, reaching
from ..body.kinematics import Pose, forward
from ..body.rotations import mix
from ..body.skeleton import BODY_JOINTS, Body
from ..cast.types import Action
from ..core.numeric import FPS, Floats, frames, length, runs
from ..plan.types import LEAVING, SETTLING, Itinerary
from .curves import window

STILL_SPEED = 0.02  # m/s, and radians a second
SHORTEST_REST = frames(0.5)
SETTLE_SECONDS = 0.8
UPRIGHT = frames(0.6)  # at each end of a visit, when the arms are too straight for IK to move them smoothly
HAND_LANDING_SECONDS = 0.5


@dataclass(frozen=True)
class Rest:
    """A held step, several in a row in one pose, or a wait on the way. `end` is exclusive."""

    action: Action
    start: int
    end: int


def find_rests(way: Itinerary) -> list[Rest]:
    count = len(way.heading)
    track = np.column_stack([way.position, way.heading])
    held = {action: np.zeros(count, bool) for action in ("sit", "lie")}
    held["stand"] = length(np.diff(track, axis=0, append=track[-1:])) * FPS < STILL_SPEED
    for visit in way.visits:
        held["stand"][visit.arrive : visit.leave + 1] = False
    for visit in way.visits:
        held[visit.anchor.action][visit.start : visit.end + 1] = True
    actions: tuple[Action, ...] = ("stand", "sit", "lie")
    return [Rest(action, a, b) for action in actions for a, b in runs(held[action]) if b - a >= SHORTEST_REST]


def resting(rests: list[Rest], count: int, *actions: Action) -> Floats:
    """(count,) 1 once settled into a rest of one of those kinds, and 0 outside them."""
    chosen = [window(count, rest.start, rest.end - 1, SETTLE_SECONDS) for rest in rests if rest.action in actions]
    return sum(chosen, np.zeros(count))


def blend_arm(motion: Pose, arm: Limb, span: slice, other: Pose, share: Floats) -> Pose:
    """The motion with one arm taken part of the way to `other`'s, which covers only the frames of `span`."""
    joints, rotations = arm.joints, motion.rotations.copy()
    rotations[span, joints] = mix(rotations[span, joints], other.rotations[:, joints], share[:, None])
    return Pose(motion.pelvis, rotations)


def keep_hands(body: Body, before: Pose, after: Pose, rests: list[Rest]) -> Pose:
    """From sitting down to standing again, put the hands back where they were before the trunk was moved."""
    low = [rest for rest in rests if rest.action != "stand"]
    after = after.opened() if low else after
    for rest in low:
        span = slice(max(rest.start - SETTLING[rest.action] + UPRIGHT, 0), rest.end + LEAVING[rest.action] - UPRIGHT)
        share = window(len(before), span.start, span.stop, HAND_LANDING_SECONDS)[span]
        joints = forward(body.rest[:BODY_JOINTS], before[span])
        for arm in ARMS:
            held = reaching(body.rest, after[span], arm, joints.positions[:, arm.end], joints.orientations[:, arm.end])
            after.rotations[span, arm.joints] = mix(after.rotations[span, arm.joints], held, share[:, None])
    return after
