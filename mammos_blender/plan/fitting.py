"""Turning a chosen place into an anchor for one body, or finding that the body does not fit there."""

from dataclasses import replace

import numpy as np

from ..body.kinematics import Pose, forward
from ..body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ..numeric import UP, Floats, direction, ease, wrap
from ..scene.types import Field, Scene
from .flesh import arm_points, carried_by, touch
from .occupation import Claim
from .places import EYE_HEIGHT, Places, footprint_of
from .seated import seated_pose
from .standing import set_down, standing_pose
from .types import Anchor

HEADINGS = 16
VIEW = 4.0  # metres; seeing further is no better
INWARD_TURN = np.radians(10)  # of a sitter towards partners who are off to one side
SOLE_GIVE = 0.012  # metres that a shoe may sink into a rug
ARM_ROOM = 0.02  # metres, for swaying


def _views(field: Field, spot: Floats, rng: np.random.Generator) -> Floats:
    """Headings, best first: those with open space ahead, and with furniture to look at."""
    headings = np.linspace(0, 2 * np.pi, HEADINGS, endpoint=False) + rng.uniform(0, 2 * np.pi)
    starts = np.repeat((spot + np.array([EYE_HEIGHT, 0.7, 0.35])[:, None] * UP)[:, None], HEADINGS, 1)
    eye, *lower = np.minimum(field.cast(starts, starts + VIEW * direction(headings)), VIEW)
    low = np.minimum(*lower)
    open_ahead = ease(eye, 0.4, 3.0) + 0.5 * ease(low, 0.3, 0.9) + 0.3 * (low < eye - 0.3)
    score = open_ahead + (np.roll(open_ahead, 1) + np.roll(open_ahead, -1)) / 2
    return headings[np.argsort(-score - rng.uniform(0, 0.5, HEADINGS))]


def _stands_clear(field: Field, body: Body, pose: Pose, arm_room: float) -> bool:
    found = touch(field, body, pose, np.ones(len(body.skin.joints), bool))
    allowed = np.where(arm_points(body), -arm_room, np.where(carried_by(body, "ankle", "foot"), SOLE_GIVE, 0.0))
    feet = forward(body.rest[:BODY_JOINTS], pose).positions[pair("ankle") + pair("foot")]
    drop = field.cast(feet, feet - 0.3 * UP) - body.rest[pair("ankle") + pair("foot"), 2]
    return bool((found.depth <= allowed).all() and (np.abs(drop) < SOLE_GIVE).all())


def _bearing(place: Places, partners: Floats) -> float:
    """The middle of the directions to the partners' heads."""
    offsets = partners - place.head
    return float(np.angle(np.exp(1j * np.arctan2(offsets[:, 1], offsets[:, 0])).sum()))


def _stand(scene: Scene, body: Body, place: Places, partners: Floats, rng: np.random.Generator) -> Anchor | None:
    spot, pose = place.spot[0], standing_pose(body, rng)
    for heading in [_bearing(place, partners)] if len(partners) else _views(scene.field, spot, rng)[:6].tolist():
        if _stands_clear(scene.field, body, set_down(pose, spot, heading), ARM_ROOM):
            return Anchor("stand", set_down(pose, spot, heading), spot, heading)
    return None


def _sit(scene: Scene, body: Body, place: Places, partners: Floats, rng: np.random.Generator) -> Anchor | None:
    spot, seat, bed = place.spot[0], place.seat[0], place.bed[0]
    headings = [seat.heading]
    if bed is None and len(partners) and abs(aside := wrap(_bearing(place, partners) - seat.heading)) > np.pi / 4:
        headings.insert(0, seat.heading + np.sign(aside) * INWARD_TURN)
    upright = standing_pose(body, rng)
    for heading in map(float, headings):
        if not _stands_clear(scene.field, body, set_down(upright, spot, heading), arm_room=0.0):
            continue
        pose = seated_pose(scene.field, body, seat, spot, heading, rng, lean=bed is None)
        if pose is None:
            continue
        if bed is None:
            return Anchor("sit", pose, spot, heading)
        from .lying import lying_pose

        if (lying := lying_pose(scene, body, bed, pose)) is not None:
            return Anchor("lie", lying, spot, heading, pose)
    return None


def fit(scene: Scene, body: Body, place: Places, partners: Floats, rng: np.random.Generator) -> Claim | None:
    """`place` has one row, and `partners` are the heads, (M, 3), of the others in its interaction."""
    anchor = (_stand if place.seat[0] is None else _sit)(scene, body, place, partners, rng)
    if anchor is None:
        return None
    joints = forward(body.rest[:BODY_JOINTS], anchor.pose).positions
    head = joints[JOINT["head"]]
    if anchor.action != "lie":
        place = replace(place, gaze=np.array([anchor.heading]))
    if anchor.action != "stand":
        lying = (head, joints[pair("ankle")].mean(0)) if anchor.action == "lie" else None
        footprint = footprint_of(anchor.spot, direction(anchor.heading), anchor.grounded.pelvis, lying)
        place = replace(place, footprint=footprint[None])
    return Claim(anchor, replace(place, head=head[None]))
