"""The physics stage: a finished story, with the seconds round each push, hazard, ride and climb simulated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..actions.climb import Outing, climbed
from ..body.kinematics import Pose, forward
from ..body.skeleton import BODY_JOINTS, JOINT, Body
from ..cast.events import Hazard, HazardPath, Push
from ..cast.types import Cast, Person
from ..core.errors import PopulateError
from ..core.numeric import FPS, UP, Floats, frames, length, unit
from ..job.shot_constraints import ShotConstraints
from ..motion.gait.completion import stays
from ..motion.gait.footsteps import lay_footsteps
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
THINNEST = 0.04  # metres of flesh over these joints:
TRUNK_AND_KNEES = [JOINT[name] for name in ("spine3", "left_hip", "right_hip", "left_knee", "right_knee")]
_BUSY = {"use": "using something", "climb": "climbing"}
LEVEL = 0.06  # metres between the prints of a reaction


@dataclass(eq=False)
class Played:
    motions: list[Pose]
    warnings: list[str] = field(default_factory=list)
    stumbles: dict[str, Floats] = field(default_factory=dict)  # as in Brief, of those who ran into somebody


@dataclass(frozen=True, eq=False)
class _Player:
    """One person, and what decides whether they are free to react."""

    person: Person
    way: Itinerary
    others: list[Pose]
    bodies: list[Body]  # of the others
    busy: list[tuple[range, str]]  # frames, and with what
    constraints: ShotConstraints

    def posture(self, setting: Setting, first: int, last: int) -> str:
        """From that frame to that: "upright", "seated", or what else they are busy with."""
        if first < self.way.shown[0] or first > self.way.shown[1]:
            return "offstage"
        for span, doing in self.busy:
            if span.start <= last and first < span.stop:
                return doing
        for visit in stays(self.way):
            if (
                visit.arrive <= last
                and first <= visit.leave
                and (visit.anchor.action != "stand" or visit.anchor.routine)
            ):
                held = visit.start <= first and (last <= visit.end or visit.end == len(setting.motion) - 1)
                if visit.anchor.action == "sit":
                    return "seated" if held else "sitting down or getting up"
                return "in bed" if visit.anchor.action == "lie" else "using something"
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

    def scrapes(self, setting: Setting, planned: Pose) -> Iterator[str]:
        """The way back to the route is not searched for, so it may cut a corner."""
        astray = np.flatnonzero(length(setting.motion.pelvis - planned.pelvis) > AT_REST)
        astray = astray[[not any(frame in span for span, _ in self.busy) for frame in astray]]
        joints = forward(setting.body.rest[:BODY_JOINTS], setting.motion[astray]).positions[:, TRUNK_AND_KNEES]
        for frame in astray[(setting.scenery.nearest(joints, THINNEST)[0] < THINNEST).any(1)][:1]:
            when = f"at frame {self.constraints.scene_frame(frame)}, on the way back to their route"
            yield f"{self.person.name} runs into scenery {when}. Give them more room, or a gentler event."

    def _bystanders(self, first: int, last: int) -> Floats:
        """Those who walk are planned round the reaction instead."""
        found = [np.zeros((0, 3))]
        for motion, body in zip(self.others, self.bodies, strict=True):
            if length(np.ptp(motion.pelvis[first : last + AFTERMATH], axis=0)) < AT_REST:
                found.append(forward(body.rest[:BODY_JOINTS], motion[first]).positions[[0, JOINT["spine3"]]])
        return np.concatenate(found)


def play_events(
    site: Site,
    cast: Cast,
    plan: Plan,
    bodies: Sequence[Body],
    motions: Sequence[Pose],
    outings: Sequence[Sequence[Outing]],
    holds: Sequence[Sequence[tuple[float, float]]],
    constraints: ShotConstraints,
) -> Played:
    """`outings` and `holds` are by person, and the holds are as in Role."""
    played, events = Played(list(motions)), cast.events
    hazards = [(hazard, constraints.flights[hazard.object]) for hazard in events.hazards]
    pushed = [_pushed(push, cast, plan, motions, constraints) for push in events.pushes]
    journeys = [
        Journey(name, (track := constraints.flights[name].centres[:, 0]) - track[0]) for name in events.platforms
    ]
    changed: dict[int, list[range]] = {}
    for who, (person, way, body) in enumerate(zip(cast.people, plan.itineraries, bodies, strict=True)):
        prints = lay_footsteps(way, body, site.field)
        setting = Setting(body, motions[who], prints, site.field, person.strength, events.friction)
        held = [range(frames(start), frames(end) + 1) for start, end in holds[who]]
        for outing in outings[who]:
            setting = climbed(setting, outing, held[outing.number].start, constraints)
        busy = [
            (span, _BUSY[step.action]) for span, step in zip(held, person.steps, strict=True) if step.action in _BUSY
        ]
        others = [each for each in range(len(bodies)) if each != who]
        player = _Player(
            person, way, [played.motions[n] for n in others], [bodies[n] for n in others], busy, constraints
        )
        rides = [journey for journey in journeys if _rides(site, way, journey, constraints)]
        shoves = [
            _shove(push, constraints) for push, target in zip(events.pushes, pushed, strict=True) if target == who
        ]
        shifts = sum((ride.shifts for ride in rides), np.zeros((1, 3)))
        # A rider is simulated as seen from the platform, and so sees the hazards from there.
        seen = [(hazard, replace(flight, centres=flight.centres - shifts[:, None])) for hazard, flight in hazards]
        setting, episodes = episodes_of(setting, [*shoves, *rides], seen, player.play)
        played.motions[who], changed[who] = carried(setting.motion, shifts), [each.frames for each in episodes]
        played.warnings += [hit for hazard in hazards for hit in player.hits(setting, played.motions[who], *hazard)]
        if episodes:
            played.warnings += player.scrapes(setting, motions[who])
    _note_collisions(played, cast, plan, motions, changed, constraints)
    return played


def _shove(push: Push, constraints: ShotConstraints) -> Shove:
    return Shove(constraints.frame(push.frame) / FPS, push.seconds, push.force * unit(np.array(push.direction, float)))


def _pushed(push: Push, cast: Cast, plan: Plan, motions: Sequence[Pose], constraints: ShotConstraints) -> int | None:
    """None for somebody who is locked."""
    frame, last = round(constraints.frame(push.frame)), len(motions[0]) - 1
    if not 0 < frame < last:
        story = f"frames {constraints.start} to {constraints.scene_frame(last)}"
        raise PopulateError(f"The push at frame {push.frame} is not inside the story, {story}. Move it, or add time.")
    if push.person is not None:
        return [person.name for person in cast.people].index(push.person)
    places = [motion.pelvis[frame] for motion in motions] + [
        trace.joint("pelvis", frame + 1)[-1] for trace in constraints.kept
    ]
    distances = length((np.array(places) - push.at) * [1, 1, 0.5])
    if distances.min() > NEAR_PUSH:
        raise PopulateError(
            f"Nobody is within {NEAR_PUSH} m of the push at frame {push.frame}; the nearest is {distances.min():.1f} m "
            "away. Name its person, or move it."
        )
    return int(distances.argmin()) if distances.argmin() < len(motions) else None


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


def _note_collisions(
    played: Played,
    cast: Cast,
    plan: Plan,
    planned: Sequence[Pose],
    changed: dict[int, list[range]],
    constraints: ShotConstraints,
) -> None:
    for who, spans in changed.items():
        if not spans:
            continue
        now = np.unique(np.concatenate([np.arange(span.start, span.stop + AFTERMATH) for span in spans]))
        now, name = now[now < len(planned[who])], cast.people[who].name
        pelvis = played.motions[who].pelvis[now]
        for other, motion in enumerate(played.motions):
            room = np.minimum(COLLIDING, length(planned[who].pelvis[now] - planned[other].pelvis[now]) - 0.1)
            if other != who and (close := length(pelvis - motion.pelvis[now]) < room).any():
                frame = constraints.scene_frame(now[close][0])
                played.warnings.append(
                    f"{name} runs into {cast.people[other].name} at frame {frame}. Give them more room."
                )
                played.stumbles[name] = np.column_stack([pelvis[:, :2], plan.itineraries[who].position[now, 2], now])
