"""Leaning: with the back or a shoulder on a wall, or with the forearms on a counter or a rail."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..body.ik import ARMS, LEGS
from ..body.kinematics import Pose, forward
from ..body.limbs import Aim, aim, aim_of, between_aims, palm_on
from ..body.passage import ARM_PARTS, Part, Passage
from ..body.rotations import about, from_vector, mix, rotate
from ..body.skeleton import FINGER_JOINTS, JOINT, SIDES, Body, pair
from ..cast.action_table import Posture
from ..contact.still_body import above_soles, carried_by, depth_in, hand_spheres, some_skin, stands_clear
from ..core.numeric import UP, Floats, Ints, bearing, direction, ease, frames, length, unit, wrap
from ..core.remembering import remembered
from ..motion.life.elbow_room import trunk_front
from ..motion.take import Take
from ..plan.floor.belonging import shunned_outdoors
from ..plan.floor.doorways import distance_to, narrows, no_waiting
from ..plan.places.candidates import OUTDOORS_COST, Places, before_seats, joined, standing_at, under_pin
from ..plan.places.fitting import Fitter
from ..plan.places.preferences import TURNED_AWAY
from ..plan.poses.standing import AHEAD, LEFT, level_head, set_down, standing_pose, turned_in_world
from ..plan.types import NO_REASON, Anchor, Misfit, Routine, Visit
from ..scene.furniture.probes import middles_of
from ..scene.types import Field, Site
from .action import Action, busy_in_and_out

WALL_HEIGHTS = np.array([1.0, 1.2, 1.4])  # metres at which a wall has to be felt, plumb
TOP_HEIGHTS = (0.82, 1.22)  # metres, of a counter or a rail
FEELING_FROM = 1.3  # metres over the floor
NO_SEAT = 0.6  # metres round the middle of one, since a chair's back is no rail
NEAR_PIN = 0.48  # metres, level, from the hips
SETTLING = frames(1.5)
TOUCHING = -0.002  # metres in what is leant on; the skin's points are sparse
MOST_DEPTH = 0.005  # metres, of any other part
LEANING = (-0.04, 0.22)  # metres that the hips may go towards a wall, beyond their usual 0.08
BOWS = np.radians(np.arange(8, 66, 2.0))  # of the trunk over a counter
FOREARM = 0.04  # metres from its bone to its skin


@dataclass(frozen=True)
class _Way:
    off: float  # metres from the wall or the edge to the feet
    turn: float  # radians from facing it
    hips: float  # metres by which they end nearer than the feet, roughly
    cost: float


_ON_WALL = (_Way(0.32, np.pi, 0.16, 0.0), _Way(0.42, np.pi / 2, 0.14, 0.6), _Way(0.42, -np.pi / 2, 0.14, 0.6))
_ON_TOP = _Way(0.38, 0.0, -0.06, -0.5)


class Lean(Action):
    thing, things = "wall, counter or rail", "places to lean"
    doing, scarcity = "leaning", 1

    def places(self) -> Places:
        places, cure = leaning_places(self.site), f"a bare wall, or a top {TOP_HEIGHTS[0]} to {TOP_HEIGHTS[1]} m high"
        if self.pin is None:
            if not len(places := places[~no_waiting(self.site)[places.cell]] or places):
                raise self.error(f"the scene has no {self.thing} with room to lean on it", f"Clear the floor by {cure}")
            return places
        pin = np.array(self.pin, float)
        near = (length((places.head - pin)[:, :2]) <= NEAR_PIN) & under_pin(pin, places.spot[:, 2])
        if not near.any():
            raise self.error(
                f"there is no {self.thing} at its pin", f"Move the pin to half a metre or less from {cure}"
            )
        places = places.near_pin(length((places.spot - pin)[:, :2]) / 4, near)
        aside = wrap(bearing(self.step.face - places.head) - places.gaze) if isinstance(self.step.face, tuple) else 0
        return replace(places, cost=places.cost + TURNED_AWAY * np.abs(aside))

    def fit(self, fitter: Fitter, place: Places, facing: Floats) -> Anchor | Misfit:
        return fitter.by_access(place)

    @property
    def misfit(self) -> Misfit:
        problem = f"no {self.thing} {self.where} suits this person: it is cluttered, too low or too high"
        return Misfit(problem, "Clear half a metre of wall or counter, or pin the step elsewhere")

    def settle(self, halt: Visit, take: Take) -> Sequence[Passage]:
        """The compositor's joins are the way into the pose and out of it."""
        now = np.arange(halt.arrive, halt.leave + 1)
        busy, held = (
            busy_in_and_out(halt),
            ease(now, halt.start - SETTLING / 3, halt.start) * ease(now, halt.end + SETTLING / 3, halt.end),
        )
        busy[:, [Part.LEGS, Part.TRUNK]] = 1
        return [
            Passage(
                halt.arrive,
                halt.anchor.pose.repeated(len(now)),
                joins=(SETTLING, SETTLING),
                busy=busy,
                planted=1,
                resting=held,
            )
        ]

    def play(self, visit: Visit, take: Take) -> Sequence[Passage]:
        """On the way to a top, the hands come up in front of the belly, and only then go out over its edge."""
        ways = (np.arange(visit.arrive, visit.start + 1), np.arange(visit.leave, visit.end - 1, -1))
        return [
            self._hands_up(visit.anchor, now, take)
            for now in ways
            if len(now) > 1 and isinstance(visit.anchor.routine, _OnTop)
        ]

    def _hands_up(self, anchor: Anchor, now: Ints, take: Take) -> Passage:
        rest, motion, time = self.body.rest, take.motion[now], np.linspace(0, 1, len(now))
        joints, ahead = forward(rest, motion), direction(anchor.heading)
        for side, arm in enumerate(ARMS):
            own, out = aim_of(rest, joints, arm), (1, -1)[side] * np.cross(UP, ahead)
            belly = np.append((anchor.spot + 0.2 * (ahead + out))[:2], own.target[-1, 2] + 0.06)
            before = Aim(belly, 0.6 * out - ahead - 0.3 * UP, palm_on(side, unit(0.8 * ahead - out), unit(UP + out)))
            hanging, laid = (aim_of(rest, forward(rest, motion[end]), arm) for end in (0, -1))
            wish = between_aims(between_aims(hanging, before, ease(time, 0, 0.55)), laid, ease(time, 0.4, 1), 0.02 * UP)
            motion = aim(rest, motion, arm, wish, ease(time, 0, 0.3) * ease(time, 1, 0.85))
        return Passage(now.min(), motion[np.argsort(now)], ARM_PARTS, joins=(0, 0))


