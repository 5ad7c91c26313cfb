"""A seated pose fitted to one body and one seat.

Poses are built at the origin, facing -Y, with the feet either side of it, and set down in the scene to be measured.
"""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from ...body.ik import LEGS
from ...body.kinematics import Pose, forward
from ...body.rotations import about, facing, mix
from ...body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ...cast.action_table import Posture
from ...contact.still_body import Touch, arm_points, carried_by, touch
from ...core.numeric import UP, Bools, Floats, arctan2, direction, length, unit
from ...scene.types import Field, Seat
from .footing import Footing, footing_of
from .standing import AHEAD, LEFT, TOE_OUT, draw_pose, level_head, plant, set_down, with_hips

HIPS_BEHIND = np.linspace(0.49, 0.29, 9)  # metres behind the ankles: one cannot rise from further back
SHORT_LEG = 0.68  # metres, of the shortest adult
SINK = 0.018  # metres that flesh and cushion yield
MOST_SINK = 0.024
OUT_OF_REACH = 0.05  # metres from a back to its rest
MOST_HOVER = 0.022  # of the buttocks, where the front edge of a high seat bears the thighs
RIDING_UP = 0.015  # metres over the usual height on a seat, from which the hips are on a sloping backrest
BUTTOCKS, BEARING = 0.19, 0.045  # metres round the hips, and up from their lowest point
LEAST_THIGH = np.radians(48)  # from the vertical
LEAST_PERCHED_THIGH = np.radians(32)  # on a bed's side, which is only passed through
UPRIGHT = np.radians(1)  # reclines are of the line from the hips to the neck
AT_EASE = np.radians(9)
FURTHER = np.radians(np.linspace(0, 24, 12))  # reclines beyond that, to find a backrest
SLOUCH_FROM = np.radians(15)  # further back the spine rounds, which brings its middle to a deep sofa's cushions
SLOUCH = {JOINT["spine1"]: 0.3, JOINT["spine2"]: 0.55, JOINT["spine3"]: 0.55}  # radians for each one of recline


@dataclass(frozen=True, eq=False)
class Sitter:
    """What stays the same throughout one fit."""

    field: Field
    body: Body
    style: Pose
    width: float  # between the ankles
    spot: Floats
    heading: float
    least_thigh: float
    _: KW_ONLY
    toe_out: float = TOE_OUT

    def trunk(self, behind: Floats, height: Floats, recline: Floats) -> Pose:
        """With the hips in place, and the legs still as drawn."""
        rotations = np.repeat(self.style.rotations[None], len(behind), 0)
        slouch = np.maximum(recline - SLOUCH_FROM, 0)[:, None] * list(SLOUCH.values())
        rotations[:, list(SLOUCH)] = rotations[:, list(SLOUCH)] @ about(LEFT, slouch)
        joints = forward(self.body.rest[:BODY_JOINTS], Pose(np.zeros((len(behind), 3)), rotations)).positions
        trunk = joints[:, JOINT["neck"]] - joints[:, pair("hip")].mean(1)
        rotations[:, 0] = about(LEFT, arctan2(trunk[:, 1], trunk[:, 2]) - recline) @ rotations[:, 0]
        return with_hips(self.body, rotations, height[:, None] * UP - behind[:, None] * AHEAD)

    def pose(self, behind: Floats, height: Floats, recline: Floats) -> Pose:
        pose = plant(self.body, self.trunk(behind, height, recline), self.width, self.toe_out)
        return self._footing.taken(self.body, pose) if self._footing else pose

    @cached_property
    def _footing(self) -> Footing | None:
        low = self.trunk(np.array([0.2]), np.array([0.5 * LEGS[0].length(self.body.rest)]), np.zeros(1))
        flat = set_down(plant(self.body, low, self.width, self.toe_out)[0], self.spot, self.heading)
        footing = footing_of(self.field, self.body, flat)
        return footing and footing.within(facing(self.heading), self.spot)

    def footed(self, ankles: Floats) -> Bools:
        """Whether the legs were long enough to put both ankles (N, 2, 3) where they belong."""
        wished = self._footing.ankles[:, 2] if self._footing else self.body.rest[LEGS[0].end, 2]
        return (ankles[..., 2] - wished).max(-1) < 1e-4

    def touch(self, pose: Pose, which: Bools) -> Touch:
        return touch(self.field, self.body, set_down(pose, self.spot, self.heading), which)

    def buttocks(self, poses: Pose, found: Touch) -> tuple[Bools, Bools]:
        """Those points, and the lowest of them. The others may meet a backrest, which bears nobody."""
        hips = forward(self.body.rest[:BODY_JOINTS], set_down(poses, self.spot, self.heading)).positions[:, pair("hip")]
        near = length(found.points - hips.mean(1, keepdims=True)) < BUTTOCKS * smallness(self.body)
        heights = np.where(near, found.points[..., 2], np.inf)
        return near, heights < heights.min(-1, keepdims=True) + BEARING

    def settle(self, behind: Floats, height: Floats, recline: Floats, rounds: int) -> Floats:
        """The hips' heights at which buttocks or thighs, whichever go deeper, sink by SINK."""
        underside = carried_by(self.body, "pelvis", "hip")
        for _ in range(rounds):
            found = self.touch(poses := self.pose(behind, height, recline), underside)
            down, (buttocks, lowest) = -found.outward[..., 2], self.buttocks(poses, found)
            height = height + np.where((down > 0.5) & (lowest | ~buttocks), (found.depth - SINK) * down, -0.05).max(-1)
        return height

    def assess(self, poses: Pose) -> tuple[Bools, Floats, Floats]:
        """Whether each pose is sound, and how far its buttocks and its back press in, which is negative for a gap."""
        body, which = self.body, ~arm_points(self.body)
        found = self.touch(poses, which)
        joints = forward(body.rest[:BODY_JOINTS], poses).positions
        allowed = np.where(carried_by(body, "ankle", "foot", "head"), 0.008, MOST_SINK)[which]
        weight = np.where(self.buttocks(poses, found)[1] & (found.outward[..., 2] < -0.4), found.depth, -1.0).max(-1)
        borne = weight > -MOST_HOVER
        thighs = unit(joints[:, pair("hip")] - joints[:, pair("knee")])[..., 2]
        planted = self.footed(joints[:, pair("ankle")])
        sound = (found.depth < allowed).all(-1) & borne & planted & (thighs.max(-1) < np.cos(self.least_thigh))
        return sound, weight, found.depth[:, carried_by(body, "spine", "collar")[which]].max(-1)

    def meet_backrest(self, back: float, height: float, reclines: Floats) -> Pose | None:
        behind = np.full(len(reclines), back)
        poses = self.pose(behind, self.settle(behind, np.full(len(reclines), height), reclines, rounds=2), reclines)
        sound, weight, pressure = self.assess(poses)
        met = sound & (weight > min(weight[0], 0) - 0.004) & (pressure > -0.015)
        return poses[int(np.where(met, np.abs(pressure - 0.008), np.inf).argmin())] if met.any() else None

    def fit(self, behind: Floats, surface: float, leaning: bool) -> Pose | None:
        """In the scene, at the first of the places `behind` that bears the buttocks best. `surface` is its height."""
        for recline in (AT_EASE, UPRIGHT)[0 if leaning else 1 :] if len(behind) else ():
            reclines = np.full(len(behind), recline)
            height = self.settle(behind, np.full(len(behind), surface + 0.09), reclines, rounds=3)
            poses = self.pose(behind, height, reclines)
            sound, weight, pressure = self.assess(poses)
            if not sound.any():
                continue
            sound &= height < np.median(height[sound]) + RIDING_UP
            best = int(np.where(sound, np.minimum(weight, 0), -np.inf).argmax())
            pose = poses[best]
            if leaning and pressure[best] < 0:
                if (reclined := self.meet_backrest(behind[best], height[best], recline + FURTHER)) is not None:
                    pose = reclined
                elif pressure[best] < -OUT_OF_REACH and (upright := self.fit(behind, surface, False)) is not None:
                    return upright  # nobody leans back on thin air
            return set_down(level_head(self.body, pose), self.spot, self.heading)
        return None


