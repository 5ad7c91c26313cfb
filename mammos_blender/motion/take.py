"""One person's poses through the story, with what they touch and how busy each part of them is."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap

import numpy as np

from ..body.ik import LEGS
from ..body.kinematics import Pose, forward
from ..body.limbs import hands_kept
from ..body.passage import JOINTS_OF, Load, Part
from ..body.rotations import mix
from ..body.skeleton import Body, pair
from ..core.numeric import Bools, Floats, length, runs
from .curves import gradual
from .gait.contacts import Footprints
from .gait.foot_lock import Feet, feet_of, plant

GIVING_WAY = 0.2  # seconds
STRAYED = 1e-4  # metres


@dataclass(frozen=True, eq=False)
class Take:
    """The tracks are as in Passage, for all T frames."""

    body: Body
    motion: Pose
    feet: Feet
    planted: Floats
    gripping: Floats
    resting: Floats
    on_foot: Bools
    busy: Floats
    talking: Floats  # (T,)
    prints: tuple[Footprints, Footprints] | None = None  # of the gait
    moved: tuple[tuple[Load, int, Floats], ...] = ()  # with a frame, and its offsets from then on

    @cached_property
    def free(self) -> Floats:
        """(T, parts) smooth, and 0 for as long as a part is busy."""
        return gradual(1 - self.busy, GIVING_WAY) if self.busy.any() else 1 - self.busy

    @cached_property
    def grip(self) -> Floats:
        """(T, 2) smooth, and 1 for as long as a hand grips."""
        return 1 - gradual(1 - self.gripping, GIVING_WAY) if self.gripping.any() else self.gripping

    def where_free(self, layered: Pose, before: Pose) -> Pose:
        """`layered`, but with the busy parts as they were before."""
        layered = layered.opened() if self.busy.any() else layered
        for part, joints in JOINTS_OF.items():
            for span in starmap(slice, runs(self.free[:, part] < 1 - 1e-6)):
                share = self.free[span, part, None]
                layered.rotations[span, joints] = mix(
                    before.rotations[span, joints], layered.rotations[span, joints], share
                )
                if part is Part.LEGS:
                    layered.pelvis[span] += (1 - share) * (before.pelvis[span] - layered.pelvis[span])
        return layered

    def playing(self, motion: Pose) -> "Take":
        """The same contacts in another motion: feet that stray are planted again, and gripping hands put back."""
        rest, result = self.body.rest, motion.stored()
        ankles = forward(rest[: LEGS[1].end + 1], motion).positions[:, pair("ankle")]
        share = 1 - gradual(1.0 * (length(ankles - self.feet.ankles).max(1) < STRAYED), GIVING_WAY / 2)
        for span in starmap(slice, runs(self.on_foot & (share > 1e-6))):
            planted = plant(rest, motion[span], self.feet[span])
            part = np.flatnonzero(share[span] < 1 - 1e-6)
            planted.paste(part, motion[span][part].towards(planted[part], share[span][part]))
            result.paste(span, planted)
        return replace(
            self, motion=hands_kept(rest, self.motion, result, self.grip).stored() if self.gripping.any() else result
        )


def take_of(body: Body, motion: Pose, feet: Feet | None = None) -> Take:
    """Of somebody who stands, and does nothing else."""
    count, feet = len(motion), feet or feet_of(body.rest, motion)
    planted, gripping, busy = np.ones((count, 2)), np.zeros((count, 2)), np.zeros((count, len(Part)))
    return Take(body, motion, feet, planted, gripping, np.zeros(count), np.ones(count, bool), busy, np.zeros(count))
