"""The artist's own motion, played at a step: on the floor, with room made for it, or on a seat."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..body.ik import LEGS, reach
from ..body.kinematics import Pose, forward
from ..body.passage import ARM_PARTS, JOIN, JOINTS_OF, Part, Passage
from ..body.rotations import facing as turn_to
from ..body.rotations import heading_of, inverse, mix, rotate
from ..body.skeleton import BODY_JOINTS, JOINT, pair
from ..cast.types import Step
from ..contact.still_body import above_soles, carried_by, depth_in, skin_rays, stands_clear, touch_along
from ..core.numeric import FPS, UP, Floats, bearing, direction, ease, frames, length, unit, wrap
from ..job.clips import ArtistClip
from ..motion.curves import gradual, smooth
from ..motion.gait.foot_lock import feet_of
from ..motion.gait.stepping import step_through
from ..motion.retargeting import GATHERING, JOINING, held_round, is_near_origin, looped, retargeted, stand_of, to_origin
from ..motion.style.reading import read
from ..motion.take import Take
from ..plan.places.candidates import DISCS, OFF_CELL, Places, cells_around
from ..plan.places.fitting import Fitter
from ..plan.places.placeable import Placeable
from ..plan.poses.standing import set_down, standing_anchor
from ..plan.types import NO_REASON, Anchor, Itinerary, Misfit, Routine, Visit
from ..scene.triangles import thinned
from .action import Action, Production
from .sit.sitting import Sit
from .stand import Stand
from .use.script_writer import ScriptWriter
from .use.surroundings import surroundings

LEAD = JOINING + GATHERING  # frames before and after the clip
GRAZE, SEATED_GRAZE = 0.02, 0.05  # metres in the scenery, which refinement takes out
GRAIN = 0.05  # metres between the points at which the room for it is tested
UNEVEN = 0.03  # metres by which the floor under a foot may differ from that of the start
CRAMPED = 8.0  # the cost of each metre of room that a place lacks
WALKING_BACK = 0.6  # m/s
PAUSING = frames(0.3)  # at each end of that
RAISED = (-0.05, 0.15)  # metres over the hips: a hand that hangs, and one that is up
OFF_THE_SEAT = 0.6  # metres that the hips may range over in a clip for a sitter


class StandingClip(Stand):
    """A pin marks where they are halfway through. Afterwards they step back to where they began."""

    doing, scarcity, faces_partner = "playing a clip", 1, False

    def __init__(self, production: Production, who: int, number: int, step: Step) -> None:
        super().__init__(production, who, number, step)
        self._clip, rest = _clip_of(self), self.body.rest
        self._motion = looped(rest, retargeted(self.body, self._clip), frames(step.seconds or 0) + 1)
        self._end, self._middle = (
            stand_of(rest, self._motion[-1]),
            self._motion.pelvis[len(self._motion) // 2] * (1, 1, 0),
        )
        self._way_back = None if is_near_origin(self._end) else _track(self._end)
        self.seconds = max((len(self._motion) - 1) / FPS, step.least_seconds * bool(step.interaction))
        self.seconds += LEAD / FPS * (number == len(self.person.steps) - 1)
        joints = forward(rest[:BODY_JOINTS], self._motion[::2]).positions.reshape(-1, 3)
        under = (1 - UP) * (joints if self._way_back is None else np.vstack([joints, self._way_back[:, :3]]))
        self._under = under[thinned(under, 0.15)]

    def can_stay_on_from(self, earlier: Placeable) -> bool:
        return False

    def places(self) -> Places:
        places = super().places()
        reach = np.quantile(length(self._under - self._middle), [0.6, 0.9])
        cost = places.cost + CRAMPED * np.maximum(reach[1] - self.site.floor.clearance[places.cell], 0)
        ring = (self.pin is None) * reach[0] * direction(np.linspace(0, 2 * np.pi, DISCS, endpoint=False))
        return replace(places, cost=cost, footprint=places.footprint + ring)

    def fit(self, fitter: Fitter, place: Places, facing: Floats) -> Anchor | Misfit:
        floor = self.site.floor
        for heading in fitter.headings(place, facing):
            spot = place.spot[0] - (turn := turn_to(heading)) @ self._middle
            if not (floor.region[cells_around(floor, spot, OFF_CELL)] == place.region[0]).any():
                continue
            anchor = standing_anchor(self.site.field, self.body, fitter.upright(self.number), spot, heading)
            if self._has_room(spot, turn) and stands_clear(self.site.field, self.body, anchor.pose):
                under = spot + rotate(turn, self._under)
                leaving = LEAD + (0 if self._way_back is None else len(self._way_back))
                return replace(anchor, routine=Routine(anchor.pose, LEAD, leaving, under, held=under))
        return NO_REASON

    @property
    def misfit(self) -> Misfit:
        across, along = np.ptp(self._under, axis=0)[:2] + 0.3
        high = forward(self.body.rest, self._motion[::2]).positions[..., 2].max() + 0.15
        needs = f"{across:.1f} by {along:.1f} m of clear, level floor and {high:.1f} m of height"
        problem = f'the clip "{self._clip.label}" needs {needs}, and there is no such room {self.where}'
        return Misfit(problem, "Clear that much, pin the step in a larger room, or use a clip that moves about less")

    def settle(self, halt: Visit, take: Take) -> Sequence[Passage]:
        lead, anchor, passages = halt.start - halt.arrive, halt.anchor, []
        motion = set_down(held_round(self._motion, lead, LEAD), anchor.spot, anchor.heading)[
            : halt.leave + 1 - halt.arrive
        ]
        if self._way_back is not None:
            passages += self._waiting(halt, halt.arrive + len(motion) - 3)
        planted = 1 - read(self.body.rest, motion).swinging
        return [*passages, Passage(halt.arrive, motion, joins=(JOINING, JOINING), busy=self.engrossed, planted=planted)]

    def _waiting(self, halt: Visit, first: int) -> list[Passage]:
        """Standing where the clip has ended, and walking back in time to leave."""
        assert self._way_back is not None
        anchor, turn = halt.anchor, turn_to(halt.anchor.heading)
        back = self._way_back if halt.end < halt.leave else self._way_back[:1]
        waiting = max(halt.leave + 1 - first - len(back), 0)
        track = back[np.maximum(np.arange(-waiting, len(back)), 0)]
        spots, headings = anchor.spot + rotate(turn, track[:, :3]), track[:, 3] + anchor.heading + np.pi / 2
        upright = to_origin(anchor.pose, np.append(anchor.spot, anchor.heading))
        ends = [standing_anchor(self.site.field, self.body, upright, spots[end], headings[end]) for end in (0, -1)]
        last, paused = len(track) - 1, min(waiting + PAUSING, len(track) - 1)
        visits = Visit(ends[0], 0, 0, paused, paused), Visit(ends[1], last - PAUSING, last - PAUSING, last, last)
        stepping = step_through(Itinerary(visits[: 1 + (len(back) > 1)], spots, headings), self.body, self.site.field)
        return [Passage(first, stepping.motion, joins=(0, JOIN), planted=stepping.planted)]

    def _has_room(self, spot: Floats, turn: Floats) -> bool:
        """A first look at a few points turns most places down."""
        field, (points, outward, metres) = self.site.field, self._swept
        for some in (slice(None, None, 40), slice(None)):
            under = spot + self._stepped_on[some] @ turn.T
            found = touch_along(field, spot + points[some] @ turn.T, outward[some] @ turn.T, metres[some])
            if found.depth.max() > GRAZE or (np.abs(field.cast(under + UP, under - UP) - 1) > UNEVEN).any():
                return False
        return True

    @cached_property
    def _swept(self) -> tuple[Floats, Floats, Floats]:
        """As `skin_rays`, for all the space that the skin passes through above the floor."""
        points, outward, metres = skin_rays(self.body, self._motion[::2], above_soles(self.body))
        points, outward, metres = points.reshape(-1, 3), outward.reshape(-1, 3), metres.ravel()
        rows = np.flatnonzero(points[:, 2] > UNEVEN)
        rows = rows[thinned(points[rows], GRAIN)]
        return points[rows], outward[rows], metres[rows]

    @cached_property
    def _stepped_on(self) -> Floats:
        ankles = forward(self.body.rest[:BODY_JOINTS], self._motion).positions[:, pair("ankle")].reshape(-1, 3)
        points = ankles[ankles[:, 2] < 0.15] * (1, 1, 0)
        if self._way_back is not None:
            aside = np.array([-0.2, 0, 0.2])[:, None, None] * np.cross(UP, unit(self._end[:3]))
            points = np.vstack([points, *(self._way_back[:, :3] + aside)])
        return points[thinned(points, 0.05)]


def _track(end: Floats) -> Floats:
    """(N, 4) from a stand back to the origin, facing the way if that is far."""
    metres, home = float(length(end[:3])), -np.pi / 2
    way = float(bearing(-end[:3])) if metres > 1.0 else end[3] + float(wrap(home - end[3])) / 2
    headings = np.unwrap([end[3], way, home])
    count = frames(1.0 + metres / WALKING_BACK + np.abs(np.diff(headings)).sum() / 2.5)
    time = np.linspace(0, 1, count)
    heading = headings[0] + np.diff(headings) @ [ease(time, 0, 0.45), ease(time, 0.55, 1)]
    return np.pad(np.column_stack([np.outer(1 - ease(time), end[:3]), heading]), ((PAUSING, PAUSING), (0, 0)), "edge")


class SeatedClip(Sit):
    """The hips stay on the seat. The feet follow the clip only if that was performed seated too."""

    doing = "playing a clip"

    def __init__(self, production: Production, who: int, number: int, step: Step) -> None:
        super().__init__(production, who, number, step)
        self._clip = _clip_of(self)
        motion = retargeted(self.body, self._clip)
        if (metres := np.ptp(motion.pelvis, axis=0).max()) > OFF_THE_SEAT:
            problem = f'the clip "{self._clip.label}" moves the hips by {metres:.1f} m, which no seat allows'
            raise self.error(problem, "Put it on a stand step, or use a clip that stays in one place")
        self._motion = looped(self.body.rest, motion, frames(step.seconds or 0) + 1, in_place=True)
        self.seconds = max((len(self._motion) - 1 + 2 * LEAD) / FPS, step.least_seconds * bool(step.interaction))

    def write(self, writer: ScriptWriter, anchors: Mapping[Placeable, Anchor]) -> None:
        self._on_seat(anchors[self])  # which may refuse, while another seat can still be chosen
        super().write(writer, anchors)

    def play(self, visit: Visit, take: Take) -> Sequence[Passage]:
        motion = held_round(self._on_seat(visit.anchor), LEAD * bool(visit.start), LEAD)
        planted = 1 - read(self.body.rest, motion).swinging
        return [Passage(visit.start, motion, joins=(JOINING, JOINING), busy=self.engrossed, planted=planted)]

    def _on_seat(self, anchor: Anchor) -> Pose:
        """With the trunk as the clip has it; or if that meets something, moving about the sitter's own."""
        rest, seat, clip, spine = self.body.rest, anchor.pose, self._motion, JOINT["spine1"]
        turns = turn_to(
            heading_of(seat.rotations[0]) - smooth(np.unwrap(heading_of(clip.rotations[:, 0])), 0.5) - np.pi / 2
        )
        motion, legs = Pose(np.tile(seat.pelvis, (len(clip), 1)), clip.rotations.copy()), JOINTS_OF[Part.LEGS]
        motion.rotations[:, legs] = seat.rotations[legs]
        if read(rest, clip).seated.min() > 0.5:
            theirs, own = feet_of(rest, clip).ankles, forward(rest, seat).positions[pair("ankle")]
            moves = rotate(turns[0], theirs - theirs[theirs[..., 2].argmin(0), [0, 1]])
            for side, leg in enumerate(LEGS):
                motion = reach(rest, motion, leg, own[side] + moves[:, side])
        else:  # an arm that would hang through the seat rests instead
            heights = forward(rest[:BODY_JOINTS], clip).positions[:, pair("wrist"), 2] - clip.pelvis[:, 2:]
            for part, raised in zip(ARM_PARTS, gradual(ease(heights, *RAISED), 0.1).T, strict=True):
                arm = JOINTS_OF[part]
                motion.rotations[:, arm] = mix(seat.rotations[arm], motion.rotations[:, arm], raised[:, None])
        trunk = inverse(seat.rotations[0]) @ turns @ clip.rotations[:, 0] @ clip.rotations[:, spine]
        give = np.where(carried_by(self.body, "pelvis", "hip"), np.inf, SEATED_GRAZE)
        field = surroundings(self.site, [anchor])
        for waist in (trunk, seat.rotations[spine] @ inverse(trunk[0]) @ trunk):
            motion.rotations[:, spine] = waist
            if depth_in(field, self.body, motion[::3], give=give).max() <= 0:
                return motion
        problem = f'the clip "{self._clip.label}" runs into the furniture round the seat {self.where}'
        raise self.error(problem, "Pin the step to a seat with more room, or use a calmer clip")


def _clip_of(action: Action) -> ArtistClip:
    if (clip := action.production.clips.get(action.step.clip or "")) is None:
        raise action.error(f'the clip "{action.step.clip}" has not been read', "Populate from Blender")
    return clip