def highest_seat(body: Body, perch: bool) -> float:
    """Metres; above this no fit is worth trying, since the feet could not stay on the floor."""
    slope = LEAST_PERCHED_THIGH if perch else LEAST_THIGH
    return float(body.rest[LEGS[0].middle, 2] + LEGS[0].lengths(body.rest)[0] * np.cos(slope) - 0.06)


def seated_pose(
    field: Field,
    body: Body,
    seat: Seat,
    spot: Floats,
    heading: float,
    rng: np.random.Generator,
    perch: bool = False,
    toe_out: float = TOE_OUT,
) -> Pose | None:
    """As far back as the legs allow, then reclined until the back is met; None if this body cannot sit there.

    The feet are either side of `spot`. A `perch`, on a bed's side, is upright. The arms are left as drawn.
    """
    least_thigh = LEAST_PERCHED_THIGH if perch else LEAST_THIGH
    sitter = Sitter(field, body, *draw_sitter(body, rng), spot, heading, least_thigh, toe_out=toe_out)
    onto = HIPS_BEHIND - float((spot - seat.edge) @ direction(seat.heading))
    behind = HIPS_BEHIND[(onto > 0.0) & (onto < min(seat.depth - 0.06, LEGS[0].lengths(body.rest)[0] - 0.05))]
    return sitter.fit(behind, seat.edge[2] - spot[2], seat.backrest and not perch)


def draw_sitter(body: Body, rng: np.random.Generator) -> tuple[Pose, float]:
    """A style, and the metres between the ankles.

    The style is halfway to its mirror image, so that both buttocks and both shoulder blades bear alike.
    """
    style = draw_pose(body, Posture.SEATED, rng)
    hips = length(np.subtract(*body.rest[pair("hip")]))
    width = float(np.clip(hips + rng.uniform(0.0, 0.06), 0.19 * smallness(body), 0.29))
    return Pose(style.pelvis, mix(style.rotations, style.mirrored().rotations, 0.5)), width


def smallness(body: Body) -> float:
    """1 for any adult, and for a child the factor on what is measured for them."""
    return min(LEGS[0].length(body.rest) / SHORT_LEG, 1.0)
