"""The cast as the choice of places sees it: each `use` is a stand or a seat near its object, or is left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.skeleton import Body
from ...cast.types import Cast, Point, Step
from ...core.numeric import Floats, direction, length, unit
from ...scene.floor.walkable import nearest_cell, walkable
from ...scene.types import Site
from .acts.holding import swivels
from .acts.stance import Approach, candidates
from .acts.stooping import arm_length
from .behaviors.relations import StepKey
from .behaviors.rigid import level, moved, point
from .behaviors.types import Behavior
from .story import Story

SEAT_REACH = 0.85  # metres from a seat's edge to what is used from it
STANDING_REACH = 1.5  # arms' lengths; what chairs keep further off than this is used from one of them
ROOMY = 0.3  # metres of clearance in which anybody can be placed
CLEAR_OF_MOTION = 0.26  # metres from the body's middle to an open drawer
FACING = 0.6  # the cosine of the widest angle from a seat's heading


@dataclass(frozen=True, eq=False)
class Placing:
    cast: Cast
    numbers: list[list[int]]  # the step of the true cast that each of these stands for
    entrances: set[StepKey]  # first steps that are walked to, from the place given here
    leavers: set[int]  # people who have one more step here, to make way at the object of their last


def approach_of(behavior: Behavior, offset: Floats, side: int) -> Approach | None:
    """None for an act that can be done anywhere."""
    keys = [key for key in behavior.keys if key.space == "object" and (key.hand or key.gaze)]
    if behavior.held or not keys:
        return None
    hands = [key for key in keys if key.hand]
    motions = [key.shift or (0, 0, 0) for key in hands]
    target = np.array([key.hand for key in hands]).mean(0) + np.mean(motions, 0) if hands else np.array(keys[0].gaze)
    stands = np.zeros((0, 3)) if behavior.stand is None else moved(offset @ swivels(behavior), behavior.stand)
    area = moved(offset, np.reshape(behavior.area, (-1, 3))) if behavior.moves else np.zeros((0, 3))
    between = (area[:, None] + area) / 2
    one_handed = hands and len({key.side for key in hands}) == 1
    side = ("left", "right").index(hands[0].side) if hands and hands[0].side else side
    further = 0.12 * (behavior.relation == "passive") + 0.1 * (not hands)
    further += 0.06 * any(key.grip == "point" for key in hands)
    hand, keep_off = side if one_handed else None, between.reshape(-1, 3)
    return Approach(moved(offset, target), hand, stands, keep_off, further, CLEAR_OF_MOTION, insistence=2.0)


def place_cast(story: Story, site: Site, bodies: list[Body]) -> Placing:
    steps: list[dict[int, Step]] = [{} for _ in story.cast.people]
    used: dict[str, StepKey] = {}  # by whom each thing was last used
    entrances, leavers = set[StepKey](), set[int]()
    for (who, number), behavior in story.order.items():
        person = story.cast.people[who]
        step, name = person.steps[number], person.steps[number].object or ""
        if behavior is None:
            steps[who][number] = step
            continue
        plain = Step("stand", step.interaction, step.seconds, face=step.face)
        earlier = used.get(name)
        if earlier and earlier[0] != who and earlier[1] == len(story.cast.people[earlier[0]].steps) - 1:
            leavers.add(earlier[0])
        at_home = earlier is None or not behavior.has("take")
        approach = approach_of(behavior, np.eye(4), 1) if at_home else None
        near = approach and place_near(site, bodies[who], behavior, approach, [s.at for s in person.steps if s.at])
        if not number and (step.at or earlier or behavior.passage or not near):
            entrances.add((who, number))
            at = step.at or (near[1] if near and not earlier else None)
            steps[who][number] = replace(plain, at=at)
        elif near and not behavior.passage:
            steps[who][number] = replace(plain, action="sit" if near[0] else "stand", at=near[1])
        elif step.interaction or (step.at and approach is None and not behavior.has("release")):
            steps[who][number] = replace(plain, at=None if behavior.has("release") else step.at)
        used[name] = who, number
    people = tuple(
        replace(person, steps=(*own.values(), *[Step("stand", seconds=0)] * (who in leavers)))
        for who, (person, own) in enumerate(zip(story.cast.people, steps, strict=True))
    )
    numbers = [[*own, len(person.steps) - 1] for person, own in zip(story.cast.people, steps, strict=True)]
    return Placing(replace(story.cast, people=people), numbers, entrances, leavers)


def place_near(
    site: Site, body: Body, behavior: Behavior, approach: Approach, pins: Sequence[Point]
) -> tuple[bool, tuple[float, float, float]] | None:
    """Whether it is a seat, and a pin on it; in the region of the person's own pins, or else in the largest."""
    spots, costs = candidates(site, body, approach, None, None)
    nearest = length(level(spots - approach.target)).min(initial=np.inf) - approach.further
    hemmed_in = nearest > STANDING_REACH * arm_length(body) and not (behavior.moves or behavior.passage)
    if (behavior.seated or hemmed_in) and (seat := _seat(site, approach.target)) is not None:
        return True, point(seat)
    if not len(spots):
        return None
    floor = site.floor
    cells = nearest_cell(floor, spots)[0]
    homes = floor.region[nearest_cell(floor, np.array(pins), walkable(floor))[0]] if pins else np.zeros(0, int)
    sizes = np.bincount(floor.region[walkable(floor)])[floor.region[cells]]
    costs = costs + 30 * np.maximum(ROOMY - floor.clearance[cells], 0) + 10 * (sizes < sizes.max())
    return False, point(spots[(costs - 100 * np.isin(floor.region[cells], homes)).argmin()])


def _seat(site: Site, target: Floats) -> Floats | None:
    def gap(index: int) -> float:
        seat = site.seats[index]
        way = target - seat.edge
        faces = unit(level(way) + 0.3 * direction(seat.heading)) @ direction(seat.heading) > FACING
        return float(length(level(way))) if faces and 0 < way[2] < 0.6 else np.inf

    best = min(range(len(site.seats)), key=gap, default=None)
    if best is None or gap(best) > SEAT_REACH:
        return None
    return site.seats[best].edge - 0.2 * direction(site.seats[best].heading)
