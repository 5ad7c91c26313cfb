"""The artist's word on a walk: the points that it passes, and the doors by which people come and go."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...body.kinematics import Pose
from ...body.rotations import about
from ...cast.types import Cast, Person
from ...core.errors import StepError
from ...core.numeric import UP, Floats, length, wrap
from ..floor.traffic import standing_stop
from ..floor.walkways import Walkways
from ..timeline.stop_lists import Call, Rounds
from ..types import Anchor

NEAR = 0.35  # metres, level, from a point to the floor that stands for it
HEIGHTS = (-0.15, 1.15)  # metres that a point may lie over the floor meant
ABOUT_TURN = np.radians(115)  # a sharper corner is not rounded: one stops there and turns
AHEAD = 6  # nodes over which a route's direction is taken


def for_walks(ways: Walkways, person: Person, anchors: Sequence[Anchor]) -> list[Anchor]:
    """The anchors, with an offstage one facing the way that is walked, and no staying put where a walk is wished."""
    result: list[Anchor] = []
    for number, (step, anchor) in enumerate(zip(person.steps, anchors, strict=True)):
        same = number and anchor is anchors[number - 1]
        moves_on = step.via or step.offstage or person.steps[number - 1].offstage
        result.append(anchor if not same else replace(anchor) if moves_on else result[-1])
    if person.steps[0].offstage:
        onward = np.array([*person.steps[1].via, anchors[1].spot][0])
        result[0] = _turned(result[0], _setting_off(ways, anchors[0].spot, onward))
    if person.steps[-1].offstage:
        back = np.array([anchors[-2].spot, *person.steps[-1].via][-1])
        result[-1] = _turned(result[-1], _setting_off(ways, anchors[-1].spot, back) + np.pi)
    return result


def with_waypoints(ways: Walkways, cast: Cast, rounds: Rounds) -> Rounds:
    """Each call with the points that its walk passes, and a call put in wherever one has to turn about."""
    return tuple(
        (calls[0], *(leg for origin, call in pairwise(calls) for leg in _legs(ways, person, origin, call)))
        for person, calls in zip(cast.people, rounds, strict=True)
    )


def _legs(ways: Walkways, person: Person, origin: Call, call: Call) -> list[Call]:
    number = call.step or 0
    if not (wished := person.steps[number].via):
        return [call]
    island = ways.island[ways.gateway(origin.stop.spot)]
    points = [_on_floor(ways, np.array(point), island) for point in wished]
    for count, point in enumerate(points, 1):
        if point is None:
            problem = f"its via point {count} is not on open floor that they can reach"
            raise StepError(person.name, number, person.steps[number].action, problem, "Move the point, or remove it")
    chain = np.array([origin.stop.spot, *points, call.stop.spot])
    legs, passed = list[Call](), list[Floats]()
    for before, point, after in zip(chain, chain[1:], chain[2:], strict=False):
        coming, going = _setting_off(ways, point, before) + np.pi, _setting_off(ways, point, after)
        if abs(turn := wrap(going - coming)) > ABOUT_TURN:
            stop = standing_stop(point, float(coming + turn / 2))
            legs.append(
                Call(call.who, number, stop, cue=replace(call.cue, brisk=True), via=tuple(passed), waypoint=True)
            )
            passed = []
        else:
            passed.append(point)
    return [*legs, replace(call, via=tuple(passed))]


def _on_floor(ways: Walkways, point: Floats, island: int) -> Floats | None:
    away, above = length((ways.points - point)[:, :2]), point[2] - ways.points[:, 2]
    near = np.flatnonzero((away < NEAR) & (above > HEIGHTS[0]) & (above < HEIGHTS[1]) & (ways.island == island))
    return ways.points[near[(away[near] + 0.05 * ways.toll[near]).argmin()]] if len(near) else None


def _setting_off(ways: Walkways, start: Floats, goal: Floats) -> float:
    """The heading in which the cheapest route begins."""
    if (nodes := ways.flood(ways.gateway(start), ways.gateway(goal), ways.toll).route) is None:
        return 0.0
    ahead = ways.points[nodes[:AHEAD][-1]] - ways.points[nodes[0]]
    return float(np.arctan2(ahead[1], ahead[0]))


def _turned(anchor: Anchor, heading: float) -> Anchor:
    turn, rotations = about(UP, heading - anchor.heading), anchor.pose.rotations.copy()
    rotations[0] = turn @ rotations[0]
    return replace(
        anchor, pose=Pose(anchor.spot + turn @ (anchor.pose.pelvis - anchor.spot), rotations), heading=heading
    )
