"""Hitching up on to a high seat, and getting down, which is the same way backwards.

One leans back on to the edge with the hands on the seat, puts a foot on the rung, pushes off the other's toes and
slides back. Then one may swivel to the table.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..body.aim import Aim, aim, aim_of
from ..body.ik import ARMS, LEGS, Limb
from ..body.kinematics import Joints, Pose, forward
from ..body.rotations import about, heading_of, mix
from ..body.skeleton import BODY_JOINTS, FINGER_JOINTS, JOINT, Body, pair
from ..numeric import FPS, UP, Floats, direction, ease, length, unit
from ..plan.flesh import carried_by, touch
from ..plan.lying import palm_on
from ..plan.seated import SINK
from ..plan.stools import HITCH, Hitch, swivelled
from ..plan.types import Visit
from ..scene.types import Field, Scene
from .curves import SPINE, noise, smooth, soft_positive, turned, window
from .lock import ankle_over_print
from .routines import Passage, play

# Seconds, from the start of the way up, between which each thing happens.
LEAN_BACK, SLIDE = (0.05, 0.85), (0.95, 1.8)
HANDS_DOWN, HANDS_UP = (0.0, 0.75), (1.6, 2.3)
RUNG_FOOT, HANGING_FOOT, HEEL, LAST_FOOT = (0.5, 1.1), (0.7, 1.6), (0.7, 1.3), (1.3, 2.0)
ON_EDGE = 0.06  # metres that the hip joints are short of the edge when the buttocks rest on it
TIPTOE = 0.055  # metres that the hips can rise over the floor
PUSH = 0.6  # radians that the last foot's heel lifts
STOOP = np.radians(17)  # of the trunk, which keeps the weight over the feet and then the hands
HANDS_ASIDE = 0.25  # metres from the hips
PALM = 0.035  # metres from a wrist to the rim that the hand holds
UNCURL = 0.7  # of the fingers' curl that a bearing hand loses
STRAIGHTEST = 0.985  # of a limb's length
ROUND_LEGS = np.array([0.09, 0.035])  # metres out and up that the feet go in a swivel
DANGLE = 0.05  # radians by which hanging shins sway


@dataclass(frozen=True, eq=False)
class _Climb:
    """What stays the same throughout one way up."""

    field: Field
    body: Body
    hitch: Hitch
    standing: Pose  # (T,)
    time: Floats  # (T,) seconds

    def joints(self, pose: Pose) -> Joints:
        return forward(self.body.rest[:BODY_JOINTS], pose)

    def hips(self, pose: Pose) -> Floats:
        return self.joints(pose).positions[..., pair("hip"), :].mean(-2)

    def aim(self, pose: Pose, limb: Limb) -> Aim:
        return aim_of(self.body.rest, self.joints(pose), limb)

    @property
    def ahead(self) -> Floats:
        return direction(self.hitch.side.heading)

    @property
    def turning(self) -> Floats:
        """(T,) the share of the swivel that is done."""
        return ease(self.time, HITCH - 0.4, self.time[-1] - 0.05)

    @property
    def seated(self) -> Pose:
        """(T,) the pose that is made for, as it would be before the swivel."""
        hitch = self.hitch
        return hitch.mounted.pose.towards(swivelled(hitch.settled.pose, hitch.pivot, -hitch.swivel), self.turning)

    def stepping(self, side: int) -> tuple[float, float]:
        """The foot on the side of the turn goes up first."""
        first = side == int(self.hitch.swivel <= 0)
        return (RUNG_FOOT if self.hitch.mounted.on_rung else HANGING_FOOT) if first else LAST_FOOT


def _between(start: Aim, end: Aim, share: Floats, bulge: Floats | float = 0.0) -> Aim:
    """`bulge` is how far the way is bowed at its middle."""
    part = share[:, None]
    target = start.target + part * (end.target - start.target) + 4 * part * (1 - part) * bulge
    pole = unit(start.pole) + part * (unit(end.pole) - unit(start.pole))
    return Aim(target, pole, mix(start.orientation, end.orientation, share))


def _reached(climb: _Climb, poses: Pose, limb: Limb, wish: Aim, slack: Floats) -> Pose:
    """With `slack` at 1, a limb that would straighten fully, and snap, draws its end in."""
    span, most = wish.target - climb.joints(poses).positions[:, limb.root], sum(limb.lengths(climb.body.rest))
    target = wish.target - unit(span) * (slack * soft_positive(length(span) - STRAIGHTEST * most, 0.02))[:, None]
    return aim(climb.body.rest, poses, limb, Aim(target, wish.pole, wish.orientation))


def _trunk(climb: _Climb) -> Pose:
    time, seated, edge = climb.time, climb.seated, climb.hitch.side.edge
    start, end, slide = climb.hips(climb.standing), climb.hips(seated), ease(time, *SLIDE)[:, None]
    perched = np.append((edge + ON_EDGE * climb.ahead)[:2], min(end[0, 2] + 0.01, start[-1, 2] + TIPTOE / 2))
    hips = start + ease(time, *LEAN_BACK)[:, None] * (perched - start)
    hips += slide * (end - hips)

    poses = climb.standing.towards(seated, ease(time, 0.2, HITCH - 0.3))
    stoop = STOOP * (0.6 * ease(time, 0.0, 0.7) + 0.4 * ease(time, 0.8, 1.3)) * ease(time, HITCH, 1.4)
    poses.rotations[:, 0] = about(np.cross(UP, climb.ahead), 0.6 * stoop) @ poses.rotations[:, 0]
    lead = climb.hitch.swivel * climb.turning * (1 - climb.turning)  # the chest turns before the hips
    poses = turned(poses, SPINE, np.column_stack([0.15 * stoop, 0 * stoop, 0.25 * lead])[:, None])
    poses = turned(poses, [JOINT["neck"]], np.column_stack([-0.3 * stoop, 0 * stoop, 0.5 * lead])[:, None])
    return Pose(poses.pelvis + hips - climb.hips(poses), poses.rotations)


def _legs(climb: _Climb, poses: Pose) -> Pose:
    body, time = climb.body, climb.time
    passing = np.sqrt(4 * climb.turning * (1 - climb.turning) + 0.01) - 0.1
    round_legs = passing[:, None] * (climb.hitch.swivel != 0) * (ROUND_LEGS @ [climb.ahead, UP])
    for side, leg in enumerate(LEGS):
        start, end, (lift, land) = climb.aim(climb.standing, leg), climb.aim(climb.seated, leg), climb.stepping(side)
        heading = heading_of(start.orientation)
        pitch = (
            PUSH * ease(time, *HEEL) if (lift, land) == LAST_FOOT else 0.4 * PUSH * ease(time, lift - 0.4, lift + 0.1)
        )
        rolled = ankle_over_print(body.rest, body.heel, heading, pitch)
        rolled -= ankle_over_print(body.rest, body.heel, heading, 0 * pitch)
        start = Aim(start.target + rolled, start.pole, start.orientation @ about((1, 0, 0), pitch))
        share = ease(time, lift, land)
        wish = _between(start, end, share, 0.04 * UP + 0.04 * climb.ahead)
        wish = Aim(wish.target + share[:, None] * round_legs, wish.pole, wish.orientation)
        poses = _reached(climb, poses, leg, wish, ease(time, lift - 0.3, lift))
        poses.rotations[:, pair("foot")[side]] = about((-1, 0, 0), pitch * ease(share, 0.3, 0.0))
    return poses


def _hold(climb: _Climb, side: int) -> Aim:
    """A hand flat on the seat or its arm, or round the rim of a seat that is no wider than the hips."""
    ahead, edge = climb.ahead, climb.hitch.side.edge
    out = np.cross(UP, ahead) * (1, -1)[side]
    wrist, pole = edge - 0.15 * ahead + HANDS_ASIDE * out, 0.45 * out - ahead
    above = wrist + 0.3 * UP + np.outer([0.03, 0.1], unit(ahead + 0.5 * out))
    drops = climb.field.cast(above, above - 0.35 * UP)
    if np.isfinite(drops).all():
        return Aim(wrist + (0.335 - drops.min()) * UP, pole, palm_on(side, unit(ahead + 0.5 * out), UP))
    beside = wrist + np.outer([0, 0.05, 0.1], ahead) + 0.1 * out - 0.015 * UP
    rim = 0.1 - climb.field.cast(beside, beside - 0.2 * out).min()
    fingers = unit(0.7 * ahead + 0.2 * out - UP)
    wrist += np.clip(rim + PALM, -0.03, 0.1) * out + 0.11 * UP - 0.05 * ahead
    return Aim(wrist, pole, palm_on(side, fingers, unit(out + 0.15 * UP)))


def _arms(climb: _Climb, poses: Pose) -> Pose:
    time, hitch = climb.time, climb.hitch
    resting = swivelled(hitch.settled.pose, hitch.pivot, -hitch.swivel)
    down, up = ease(time, *HANDS_DOWN), ease(time, *HANDS_UP)
    for side, arm in enumerate(ARMS):
        out = np.cross(UP, climb.ahead) * (1, -1)[side]
        start, end = climb.aim(climb.standing, arm), climb.aim(hitch.mounted.pose, arm)
        final = climb.aim(resting, arm)
        rise = max(float(final.target[2] - end.target[2]), 0.0)  # a hand is over its table before it swings there
        end = _between(end, final, ease(climb.turning, 0.0, 0.9), min(rise, 0.12) * (0.7 * UP - 0.5 * climb.ahead))
        carried = climb.hips(poses) - climb.hips(climb.standing)
        start = Aim(start.target + carried, start.pole, start.orientation)
        end = Aim(end.target + climb.hips(poses) - climb.hips(climb.seated), end.pole, end.orientation)
        hold = _hold(climb, side)
        hold = replace(hold, target=hold.target + 0.08 * ease(time, HANDS_UP[0] - 0.1, HANDS_UP[0] + 0.3)[:, None] * UP)
        wish = _between(_between(start, hold, down, 0.02 * out), end, up, 0.02 * UP)
        poses = _reached(climb, poses, arm, wish, down * (1 - up))
    fingers = poses.rotations[:, FINGER_JOINTS]
    poses.rotations[:, FINGER_JOINTS] = mix(fingers, np.eye(3), UNCURL * (down * (1 - up))[:, None])
    return poses


def _way_up(climb: _Climb) -> Pose:
    """The hips give way wherever the keyed path would press buttocks or thighs into the edge."""
    hitch, time, trunk = climb.hitch, climb.time, _trunk(climb)
    underside, free = carried_by(climb.body, "pelvis", "hip"), ease(time, 0.0, 0.4) * ease(time, HITCH - 0.1, SLIDE[1])
    for _ in range(3):
        found = touch(climb.field, climb.body, _legs(climb, trunk), underside)
        deepest = np.arange(len(time)), found.depth.argmax(1)
        push = -found.outward[deepest] * np.maximum(found.depth[deepest] - SINK, 0)[:, None]
        push = np.outer(push @ climb.ahead, climb.ahead) + np.outer(push @ UP, UP)
        trunk = Pose(trunk.pelvis + smooth(push, 0.12) * free[:, None], trunk.rotations)
    poses = swivelled(_arms(climb, _legs(climb, trunk)), hitch.pivot, hitch.swivel * climb.turning)
    poses = poses.towards(climb.standing, ease(time, 0.25, 0.0))
    return poses.towards(hitch.settled.pose, ease(time, time[-1] - 0.25, time[-1]))


def _planted(climb: _Climb) -> Floats:
    """(T, 2) on the floor, and then on the rung if there is one."""
    hitch, time = climb.hitch, climb.time
    lift, land = np.transpose([climb.stepping(side) for side in (0, 1)])
    on_rung = hitch.mounted.on_rung * ease(climb.turning, 0.1, 0.0) + hitch.settled.on_rung * ease(
        climb.turning, 0.9, 1.0
    )
    on_rung = on_rung if hitch.swivel else np.full(len(time), float(hitch.settled.on_rung))
    return ease(time[:, None], lift + 0.1, lift) + ease(time[:, None], land - 0.1, land) * on_rung[:, None]


def _dangling(pose: Pose, count: int, rng: np.random.Generator) -> Pose:
    sway = DANGLE * np.tanh(noise(count, 2, 0.5, rng)) * window(count + 2, 1, count, 1.0)[1:-1, None]
    return turned(pose.repeated(count), pair("knee"), sway[..., None] * (1, 0, 0))


@play.register
def _(routine: Hitch, scene: Scene, body: Body, visit: Visit, standing: Pose) -> Passage:
    count, held = len(standing), routine.settled
    motion, planted, resting = held.pose.repeated(count), np.full((count, 2), float(held.on_rung)), np.ones(count)
    start, end = visit.start - visit.arrive, visit.end - visit.arrive
    if not held.on_rung and end > start:
        swaying = _dangling(held.pose, end - start, np.random.default_rng(visit.start))
        motion.rotations[start:end] = swaying.rotations
    for order in (np.arange(start + 1), np.arange(count - 1, end - 1, -1)):
        if len(order) > 1:
            climb = _Climb(
                scene.field, body, routine, standing[order], np.linspace(0, routine.settling / FPS, len(order))
            )
            way = _way_up(climb)
            motion.pelvis[order], motion.rotations[order] = way.pelvis, way.rotations
            planted[order], resting[order] = _planted(climb), ease(climb.time, 0.3, 0.7)
    return Passage(motion, planted, resting, {})
