"""Finding where a moving body meets the scenery, itself or another person, as planes that points must stay before."""

from dataclasses import dataclass, fields, replace

import numpy as np
import torch

from ..body.ik import ARMS, LEGS
from ..body.kinematics import Joints, Pose, forward, skin_points
from ..body.skeleton import BODY_JOINTS, JOINT, JOINTS, PARENTS, Body, pair
from ..numeric import Bools, Floats, Ints, length, unit
from ..scene.types import Field

FEEL = 0.03  # metres; nearer than this, a surface is noted before it is touched
CORE_SPACING = 0.08  # metres between the points along the bones that rays start from
LIMB_RADIUS = 0.035  # metres
DEEP_CUT, DRAWING_IN = 0.13, (0.03, 0.06, 0.1)  # metres of a bone beyond a surface, and of the ways in that are tried
NEIGHBOURS = 4  # skin points that together give the surface near a point

_LIMBS = (*LEGS, *ARMS)
_LIMB_BONES = np.array([bone for limb in _LIMBS for bone in ((limb.root, limb.middle), (limb.middle, limb.end))])
_OTHER_BONES = [(JOINT["pelvis"], JOINT["neck"]), (JOINT["neck"], JOINT["head"])]
_BONES = np.array([*_LIMB_BONES, *_OTHER_BONES, *zip(pair("ankle"), pair("foot"), strict=True)])
_ARM_BONES = pair("shoulder") + pair("elbow")
FOREARMS = pair("elbow") + pair("wrist")
FEET = pair("ankle") + pair("foot")


def _body_joint(joint: int) -> int:
    return joint if joint < BODY_JOINTS else _body_joint(PARENTS[joint])


_BODY_JOINT = np.array([_body_joint(joint) for joint in range(len(JOINTS))])


@dataclass(frozen=True, eq=False)
class Touches:
    frame: Ints  # (N,) index into the posed frames
    joint: Ints  # (N,) the body joint that carries the point
    point: Floats  # (N, 3)
    normal: Floats  # (N, 3) out of what is touched
    depth: Floats  # (N,) metres into it; negative for a gap
    against: Ints  # (N,) the person's own joint that carries what is touched, or -1

    def __getitem__(self, index: Ints | Bools) -> "Touches":
        return Touches(*(getattr(self, field.name)[index] for field in fields(self)))


def joined(parts: list[Touches]) -> Touches:
    return Touches(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Touches)))


@dataclass(frozen=True, eq=False)
class Surface:
    """A body's skin in some frames. Each point has a core: a place on the bone beneath it."""

    joints: Joints
    points: Floats  # (F, P, 3)
    cores: Floats  # (F, C, 3)
    bone: Ints  # (C,) the joint at the start of each core's bone
    core: Ints  # (P,) index into the cores
    carrier: Ints  # (P,) body joints

    def __getitem__(self, frames: Ints | Bools) -> "Surface":
        joints = Joints(self.joints.positions[frames], self.joints.orientations[frames])
        return replace(self, joints=joints, points=self.points[frames], cores=self.cores[frames])

    def displaced(self, offsets: Floats) -> "Surface":
        """By a rigid (F, 4, 4)."""
        turn, shift = offsets[:, :3, :3], offsets[:, None, :3, 3]
        positions, points, cores = (
            each @ turn.swapaxes(1, 2) + shift for each in (self.joints.positions, self.points, self.cores)
        )
        joints = Joints(positions, turn[:, None] @ self.joints.orientations)
        return replace(self, joints=joints, points=points, cores=cores)


def surface_of(body: Body, pose: Pose) -> Surface:
    counts = np.ceil(length(np.diff(body.rest[_BONES], axis=1))[:, 0] / CORE_SPACING).astype(int) + 1
    bones, shares = (
        np.repeat(_BONES, counts, 0),
        np.concatenate([np.linspace(0, 1, count) for count in counts])[:, None],
    )

    def cores(positions: Floats) -> Floats:
        return positions[..., bones[:, 0], :] * (1 - shares) + positions[..., bones[:, 1], :] * shares

    at_rest = skin_points(body.skin, Joints(body.rest, np.tile(np.eye(3), (len(JOINTS), 1, 1))))
    core = length(at_rest[:, None] - cores(body.rest)).argmin(1)
    joints = forward(body.rest, pose)
    return Surface(
        joints,
        skin_points(body.skin, joints),
        cores(joints.positions),
        bones[:, 0],
        core,
        _BODY_JOINT[body.skin.joints[:, 0]],
    )


def _rays(field: Field, frame: Ints, joint: Ints, starts: Floats, points: Floats, feel: float) -> Touches:
    """The surfaces met on the way from `starts` to a little beyond `points`."""
    along = unit(points - starts)
    reach = field.cast(starts, points + feel * along)
    hit = np.isfinite(reach)
    before = (starts + along * np.maximum(np.nan_to_num(reach, posinf=0) - 0.015, 0)[:, None])[hit]
    nearest = field.nearest(before, 0.03)[1]
    normal = unit(before - nearest)
    depth = ((nearest - points[hit]) * normal).sum(-1)
    return Touches(frame[hit], joint[hit], points[hit], normal, depth, np.full(len(depth), -1))


