"""The artist's word on a walk: the points that it passes, and the doors by which people come and go."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...cast.types import Cast, Person
from ...core.errors import StepError
from ...core.numeric import Floats, bearing, length, wrap
from ..floor.traffic import standing_stop
from ..floor.walkways import Walkways
from ..poses.standing import swivelled
from ..timeline.stop_lists import Call, Rounds
from ..types import Anchor, Stay

NEAR = 0.35  # metres, level, from a point to the floor that stands for it
HEIGHTS = (-0.15, 1.15)  # metres that a point may lie over the floor meant
ABOUT_TURN = np.radians(115)  # a sharper corner is not rounded: one stops there and turns
AHEAD = 6  # nodes over which a route's direction is taken


def for_walks(ways: Walkways, stays: Sequence[Stay]) -> list[Stay]:
    """With an offstage anchor facing the way that is walked, and no staying put where a walk is wished."""
    anchors, (first, last) = [stays[0].anchor], (stays[0], stays[-1])
    for before, stay in pairwise(stays):
        moves_on = stay.step.via or stay.step.offstage or before.step.offstage
        anchors.append(
            stay.anchor if stay.anchor is not before.anchor else replace(stay.anchor) if moves_on else anchors[-1]
        )
    if first.step.offstage:
        onward = np.array([*stays[1].step.via, anchors[1].spot][0])
        anchors[0] = _turned(anchors[0], _setting_off(ways, anchors[0].spot, onward))
    if last.step.offstage:
        back = np.array([anchors[-2].spot, *last.step.via][-1])
        anchors[-1] = _turned(anchors[-1], _setting_off(ways, anchors[-1].spot, back) + np.pi)
    return [replace(stay, anchor=anchor) for stay, anchor in zip(stays, anchors, strict=True)]


def with_waypoints(ways: Walkways, cast: Cast, stays: Sequence[Sequence[Stay]], rounds: Rounds) -> Rounds:
    """Each call with the points that its walk passes, and a call put in wherever one has to turn about."""
    return tuple(
        (calls[0], *(leg for ends in pairwise(calls) for leg in _legs(ways, person, own[ends[1].step or 0], *ends)))
        for person, own, calls in zip(cast.people, stays, rounds, strict=True)
    )


def _legs(ways: Walkways, person: Person, stay: Stay, origin: Call, call: Call) -> list[Call]:
    if not (wished := stay.step.via):
        return [call]
    island = ways.island[ways.gateway(origin.stop.spot)]
    points = [_on_floor(ways, np.array(point), island) for point in wished]
    for count, point in enumerate(points, 1):
        if point is None:
            problem = f"its via point {count} is not on open floor that they can reach"
            cure = "Move the point, or remove it"
            raise StepError(person.name, stay.number, person.steps[stay.number].action, problem, cure)
    chain = np.array([origin.stop.spot, *points, call.stop.spot])
    legs, passed = list[Call](), list[Floats]()
    for before, point, after in zip(chain, chain[1:], chain[2:], strict=False):
        coming, going = _setting_off(ways, point, before) + np.pi, _setting_off(ways, point, after)
        if abs(turn := wrap(going - coming)) > ABOUT_TURN:
            stop = standing_stop(point, float(coming + turn / 2))
            cue = replace(call.cue, brisk=True)
            legs.append(Call(call.who, call.step, stop, cue=cue, via=tuple(passed), waypoint=True, runs=call.runs))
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
    return float(bearing(ahead))


def _turned(anchor: Anchor, heading: float) -> Anchor:
    return replace(anchor, pose=swivelled(anchor.pose, anchor.spot, heading - anchor.heading), heading=heading)