class _OnTop(Routine):
    """Of somebody whose forearms lie on something."""


@dataclass(frozen=True, eq=False)
class _Support:
    """The `Access` of one way to lean in one place."""

    way: _Way
    spot: Floats
    heading: float
    top: float | None  # metres over the floor; None for a wall

    def fit(self, site: Site, body: Body, rng: np.random.Generator) -> Anchor | Misfit:
        standing, place = standing_pose(body, rng), partial(set_down, spot=self.spot, heading=self.heading)
        if not stands_clear(site.field, body, place(standing)):
            return NO_REASON
        free_side = int(rng.integers(2)) if abs(self.way.turn) != np.pi / 2 else int(self.way.turn < 0)
        if self.top is None:
            pose = self._against_wall(site.field, body, standing, free_side)
        elif (pose := _on_top(body, standing, self.way.off, self.top, free_side)) is not None:
            pose = place(pose)
        if pose is None or depth_in(site.field, body, pose, above_soles(body)) > MOST_DEPTH:
            return NO_REASON
        under = forward(body.rest, pose).positions[[0, JOINT["head"], *pair("ankle"), *pair("elbow")]]
        under[:, 2] = self.spot[2]
        routine = (Routine if self.top is None else _OnTop)(place(standing), SETTLING, SETTLING, under, held=under[:4])
        return Anchor(Posture.STANDING, pose, self.spot, self.heading, routine=routine)

    def _against_wall(self, field: Field, body: Body, standing: Pose, free_side: int) -> Pose | None:
        touching, further = carried_by(body, "pelvis", "spine", "collar", "shoulder"), 0.0
        for _ in range(6):
            pose = set_down(_on_wall(body, standing, self.way.turn, 1 - free_side, further), self.spot, self.heading)
            if abs(gap := TOUCHING - float(depth_in(field, body, pose, touching))) < -TOUCHING / 2:
                return pose
            if not LEANING[0] < (further := further + gap) < LEANING[1]:
                break
        return None