def _drawn_in(field: Field, positions: Floats, cuts: Touches) -> Touches:
    """A long limb that only clips an edge, such as a blind's slats, comes in towards the body and not over the top."""
    starts = positions[cuts.frame, cuts.joint]
    inwards = unit((positions[cuts.frame, 0] - cuts.point) * [1, 1, 0])
    depth, normal = cuts.depth.copy(), cuts.normal.copy()
    for metres in DRAWING_IN[::-1]:
        better = (cuts.depth > DEEP_CUT) & np.isinf(
            field.cast(starts + metres * inwards, cuts.point + metres * inwards)
        )
        depth[better], normal[better] = metres, inwards[better]
    return replace(cuts, depth=depth, normal=normal)


def against_scenery(surface: Surface, field: Field) -> Touches:
    """Rays from the bones tell inside from outside, which distances to open shells cannot. Soles do not count."""
    room, positions = field.distance(surface.cores), surface.joints.positions
    bones = length(np.diff(positions[:1, _LIMB_BONES], axis=2))[..., 0]
    frame, bone = np.nonzero(field.distance(positions[:, _LIMB_BONES].mean(2)) < bones / 2 + FEEL)
    start, end = _LIMB_BONES[bone].T
    cuts = _rays(field, frame, start, positions[frame, start], positions[frame, end], 0)
    # Past a cut bone, rays would meet the surface from behind and pull the limb further through.
    beyond = np.zeros((len(positions), BODY_JOINTS), bool)
    beyond[cuts.frame, cuts.joint] = True
    for joint in range(1, BODY_JOINTS):
        beyond[:, joint] |= beyond[:, PARENTS[joint]]

    cuts = _drawn_in(field, positions, cuts[~beyond[cuts.frame, np.array(PARENTS)[cuts.joint]]])

    starts = surface.cores[:, surface.core]
    near = room[:, surface.core] < length(surface.points - starts) + FEEL
    frame, point = np.nonzero(near & ~beyond[:, surface.carrier])
    skin = _rays(field, frame, surface.carrier[point], starts[frame, point], surface.points[frame, point], FEEL)
    skin = skin[~(np.isin(skin.joint, FEET) & (skin.normal[:, 2] > 0.7))]

    # An edge can pass between the skin's sparse points, so arms are also strings of spheres.
    frame, core = np.nonzero((room < 3 * LIMB_RADIUS) & np.isin(surface.bone, _ARM_BONES) & ~beyond[:, surface.bone])
    centres = surface.cores[frame, core]
    gap, nearest = field.nearest(centres, LIMB_RADIUS + FEEL)
    spheres = Touches(
        frame, surface.bone[core], centres, unit(centres - nearest), LIMB_RADIUS - gap, np.full(len(gap), -1)
    )
    return joined([skin, spheres[np.isfinite(gap)], replace(cuts, depth=cuts.depth + LIMB_RADIUS)])


def _against_skin(mover: Surface, moving: Ints, frames: Ints, solid: Surface, firm: Ints) -> Touches:
    """Some points of one surface against some of another, which is posed in just those frames."""
    points, others = mover.points[frames][:, moving], solid.points[:, firm]
    points, others = (each - points[:, :1] for each in (points, others))  # small numbers survive float32
    apart = torch.cdist(torch.from_numpy(points).float(), torch.from_numpy(others).float())
    gaps, nearest = (each.numpy() for each in apart.topk(NEIGHBOURS, largest=False))
    row, column = np.nonzero(gaps[..., 0] < 0.09)
    frame, point, nearest = frames[row], moving[column], firm[nearest[row, column]]
    weights = (gaps[row, column, :, None] + 0.01) ** -3.0
    weights /= weights.sum(1, keepdims=True)
    skin, cores = solid.points[row[:, None], nearest], solid.cores[row[:, None], solid.core[nearest]]
    outward = mover.points[frame, point] - (weights * cores).sum(1)
    normal = unit(outward)
    depth = (weights[..., 0] * ((skin - cores) * normal[:, None]).sum(-1)).sum(1) - length(outward)
    touches = Touches(
        frame, mover.carrier[point], mover.points[frame, point], normal, depth, solid.carrier[nearest[:, 0]]
    )
    return touches[depth > -FEEL]


def against_self(surface: Surface) -> Touches:
    """Forearms and hands against the trunk, the head and the legs."""
    forearms = np.isin(surface.carrier, FOREARMS)
    firm = ~forearms & ~np.isin(surface.carrier, pair("shoulder") + FEET)
    return _against_skin(
        surface, np.flatnonzero(forearms), np.arange(len(surface.points)), surface, np.flatnonzero(firm)
    )


def against_person(surface: Surface, frames: Ints, other: Surface) -> Touches:
    """Arms against someone else, who is posed in just those frames. The planner keeps the rest of them apart."""
    arms = np.flatnonzero(np.isin(surface.carrier, FOREARMS + pair("shoulder")))
    touches = _against_skin(surface, arms, frames, other, np.arange(len(other.carrier)))
    return replace(touches, against=np.full(len(touches.frame), -1))
