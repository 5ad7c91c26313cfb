"""Whether a posture fits where somebody is: the furniture, their own build, and whoever is near."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from ...body.ik import ARMS, LEGS
from ...body.kinematics import Joints, Pose, forward
from ...body.rotations import heading_of, rotate
from ...body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ...contact.moving_body import FEEL, FEET, FOREARMS, Touches, against_self, surface_of
from ...contact.scenery import Scenery
from ...core.numeric import UP, Floats, direction, length
from ...core.remembering import remembered
from ...nets.idle_net import ARM
from ..curves import SPINE

GLIMPSE = 5  # frames between the poses in which the others are seen
NEARBY = 1.6  # metres
OUTERMOST = [JOINT["head"], *FOREARMS, *pair("knee"), *FEET]
KEEP_OFF, PLENTY, LEEWAY = 0.24, 0.42, 0.04  # metres between two people's joints
SEAT_GIVE, LIMB_GIVE, UPRIGHT_GIVE = 0.024, 0.01, -0.012  # metres that skin may sink; negative is a gap for swaying
AS_BEFORE = 0.004  # metres deeper than the held pose is
ON_TABLE, TABLE_HEIGHT = 0.09, 0.1  # metres from wrists down to a top, and from that down to the hips
LEVEL = 0.012  # metres
SOLE = 0.012  # metres over the floor


def deepest(touches: Touches, count: int) -> Floats:
    """(count, BODY_JOINTS) metres, by pose and by the joint that carries the skin."""
    depths = np.full((count, BODY_JOINTS), -FEEL)
    np.maximum.at(depths, (touches.frame, touches.joint), touches.depth)
    return depths


@dataclass(frozen=True, eq=False)
class Room:
    body: Body
    held: Pose  # as the layers beneath have them
    frame: int  # in which that is
    borne: bool  # by more than their feet
    around: Scenery
    others: Sequence[Floats]  # (T / GLIMPSE, J, 3) the joints of each, not a number while they are offstage

    @cached_property
    def joints(self) -> Joints:
        return forward(self.body.rest, self.held)

    @cached_property
    def ahead(self) -> Floats:
        return direction(heading_of(self.held.rotations[0]))

    @cached_property
    def size(self) -> float:
        """Against the body that lengths are given for."""
        return ARMS[0].length(self.body.rest) / ARM

    def out(self, side: int) -> Floats:
        return np.array([-self.ahead[1], self.ahead[0], 0]) * (1 - 2 * side)

    @cached_property
    def table(self) -> float | None:
        """The height of a top that both held hands lie on."""
        wrists = self.joints.positions[pair("wrist")]
        starts = np.array([*wrists, wrists.mean(0)]) + 0.03 * self.ahead
        tops = starts[:, 2] - np.minimum(self.around.field.cast(starts, starts - ON_TABLE * UP), 1)
        level = np.ptp(tops) < LEVEL and tops[0] > self.joints.positions[LEGS[0].root, 2] + TABLE_HEIGHT * (
            1 - 2 * self.upright
        )
        return float(tops.max()) if level and self.borne and tops[0] > starts[0, 2] - ON_TABLE else None

    @cached_property
    def upright(self) -> bool:
        hip, knee = self.joints.positions[[LEGS[0].root, LEGS[0].middle]]
        return bool((hip - knee)[2] > 0.85 * length(hip - knee))

    def on_floor(self, ankles: Floats) -> bool:
        """Whether (N, 3) ankles are as high as those of flat feet."""
        drops = self.around.field.cast(ankles, ankles - 0.3 * UP)
        return bool((np.abs(drops - self.body.rest[LEGS[0].end, 2]) < LEVEL).all())

    def shoes_free(self, pose: Pose) -> bool:
        """By rays, since a table's low foot or a thin panel lies between the skin's points."""
        joints, body = forward(self.body.rest[:BODY_JOINTS], pose), self.body
        sole = SOLE - body.rest[pair("ankle")[0], 2]
        outline = np.array(
            [(aside, -ahead, sole) for ahead in (-body.heel, body.toe / 2, body.toe) for aside in (-0.04, 0.04)]
        )
        ankles = joints.positions[pair("ankle"), None]
        ends = np.broadcast_arrays(ankles, ankles + rotate(joints.orientations[pair("ankle"), None], outline))
        return not self.around.cuts(np.reshape(ends, (2, 1, -1, 3)), np.array([self.frame])).any()

    def depths(self, poses: Pose) -> tuple[Floats, Floats]:
        """(N, BODY_JOINTS) metres in the scenery, and of forearms and hands in their own body."""
        surface = surface_of(self.body, poses)
        touches = self.around.touches(surface, np.full(len(poses), self.frame)), against_self(surface)
        return deepest(touches[0], len(poses)), deepest(touches[1], len(poses))

    @cached_property
    def held_depths(self) -> Floats:
        """(BODY_JOINTS,) in the scenery."""
        return np.asarray(self.depths(self.held.repeated(1))[0][0])

    @cached_property
    def allowed(self) -> Floats:
        """(BODY_JOINTS,) likewise."""
        hard = np.isin(np.arange(BODY_JOINTS), [*FOREARMS, *FEET, JOINT["head"]])
        hard |= np.isin(np.arange(BODY_JOINTS), SPINE) & (self.table is not None)  # a dining chair's back is thin
        give = np.where(hard, LIMB_GIVE, SEAT_GIVE) if self.borne else UPRIGHT_GIVE
        return np.maximum(give, self.held_depths + AS_BEFORE)

    def crowds(self, pose: Pose, span: slice) -> bool:
        """Whether it takes more than its half of the space to anybody who comes near in those frames."""
        near, before = self._passing(span.start, span.stop)
        if not len(near):
            return False
        places = forward(self.body.rest[:BODY_JOINTS], pose).positions[OUTERMOST]
        theirs, own = (cdist(places, joints).min(1) for joints in (near, self.joints.positions[:BODY_JOINTS]))
        return bool(((theirs < PLENTY) & (theirs - own < np.minimum(before - LEEWAY, KEEP_OFF))).any())

    @remembered
    def _passing(self, first: int, last: int) -> tuple[Floats, Floats]:
        """The joints (N, 3) of those who come near, and how far each outermost joint is from them as it is held."""
        seen = (joints[first // GLIMPSE : last // GLIMPSE + 1] for joints in self.others)
        near = [joints[length(joints[:, 0] - self.held.pelvis) < NEARBY].reshape(-1, 3) for joints in seen]
        points = np.concatenate([np.zeros((0, 3)), *near])
        gaps = cdist(self.joints.positions[OUTERMOST], points)
        return points[gaps.min(0) < PLENTY + ARM + 0.2], gaps.min(1, initial=np.inf)
