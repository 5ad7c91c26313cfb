"""The physics stage: a story, with the seconds round each push, hazard and ride simulated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..body.kinematics import Pose, forward
from ..body.passage import Passage
from ..body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ..cast.action_table import Posture
from ..cast.events import Hazard, HazardPath, Push
from ..cast.types import Cast, Person
from ..contact.still_body import carried_by, depth_in
from ..core.errors import PopulateError
from ..core.numeric import FPS, UP, Bools, Floats, frames, length, runs, unit
from ..job.shot_constraints import ShotConstraints
from ..motion.style.reading import read
from ..motion.take import Take
from ..plan.types import Itinerary, Plan
from ..scene.field.patches import field_of
from ..scene.types import Site
from .controllers.dodge import Threat, gaps
from .controllers.pushes import Shove
from .controllers.riding import Journey
from .planned_motion import Setting
from .reacting import Episode, Event, carried, episodes_of, react, span_of

NEAR_PUSH = 1.5  # metres from a push's place to the chest that it means
COLLIDING = 0.55  # metres between two pelvises
AT_REST = 0.15  # metres within which a bystander stays
AFTERMATH = frames(3.0)  # in which somebody may still be off their route
CONCERNED = 3.0  # metres from an event
SCRAPE = 0.05  # metres in the scenery
LEVEL = 0.06  # metres between the prints of a reaction


@dataclass(frozen=True, eq=False)
class _Player:
    """One person, and what decides whether they are free to react."""

    person: Person
    way: Itinerary
    others: list[tuple[Body, Pose]]
    busy: list[tuple[range, str]]  # frames, and with what
    constraints: ShotConstraints

    def posture(self, setting: Setting, first: int, last: int) -> str:
        """From that frame to that: "upright", "seated", or what else they are busy with."""
        if first < self.way.shown[0] or first > self.way.shown[1]:
            return "offstage"
        for span, doing in self.busy:
            if span.start <= last and first < span.stop:
                return doing
        for visit in self.way.halts:
            if (
                visit.arrive <= last
                and first <= visit.leave
                and (visit.anchor.posture is not Posture.STANDING or visit.anchor.routine)
            ):
                held = visit.start <= first and (last <= visit.end or visit.end == len(setting.motion) - 1)
                if visit.anchor.posture is Posture.SEATED:
                    return "seated" if held else "sitting down or getting up"
                return "in bed" if visit.anchor.posture is Posture.LYING else "busy"
        heights = self.way.position[max(first - FPS // 2, 0) : last + FPS // 2, 2]
        return "upright" if np.ptp(heights) < LEVEL else "on stairs or a ramp"

    def play(self, setting: Setting, events: list[Event]) -> Episode | None:
        first, last = min(span_of(each)[0] for each in events), max(span_of(each)[1] for each in events)
        posture = self.posture(setting, first, last)
        if posture in ("upright", "seated"):
            episode = react(replace(setting, bystanders=self._bystanders(first, last)), events, posture == "seated")
            later = self.posture(setting, first, episode.frames.stop)
            if later == posture and not episode.reaction.fallen:
                return episode
            posture = later if later != posture else ""
        if all(isinstance(event, Threat) for event in events):
            return None
        what = next((f'the ride on "{each.name}"' for each in events if isinstance(each, Journey)), "the push")
        where = f"{self.person.name}: {what} at frame {self.constraints.scene_frame(first + 1)}"
        if posture:
            raise PopulateError(
                f"{where} finds them {posture}, or about to be. Time it for when they stand, walk or sit."
            )
        raise PopulateError(
            f"{where} is more than they can withstand: they are lost by frame "
            f"{self.constraints.scene_frame(episode.frames.stop)}. Make it gentler, "
            "or give them more strength, friction or room."
        )

    def hits(self, setting: Setting, motion: Pose, hazard: Hazard, flight: HazardPath) -> Iterator[str]:
        hit = np.flatnonzero(gaps(setting.body, motion, hazard, flight) < 0)
        for frame in hit[(hit >= self.way.shown[0]) & (hit <= self.way.shown[1])][:1].tolist():
            doing = self.posture(setting, frame - frames(hazard.warning), frame)
            cure = (
                "Give more warning or more room" if doing in ("upright", "seated") else f"They are {doing}: retime it"
            )
            when = self.constraints.scene_frame(frame)
            yield f'{self.person.name} is hit by "{hazard.object}" at frame {when}. {cure}.'

    def scrapes(self, setting: Setting, motion: Pose, planned: Pose) -> Iterator[str]:
        """The way back to the route is not searched for, so it may cut a corner."""
        astray = np.flatnonzero(length(motion.pelvis - planned.pelvis) > AT_REST)
        trunk = carried_by(setting.body, "spine", "pelvis", "hip")
        for frame in astray[depth_in(setting.scenery, setting.body, motion[astray], trunk) > SCRAPE][:1]:
            when = f"at frame {self.constraints.scene_frame(frame)}, on the way back to their route"
            yield f"{self.person.name} runs into scenery {when}. Give them more room, or a gentler event."

    def _bystanders(self, first: int, last: int) -> Floats:
        """Those who walk are planned round the reaction instead."""
        found = [np.zeros((0, 3))]
        for body, motion in self.others:
            if length(np.ptp(motion.pelvis[first : last + AFTERMATH], axis=0)) < AT_REST:
                found.append(forward(body.rest[:BODY_JOINTS], motion[first]).positions[[0, JOINT["spine3"]]])
        return np.concatenate(found)


class Reactions:
    """Of one plan. `busy` has, for each person, the frames in which they cannot react, and what they are doing."""

    def __init__(
        self, site: Site, cast: Cast, plan: Plan, busy: Sequence[list[tuple[range, str]]], constraints: ShotConstraints
    ) -> None:
        self._site, self._cast, self._plan, self._busy, self._constraints = site, cast, plan, busy, constraints
        self._hazards = [(hazard, constraints.flights[hazard.object]) for hazard in cast.events.hazards]
        self._played: list[tuple[_Player, Setting, Pose, Floats]] = []  # with the planned motion, and a ride's shifts
        self._collisions: list[str] = []
        self.stumbles: dict[str, Floats] = {}  # as in ShotConstraints, of those who ran into somebody

    def alert(self) -> list[Bools]:
        """For each person, the frames round any event near them, in which their feet have to be on their prints."""
        events, found = self._cast.events, []
        for way in self._plan.itineraries:
            near, now = np.zeros(len(way.position), bool), np.arange(len(way.position))
            for push in events.pushes:
                frame = int(np.clip(round(self._constraints.frame(push.frame)), 0, now[-1]))
                metres, name = push.nearest({way.name: way.position[frame] + UP})
                near[frame] |= name == way.name and metres < CONCERNED
            for name, flight in self._constraints.flights.items():
                centres = flight.centres[np.minimum(now, len(flight.centres) - 1), 0]
                moving = length(np.diff(centres, axis=0, append=centres[-1:])) > 0
                away = length((centres[0] if name in events.platforms else centres) - way.position)
                near |= moving & (away < CONCERNED + flight.radii.max())
            found.append(maximum_filter1d(near, 2 * AFTERMATH + 1))
        return found

    def passages(self, takes: Sequence[Take]) -> list[list[Passage]]:
        """A rider is simulated as seen from the platform, and so are their passages."""
        cast, constraints, events = self._cast, self._constraints, self._cast.events
        planned = [take.motion for take in takes]
        pushed = [_pushed(push, self._plan, planned, constraints) for push in events.pushes]
        tracks = {name: constraints.flights[name].centres[:, 0] for name in events.platforms}
        journeys = [Journey(name, track - track[0]) for name, track in tracks.items()]
        motions, found, passages = list(planned), [], []
        for who, (person, way, take) in enumerate(zip(cast.people, self._plan.itineraries, takes, strict=True)):
            assert take.prints
            setting = Setting(take.body, take.motion, take.prints, self._site.field, person.strength, events.friction)
            others = [(each.body, motion) for each, motion in zip(takes, motions, strict=True) if each is not take]
            player = _Player(person, way, others, self._busy[who], constraints)
            rides = [journey for journey in journeys if _rides(self._site, way, journey, constraints)]
            shoves = [
                _shove(push, constraints)
                for push, aimed in zip(events.pushes, pushed, strict=True)
                if aimed == way.name
            ]
            shifts = sum((ride.shifts for ride in rides), np.zeros((1, 3)))
            seen = [(hazard, replace(path, centres=path.centres - shifts[:, None])) for hazard, path in self._hazards]
            setting, episodes = episodes_of(setting, [*shoves, *rides], seen, player.play)
            motions[who] = carried(setting.motion, shifts)
            found.append([episode.frames for episode in episodes])
            passages.append(list(_passages(take, setting, episodes) if episodes else ()))
            self._played.append((player, setting, take.motion, shifts))
        self._note_collisions(motions, planned, found)
        return passages

    def finished(self, motions: Sequence[Pose]) -> tuple[list[Pose], list[str]]:
        """The refined motions, carried along by any platform, and warnings."""
        moved, warnings = [], []
        for motion, (player, setting, planned, shifts) in zip(motions, self._played, strict=True):
            moved.append(carried(motion, shifts))
            warnings += [hit for hazard in self._hazards for hit in player.hits(setting, moved[-1], *hazard)]
            warnings += player.scrapes(setting, motion, planned) if setting.motion is not planned else []
        return moved, warnings + self._collisions

    def _note_collisions(self, played: list[Pose], planned: list[Pose], reacting: list[list[range]]) -> None:
        for who, way in enumerate(self._plan.itineraries):
            if not reacting[who]:
                continue
            now = np.unique(np.concatenate([np.arange(span.start, span.stop + AFTERMATH) for span in reacting[who]]))
            now = now[now < len(planned[who])]
            pelvis = played[who].pelvis[now]
            for other, motion in enumerate(played):
                room = np.minimum(COLLIDING, length(planned[who].pelvis[now] - planned[other].pelvis[now]) - 0.1)
                if other != who and (close := length(pelvis - motion.pelvis[now]) < room).any():
                    frame, name = self._constraints.scene_frame(now[close][0]), self._cast.people[other].name
                    self._collisions.append(f"{way.name} runs into {name} at frame {frame}. Give them more room.")
                    self.stumbles[way.name] = np.column_stack([pelvis[:, :2], way.position[now, 2], now])


def _passages(take: Take, after: Setting, episodes: Sequence[Episode]) -> Iterator[Passage]:
    """Each run of frames that the reactions have changed."""
    gripping, planted = np.zeros((len(after.motion), 2)), 1 - read(take.body.rest, after.motion).swinging
    for wrist, start, end in (touch for episode in episodes for touch in episode.touches):
        gripping[frames(start) : frames(end) + 1, pair("wrist").index(wrist)] = 1
    for span in starmap(slice, runs((after.motion.pelvis != take.motion.pelvis).any(1))):
        yield Passage(span.start, after.motion[span], joins=(0, 0), planted=planted[span], gripping=gripping[span])


def _shove(push: Push, constraints: ShotConstraints) -> Shove:
    return Shove(constraints.frame(push.frame) / FPS, push.seconds, push.force * unit(np.array(push.direction, float)))


def _pushed(push: Push, plan: Plan, motions: Sequence[Pose], constraints: ShotConstraints) -> str:
    frame, last = round(constraints.frame(push.frame)), len(motions[0]) - 1
    if not 0 < frame < last:
        story = f"frames {constraints.start} to {constraints.scene_frame(last)}"
        raise PopulateError(f"The push at frame {push.frame} is not inside the story, {story}. Move it, or add time.")
    pelvises = {way.name: motion.pelvis[frame] for way, motion in zip(plan.itineraries, motions, strict=True)}
    metres, name = push.nearest(
        pelvises | {each.name: each.joint("pelvis", frame + 1)[-1] for each in constraints.kept}
    )
    if metres > NEAR_PUSH:
        raise PopulateError(
            f"Nobody is within {NEAR_PUSH} m of the push at frame {push.frame}; the nearest is {metres:.1f} m "
            "away. Name its person, or move it."
        )
    return name


def _rides(site: Site, way: Itinerary, journey: Journey, constraints: ShotConstraints) -> bool:
    """A platform is planned with where it starts, so nobody may get on or off while it is elsewhere."""
    geometry, count = site.geometry, len(way.position)
    root = [thing.name for thing in geometry.things].index(journey.name)
    platform = field_of(geometry.corners(geometry.owned_by(geometry.family(root))))
    on = np.isfinite(platform.cast(way.position + LEVEL * UP, way.position - LEVEL * UP))
    away = length(journey.shifts[np.minimum(np.arange(count), len(journey.shifts) - 1)]) > 0.01
    if (on & away).any() and not on[away].all():
        frame = constraints.scene_frame(int(np.flatnonzero(away & (on != on[away][0]))[0]))
        raise PopulateError(
            f'{way.name} gets on or off "{journey.name}" at frame {frame}, while it is away from its start. '
            "Pin them on it for the whole ride, or mark it Keep Out."
        )
    return bool((on & away).any())