def _carried(
    body: Body, standing: Pose, shift: Floats, turns: Mapping[str, Floats], free_side: int, step: Floats
) -> Pose:
    """With the hips shifted and joints turned, on one straight leg, while the other foot is set `step` away."""
    rest, pose, joints = body.rest, standing, forward(body.rest, standing)
    for name, turn in turns.items():
        pose = turned_in_world(body, pose, JOINT[name], from_vector(turn))
    hips, ankles = forward(rest, pose).positions[pair("hip")] + shift, joints.positions[pair("ankle")].copy()
    ankles[free_side] += step
    span = length(joints.positions[pair("hip")] - joints.positions[pair("ankle")]).max()
    drop = ((hips - ankles)[:, 2] - np.sqrt(span**2 - length((hips - ankles)[:, :2]) ** 2)).max()
    pose = Pose(pose.pelvis + shift - drop * UP, pose.rotations)
    for side, leg in enumerate(LEGS):
        sole = about(UP, 0.25 * (1, -1)[side] * (side == free_side)) @ joints.orientations[leg.end]
        pose = aim(rest, pose, leg, Aim(ankles[side], rotate(sole, AHEAD), sole))
    return level_head(body, pose)


def _on_wall(body: Body, standing: Pose, turn: float, near_side: int, further: float) -> Pose:
    """With folded arms. The wall is `turn` from straight ahead, and the hips go `further` towards it."""
    towards = rotate(about(UP, -turn), AHEAD)
    tilt = np.cross(UP, towards)
    turns = {"pelvis": 0.1 * tilt, "spine2": 0.04 * tilt + 0.06 * LEFT, "neck": 0.2 * LEFT}
    pose = _carried(body, standing, (0.08 + further) * towards, turns, 1 - near_side, 0.13 * AHEAD)
    joints, front = forward(body.rest, pose), trunk_front(body)
    chest, axes = joints.positions[JOINT["spine3"]], joints.orientations[JOINT["spine3"]]
    for side, arm in enumerate(ARMS):
        out, over = (1, -1)[side] * LEFT, side == near_side
        drop = body.rest[arm.root, 2] - body.rest[JOINT["spine3"], 2] - 0.8 * arm.lengths(body.rest)[0]
        wrist = (front + (0.075 if over else 0.035)) * AHEAD - 0.06 * out + (drop + (0.035 if over else -0.035)) * UP
        hand = palm_on(side, unit(-out - 0.55 * AHEAD + (0.25 if over else -0.05) * UP), unit(AHEAD - 0.4 * out))
        pose = aim(body.rest, pose, arm, Aim(chest + axes @ wrist, axes @ (out - 1.2 * UP + 0.3 * AHEAD), axes @ hand))
    return pose


def _on_top(body: Body, standing: Pose, edge: float, top: float, free_side: int) -> Pose | None:
    """Bowed as little as brings the elbows on to a top whose `edge` is so far ahead."""
    (upper, fore), height = ARMS[0].lengths(body.rest), top + FOREARM

    def bowed(bow: float) -> Pose:
        turns = {
            "pelvis": 0.7 * bow * LEFT,
            "spine1": 0.3 * bow * LEFT,
            "spine2": 0.12 * bow * LEFT,
            "spine3": -0.2 * bow * LEFT,
        }
        return _carried(body, standing, -0.1 * np.sin(bow) * AHEAD, turns, free_side, 0.12 * AHEAD)

    for bow in BOWS:
        shoulders = forward(body.rest, pose := bowed(bow)).positions[pair("shoulder")]
        ahead = np.sqrt(np.maximum(upper**2 - (shoulders[:, 2] - height) ** 2, 0))
        if ahead.min() > 0.05 and (shoulders @ AHEAD + ahead).min() > edge + 0.03:
            break
    else:
        return None
    pose.rotations[FINGER_JOINTS] = mix(np.eye(3), pose.rotations[FINGER_JOINTS], 0.45)
    for side, arm in enumerate(ARMS):
        out, forearm = (1, -1)[side] * LEFT, carried_by(body, f"{SIDES[side]}_elbow")
        along, heights = unit((1.0 if side == free_side else 0.55) * AHEAD - 0.6 * out), np.full(2, height)
        hand = palm_on(side, unit(along - 0.35 * out + 0.1 * UP), unit(UP + 0.15 * out))
        for _ in range(4):  # the elbow and the wrist each come down until their skin lies on it
            reach = np.sqrt(max(upper**2 - (shoulders[side, 2] - heights[0]) ** 2, 0))
            elbow = np.append((shoulders[side] + reach * AHEAD)[:2], heights[0])
            wrist = elbow + fore * unit(fore * along + (heights[1] - heights[0]) * UP)
            pose = aim(body.rest, pose, arm, Aim(wrist, elbow - (shoulders[side] + wrist) / 2, hand))
            centres, radii = hand_spheres(body, joints := forward(body.rest, pose), side)
            tip = some_skin(body, joints, carried_by(body, f"{SIDES[side]}_shoulder"))[:, 2].min() - TOUCHING
            lowest = min(some_skin(body, joints, forearm)[:, 2].min(), tip), (centres[:, 2] - radii).min() - 0.006
            heights += top + np.array([1, -1]) * TOUCHING - np.array(lowest)
    return pose


