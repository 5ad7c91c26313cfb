"""Finding where a moving body meets the scenery, itself or another person, as planes that points must stay before."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ..body.kinematics import Joints, Pose, forward, skin_points
from ..body.skeleton import BODY_JOINTS, FINGERS_OF, JOINTS, PARENTS, Body, pair
from ..core.numeric import Bools, Floats, Ints, length, unit
from ..core.remembering import remembered
from ..scene.field.box_tree import ROUGH
from ..scene.types import Field
from .bones import BONES, LIMB_BONES
from .skin_loops import sunk_into, thickness
from .still_body import FINGER_RADIUS

FEEL = 0.03  # metres; nearer than this, a surface is noted before it is touched
CORE_SPACING = 0.08  # metres between the points along the bones that rays start from
LIMB_RADIUS = 0.035  # metres
TAPER = (0.0, 0.16), (0.021, LIMB_RADIUS)  # metres from the wrist, and the radius there
DEEP_CUT, DRAWING_IN = 0.13, (0.03, 0.06, 0.1)  # metres of a bone beyond a surface, and of the ways in that are tried
SOLE = -0.8  # the height of a unit ray from a foot's bone, under which it leads to the sole

_ARM_BONES = pair("shoulder") + pair("elbow")
_LAST_JOINTS = np.reshape(FINGERS_OF, (2, 5, 3))[..., 2]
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
        return replace(self, joints=self.joints[frames], points=self.points[frames], cores=self.cores[frames])

    def displaced(self, offsets: Floats) -> "Surface":
        """By a rigid (F, 4, 4)."""
        turn, shift = offsets[:, :3, :3], offsets[:, None, :3, 3]
        positions, points, cores = (
            each @ turn.swapaxes(1, 2) + shift for each in (self.joints.positions, self.points, self.cores)
        )
        joints = Joints(positions, turn[:, None] @ self.joints.orientations)
        return replace(self, joints=joints, points=points, cores=cores)


def _cores(positions: Floats, bones: Ints, shares: Floats) -> Floats:
    starts = positions[..., bones[:, 0], :]
    return starts + shares * (positions[..., bones[:, 1], :] - starts)


@remembered
def _layout(body: Body) -> tuple[Ints, Floats, Ints]:
    """Each core's bone and its share of the way along that, and each skin point's core."""
    counts = np.ceil(length(np.diff(body.rest[BONES], axis=1))[:, 0] / CORE_SPACING).astype(int) + 1
    bones = np.repeat(BONES, counts, 0)
    shares = np.concatenate([np.linspace(0, 1, count) for count in counts])[:, None]
    at_rest = skin_points(body.skin, Joints(body.rest, np.tile(np.eye(3), (len(JOINTS), 1, 1))))
    return bones, shares, length(at_rest[:, None] - _cores(body.rest, bones, shares)).argmin(1)


def surface_of(body: Body, pose: Pose) -> Surface:
    (bones, shares, core), joints = _layout(body), forward(body.rest, pose)
    cores, carriers = _cores(joints.positions, bones, shares), _BODY_JOINT[body.skin.joints[:, 0]]
    return Surface(joints, skin_points(body.skin, joints), cores, bones[:, 0], core, carriers)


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
    if not (cuts.depth > DEEP_CUT).any():
        return cuts
    starts = positions[cuts.frame, cuts.joint]
    inwards = unit((positions[cuts.frame, 0] - cuts.point) * [1, 1, 0])
    depth, normal = cuts.depth.copy(), cuts.normal.copy()
    for metres in DRAWING_IN[::-1]:
        clear = np.isinf(field.cast(starts + metres * inwards, cuts.point + metres * inwards))
        better = clear & (cuts.depth > DEEP_CUT)
        depth[better], normal[better] = metres, inwards[better]
    return replace(cuts, depth=depth, normal=normal)


def _fingers(field: Field, positions: Floats, near: Bools) -> Touches:
    """The last joint of each, for the hands (F, 2) that are near something. The skin has too few points on them."""
    frame, side, finger = np.nonzero(np.repeat(near[..., None], len(_LAST_JOINTS[0]), -1))
    wrist = np.array(pair("wrist"))[side]
    found = _rays(field, frame, wrist, positions[frame, wrist], positions[frame, _LAST_JOINTS[side, finger]], FEEL)
    return replace(found, depth=found.depth + FINGER_RADIUS)


def against_scenery(surface: Surface, field: Field) -> Touches:
    """Rays from the bones tell inside from outside, which distances to open shells cannot. Soles do not count."""
    radii, thickest = thickness(surface.points, surface.cores, surface.core)
    arms, positions = np.isin(surface.bone, _ARM_BONES), surface.joints.positions
    room = field.distance(surface.cores, np.maximum(thickest, LIMB_RADIUS) + FEEL + ROUGH)
    # A bone that is cut has a core beside the cut, and that core feels it.
    feeling = room < CORE_SPACING / 2 + FEEL
    frame, bone = np.nonzero(feeling @ (surface.bone[:, None] == LIMB_BONES[:, 0]))
    start, end = LIMB_BONES[bone].T
    cuts = _rays(field, frame, start, positions[frame, start], positions[frame, end], 0)
    # Past a cut bone, rays would meet the surface from behind and pull the limb further through.
    beyond = np.zeros((len(positions), BODY_JOINTS), bool)
    beyond[cuts.frame, cuts.joint] = True
    for child in range(1, BODY_JOINTS):
        beyond[:, child] |= beyond[:, PARENTS[child]]

    cuts = _drawn_in(field, positions, cuts[~beyond[cuts.frame, np.array(PARENTS)[cuts.joint]]])

    frame, point = np.nonzero(room[:, surface.core] < radii + FEEL + ROUGH / 2)
    joint = surface.carrier[point]
    starts, points = surface.cores[frame, surface.core[point]], surface.points[frame, point]
    sole = np.isin(joint, FEET) & (points[:, 2] - starts[:, 2] < SOLE * radii[frame, point])
    asked = ~sole & ~beyond[frame, joint]
    skin = _rays(field, frame[asked], joint[asked], starts[asked], points[asked], FEEL)
    skin = skin[~(np.isin(skin.joint, FEET) & (skin.normal[:, 2] > 0.7))]

    # An edge can pass between the skin's sparse points, so arms are also strings of spheres.
    frame, core = np.nonzero((room < LIMB_RADIUS + FEEL + ROUGH) & arms & ~beyond[:, surface.bone])
    centres = surface.cores[frame, core]
    gap, nearest = field.nearest(centres, LIMB_RADIUS + FEEL)
    normal, scenery = unit(centres - nearest), np.full(len(gap), -1)
    from_wrist = length(centres[:, None] - positions[frame[:, None], pair("wrist")]).min(1)
    spheres = Touches(frame, surface.bone[core], centres, normal, np.interp(from_wrist, *TAPER) - gap, scenery)
    felt = np.zeros((len(positions), BODY_JOINTS), bool)
    felt[skin.frame, skin.joint] = True
    fingers = _fingers(field, positions, felt[:, pair("wrist")])
    return joined([skin, fingers, spheres[np.isfinite(gap)], replace(cuts, depth=cuts.depth + LIMB_RADIUS)])


def _against_skin(mover: Surface, parts: list[int], frames: Ints, solid: Surface, firm: Ints) -> Touches:
    """The points of some joints against some of another surface, which is posed in just those frames."""
    found = []
    for joint in parts:
        points = mover.points[frames[:, None], np.flatnonzero(mover.carrier == joint)]
        depths, normals, nearest = sunk_into(points, solid.points, solid.cores, solid.core, firm)
        near = np.nonzero(depths > -FEEL)
        against, joints = solid.carrier[nearest[near]], np.full(len(near[0]), joint)
        found.append(Touches(frames[near[0]], joints, points[near], normals[near], depths[near], against))
    return joined(found)


def against_self(surface: Surface) -> Touches:
    """Forearms and hands against the trunk, the head and the legs."""
    firm = np.flatnonzero(~np.isin(surface.carrier, FOREARMS + pair("shoulder") + FEET))
    return _against_skin(surface, FOREARMS, np.arange(len(surface.points)), surface, firm)


def against_person(surface: Surface, frames: Ints, other: Surface) -> Touches:
    """Arms against someone else, who is posed in just those frames. The planner keeps the rest of them apart."""
    touches = _against_skin(surface, FOREARMS + pair("shoulder"), frames, other, np.arange(len(other.carrier)))
    level = unit(np.maximum(touches.normal, [-1, -1, 0]))  # no hand gives way downwards, where a table may be
    normal = np.where(np.isin(touches.joint, pair("wrist"))[:, None], level, touches.normal)
    return replace(touches, normal=normal, against=np.full(len(touches.frame), -1))
