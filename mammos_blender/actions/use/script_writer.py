"""Writing the script's stays, with the doors that lie on the way to each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from ...body.skeleton import Body
from ...cast.action_table import Posture
from ...cast.schema import Point
from ...cast.types import Step
from ...core.errors import StepError
from ...core.numeric import FPS, Floats, frames, length
from ...core.seeds import Seeds
from ...plan.floor.walkways import lay_walkways
from ...plan.poses.standing import standing_anchor, standing_pose
from ...plan.types import Anchor, Cue, Stay
from ...scene.floor.walkable import nearest_cell, walkable
from ...scene.types import Site
from .activities.tables import Laid, with_room_for
from .activities.types import Brought, Pastime
from .acts.cueing import EARLY, OVERRUN, Player, Wait, on_arrival
from .acts.holding import Hold
from .acts.stance import Approach, Attempt, find_stance
from .acts.types import Act, Doer
from .behaviors.relations import StepKey, refusal
from .doors import swinging
from .doors.door import Door, doors_on, route
from .story import FREEING, Story
from .surroundings import surroundings

PAUSE = Step("stand", seconds=0)
NO_POINTS = np.zeros((0, 3))
BARRED_ROOM = 0.3  # metres round both ends of a walk in which nothing is barred
PASSED = frames(2.0)  # from taking a handle until one is through
SAME_SEAT = 0.16  # metres between the pelvises of two poses on it


def stays_put(anchor: Anchor, following: Anchor) -> bool:
    """Nobody gets up only to sit down on the same seat."""
    seated = anchor.posture is following.posture is Posture.SEATED
    return anchor is following or (seated and bool(length(anchor.pose.pelvis - following.pose.pelvis) < SAME_SEAT))


class ScriptWriter:
    """The script so far, and the state that it leaves people and things in. Steps come in the story's order."""

    def __init__(self, story: Story, site: Site, bodies: Sequence[Body], seeds: Seeds) -> None:
        self.story, self.site, self.bodies, self.seeds = story, site, bodies, seeds
        people = story.cast.people
        self.stays: list[list[Stay]] = [[] for _ in people]
        self.players: list[list[tuple[int, Player]]] = [[] for _ in people]  # with the step that each belongs to, or -1
        self.offsets = {name: np.eye(4) for name in story.props}
        self.taken: set[str] = set()  # which therefore no longer lie in a drawer
        self.beyond: dict[int, tuple[StepKey, Anchor]] = {}  # where to stop, if the way does not lead on from a door
        self.holds: list[Hold | None] = [None] * len(people)
        self.users: dict[str, Wait] = {}  # when each thing was last free again
        self.passers: dict[Door, list[Wait]] = {door: [] for door in story.doors}
        self.opened: set[Door] = set()
        self.obstacles: dict[str, Floats] = {}  # the floor under each open drawer
        self.passing: dict[int, Door] = {}  # for people who have opened a door and have yet to walk through it
        self.pastimes: list[list[Pastime]] = [[] for _ in people]
        self.brought: list[Brought] = []
        self.laid: list[Laid] = []  # what activities have put on tables
        self.borrowed: dict[str, int] = {}  # who has each of the scene's things for an activity

    def anchor_of(self, who: int) -> Anchor:
        return self.stays[who][-1].anchor

    def doer(self, who: int, anchor: Anchor) -> Doer:
        return Doer(self.bodies[who], anchor, self.holds[who], surroundings(self.site, [anchor]))

    def error(self, key: StepKey, problem: str, cure: str) -> StepError:
        return refusal(self.story.cast, key, problem, cure)

    def standing(self, key: StepKey, spot: Floats, heading: float) -> Anchor:
        rng = self.seeds.random("using", self.story.cast.people[key[0]].name, key[1])
        body = self.bodies[key[0]]
        return standing_anchor(self.site.field, body, standing_pose(body, rng), spot, heading)

    def stance(self, key: StepKey, approach: Approach, attempt: Attempt, near: Floats) -> tuple[Anchor, Act] | None:
        """Among the spots that can be walked to from `near`."""
        floor, upright = self.site.floor, self.standing(key, np.zeros(3), -np.pi / 2).pose
        region = int(floor.region[nearest_cell(floor, near, walkable(floor))[0]])
        return find_stance(self.site, self.bodies[key[0]], upright, approach, attempt, near, region)

    def add(self, key: StepKey, step: Step, anchor: Anchor, cue: Cue, shown: bool, through: Sequence[Door] = ()) -> int:
        """One stay. The walk to it goes through no door but those given. Gives its index."""
        who, stays = key[0], self.stays[key[0]]
        through = [*through, *([self.passing.pop(who)] if who in self.passing else [])]
        waits = [*cue.after, *(self.users[door.prop.name] for door in through if door.prop.name in self.users)]
        for door in through:
            self.passers[door].append((who, len(stays), 0))
        barred = [door.threshold for door in self.story.doors if door not in through]
        points = np.concatenate([NO_POINTS, *barred, *self.obstacles.values()])
        for end in [anchor, *(stay.anchor for stay in stays[-1:])]:
            points = points[length(points - end.spot) > BARRED_ROOM]
        cue = replace(cue, after=tuple(wait for wait in waits if wait[0] != who and stays), barred=points)
        stays.append(Stay(key[1], step, anchor, cue, shown))
        return len(stays) - 1

    def go(self, key: StepKey, step: Step, anchor: Anchor, cue: Cue, shown: bool = True) -> int:
        """The stay, after those that it takes to get through the doors on the way."""
        if self.stays[who := key[0]] and not step.via and stays_put(self.anchor_of(who), anchor):
            anchor = self.anchor_of(who)
        if (door := self.passing.get(who)) and doors_on(self.way_to(who, anchor.spot)[0], [door]):
            self.stop_beyond(who)
        self.beyond.pop(who, None)
        through, via = self.approach(key, anchor.spot, step.via)
        return self.add(key, replace(step, via=via), anchor, cue, shown, through)

    def make_room(self) -> None:
        """Once all is written: no hand rests where something has been laid."""
        for stays, body in zip(self.stays if self.laid else (), self.bodies, strict=False):
            anchors = {
                each: with_room_for(self.site.field, body, each, self.laid) for each in {stay.anchor for stay in stays}
            }
            stays[:] = [replace(stay, anchor=anchors[stay.anchor]) for stay in stays]

    def stop_beyond(self, who: int) -> None:
        """Finish passing a door, where the way does not lead on from it."""
        if who in self.beyond:
            key, anchor = self.beyond.pop(who)
            self.add(key, replace(PAUSE, seconds=0.3), anchor, Cue(), shown=True)

    def way_to(self, who: int, goal: Floats, via: Sequence[Point] = ()) -> list[Floats]:
        """A path for each leg. Somebody who has just opened a door is as good as through it."""
        start = self.anchor_of(who).spot
        if door := self.passing.get(who):
            start = door.middle - 0.3 * np.sign(door.depth(start)) * door.normal
        shut = [door for door in self.story.doors if door not in self.opened]
        legs = pairwise([start, *map(np.array, via), goal])
        return [route(lay_walkways(self.site.floor), *ends, shut) for ends in legs]

    def approach(
        self, key: StepKey, goal: Floats, via: Sequence[Point], but: Door | None = None
    ) -> tuple[list[Door], tuple[Point, ...]]:
        """Deal with each door before a goal. Gives the open doors and the waypoints that are left for the last walk."""
        who, through, done = key[0], list[Door](), 0
        if not self.story.doors or not self.stays[who]:
            return [], tuple(via)
        for leg, path in enumerate(self.way_to(who, goal, via)):
            for door, face in doors_on(path, [door for door in self.story.doors if door is not but]):
                if door in self.opened:
                    through.append(door)
                    continue
                self.pass_through(key, door, face, replace(PAUSE, via=tuple(via[done:leg])), through, False)
                through, done = [], leg
        return through, tuple(via[done:])

    def pass_through(self, key: StepKey, door: Door, face: int, step: Step, through: list[Door], shown: bool) -> None:
        """Open a shut door from one face, and shut it again from the other if it asks for that."""
        if door.hinged and face < 0:
            spot = self.before(door, face, swinging.PUSH_FROM, swinging.TO_LATCH)
            self._swing_walking(key, door, True, step, spot, through, shown)
        else:
            self.swing(key, door, True, face, step, through, shown)
        self.passing[key[0]] = door
        if door.opening.closes:
            self.swing(key, door, False, -face, PAUSE, [], shown)

    def before(self, door: Door, face: int, metres: float, aside: float = 0.0) -> Floats:
        """A spot on the floor about that far from the doorway."""
        floor, wanted = self.site.floor, door.middle + face * metres * door.normal + aside * door.across
        clear = walkable(floor) & (floor.clearance > 0.2) & (face * door.depth(floor.positions) > 0.7 * metres)
        cell = nearest_cell(floor, wanted, clear if clear.any() else walkable(floor))[0]
        return floor.positions[cell].astype(float)

    def swing(
        self, key: StepKey, door: Door, opening: bool, face: int, step: Step, through: list[Door], shown: bool
    ) -> None:
        """Open or shut a door, and end on the side given."""
        who, name = key[0], door.prop.name
        if door.hinged and not opening and face < 0:
            spots = door.middle + np.outer([swinging.DRAW_FROM, swinging.DRAW_TO], door.normal)
            spots += np.clip(door.width / 2 - swinging.SHOULDER_ROOM, 0, 0.13) * door.across
            spots[:, 2] = self.before(door, face, 0.3)[2]
            self._swing_walking(key, door, False, replace(step, seconds=None), spots[0], [*through, door], shown)
            anchor = self.standing(key, spots[1], swinging.facing_handle(door, spots[1], 0))
            index = self.add(key, replace(PAUSE, seconds=0.6), anchor, Cue(), shown, [door])
            self.users[name] = who, index, frames(1.0)
            return

        def attempt(anchor: Anchor) -> Act | None:
            return swinging.swing_standing(self.doer(who, anchor), door, opening, face)

        approach = swinging.standing_approach(door, opening, face)
        if (found := self.stance(key, approach, attempt, self.before(door, face, 0.6))) is None:
            problem = f'there is no room to stand clear of "{name}" and reach its handle'
            raise self.error(key, problem, "Clear the floor beside it, or let it swing the other way")
        anchor, act = found
        early = EARLY * bool(self.stays[who])
        hold = max(act.length - early - OVERRUN, frames(step.seconds or 0))
        index = self._at_door(key, door, opening, replace(step, seconds=hold / FPS), anchor, through, shown)
        self.players[who].append((key[1] if shown else -1, on_arrival(who, index, act, early)))
        self.users[name] = who, index, act.length

    def _swing_walking(
        self, key: StepKey, door: Door, opening: bool, step: Step, spot: Floats, through: list[Door], shown: bool
    ) -> None:
        who, anchor = key[0], self.standing(key, spot, swinging.facing_handle(door, spot, float(not opening)))
        hold = max(swinging.GRASPING, frames(step.seconds or 0))
        index = self._at_door(key, door, opening, replace(step, seconds=hold / FPS), anchor, through, shown)
        play = partial(swinging.swing_walking, self.doer(who, anchor), door, opening, who, index)
        self.players[who].append((key[1] if shown else -1, play))
        self.users[door.prop.name] = who, index, hold + PASSED

    def _at_door(
        self, key: StepKey, door: Door, opening: bool, step: Step, anchor: Anchor, through: list[Door], shown: bool
    ) -> int:
        """Nobody moves a leaf before the last to use it, or to go through, is done."""
        name = door.prop.name
        if not self.story.geometry.things[door.prop.index].movable:
            raise self.error(key, f'the door "{name}" cannot be given keyframes', FREEING)
        waits = (*self.passers[door], *([self.users[name]] if name in self.users else []))
        cue = Cue(after=waits, occupies=door.sweep, brisk=True)
        self.opened = self.opened | {door} if opening else self.opened - {door}
        return self.add(key, step, anchor, cue, shown, through)