@remembered
def leaning_places(site: Site) -> Places:
    floor, found = site.floor, narrows(site)
    near = (floor.clearance[found.cells] > 0.26) & (floor.clearance[found.cells] < 0.5) & ~floor.stairs[found.cells]
    cells, costs = (
        found.cells[near],
        4.0 * found.passage[near] + OUTDOORS_COST * shunned_outdoors(site)[found.cells[near]],
    )
    spots = floor.positions[cells].astype(float)
    costs += 3 * ease(distance_to(before_seats(site), spots, 1.2), 1.2, 0.4)
    walls, tops = _walls(site.field, spots), _tops(site, spots)
    tables = []
    for way, (faces, heights) in (*((way, (walls, None)) for way in _ON_WALL), (_ON_TOP, (tops, tops[:, 2]))):
        offsets = (faces - spots) * (1, 1, 0)
        rows = np.flatnonzero(np.abs(length(offsets) - way.off) < 0.06)
        towards, headings = unit(offsets[rows]), bearing(offsets[rows]) + way.turn
        feet = spots[rows] + offsets[rows] - way.off * towards
        over = np.full(len(rows), None) if heights is None else heights[rows] - feet[:, 2]
        eyes = feet + FEELING_FROM * UP
        cost = costs[rows] + way.cost + 3 * ease(site.field.cast(eyes, eyes + 2 * direction(headings)), 2, 0.8)
        cost += 0 if heights is None else 2 * ease(over, 1.05, TOP_HEIGHTS[0])
        access = np.array([_Support(way, *each) for each in zip(feet, headings, over, strict=True)], object)
        places = standing_at(floor, cells[rows], feet, cost)
        tables.append(replace(places, head=places.head + way.hips * towards, gaze=headings, access=access))
    return joined(tables)


def _walls(field: Field, spots: Floats) -> Floats:
    """(N, 3) the nearest point of a plumb surface, or NaN."""
    feelers = spots + WALL_HEIGHTS[:, None, None] * UP
    metres, points = field.nearest(feelers, 0.5)
    offsets = points - feelers
    plumb = (
        np.isfinite(metres).all(0) & (np.ptp(offsets, axis=0).max(1) < 0.03) & (np.abs(offsets[..., 2]) < 0.02).all(0)
    )
    return np.where(plumb[:, None], points[1], np.nan)


def _tops(site: Site, spots: Floats) -> Floats:
    """(N, 3) the nearest point on the edge of a level top that has room for two elbows, or NaN."""
    metres, edges = site.field.nearest(spots + FEELING_FROM * UP, 0.7)
    towards, heights = unit((edges - spots) * (1, 1, 0)), edges[:, 2] - spots[:, 2]
    over = edges + 0.015 * towards + np.array([-0.2, 0, 0.2])[:, None, None] * np.cross(UP, towards) + 0.25 * UP
    drops = np.minimum(site.field.cast(over, over - 0.3 * UP), 1)
    level = np.isfinite(metres) & (drops.max(0) < 1) & (np.ptp(drops, axis=0) < 0.01) & (drops.min(0) > 0.2)
    level &= (heights > TOP_HEIGHTS[0]) & (heights < TOP_HEIGHTS[1])
    level &= distance_to(middles_of(site.seats) * (1, 1, 0), edges * (1, 1, 0), NO_SEAT) >= NO_SEAT
    edges[:, 2] += 0.25 - drops.min(0)
    return np.where(level[:, None], edges, np.nan)
