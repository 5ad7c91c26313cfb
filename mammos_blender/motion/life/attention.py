"""What a person looks at: the way ahead, the room, or whoever they talk to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ...body.kinematics import Joints
from ...body.rotations import facing, from_six, heading_of, inverse, mix, rotate, to_six
from ...body.skeleton import JOINT
from ...cast.action_table import Posture
from ...cast.schema import Point
from ...core.numeric import FPS, Floats, Ints, arctan2, direction, ease, frames, length
from ...job.shot_constraints import ShotConstraints
from ...plan.types import Itinerary, Visit
from ..curves import SPINE, later, smooth, spells
from .speaking_turns import Conversation

STEADY_SECONDS = 0.3  # long enough to average out a stride's sway
LEAD_SECONDS = 0.75  # a walker looks along the heading of this much later
MOST_LEAD = np.radians(45)
WALKING_PITCH = np.radians(-5)
MOST_LIFT = np.radians(8)  # so that a head which hangs stays down
LOOK_AROUND = np.radians([26, 6])  # standard deviations of yaw and pitch
DOWNCAST = 2.2  # times further down than up: people who wait look at the floor
LOOK_AROUND_SECONDS = (1.5, 4.5)
NOTICE_SECONDS = (3.5, 2.0)  # before arriving: when partners start to look at each other, and when they do so fully
PART_SECONDS = (0.5, 2.0)  # after the last word: when they start to look away, and when they have
WALKER_LOSES_SIGHT = np.radians([50, 85])  # of a partner this far to the side
ONLOOKER_LOSES_SIGHT = np.radians([85, 120])
TALKER_LOSES_SIGHT = np.radians([140, 175])
TOLD_SECONDS = (1.0, 0.2)  # before and after a hold, between which a look that is wished for comes and goes
STOOP = np.radians([-32, -16])  # of the chest: bent over to sit down or rise, one stops looking at a partner
REACTION_SECONDS = (0.0, 0.45)
ADDRESS_SECONDS = (1.3, 2.6)  # for which a speaker looks at one listener
GLANCE_SECONDS = (0.5, 1.0)
SPEAKER_GLANCES_EVERY = (2.8, 5.0)  # seconds
LISTENER_GLANCES_EVERY = (4.5, 9.0)
GLANCE_YAW, GLANCE_PITCH = np.radians([12, 26]), np.radians([-18, 5])


@dataclass(frozen=True, eq=False)
class View:
    """The steadied frame in which looks are measured, as yaw to the left and pitch upwards."""

    frame: Floats  # (T, 3, 3) level and along the chest's heading; for someone lying, the chest's own
    lying: Floats  # (T,) 0 to 1
    chest: Floats  # (T, 2) where the chest points
    head: Floats  # (T, 2) where the head points before it is aimed


@dataclass(frozen=True, eq=False)
class Attention:
    """Where to look. It jumps from one thing to the next: the head and the eyes each follow at their own speed."""

    look: Floats  # (T, 2) yaw and pitch in the view's frame
    glance: Floats  # (T, 2) added to that for a moment, mostly by the eyes


def angles_in(frame: Floats, directions: Floats) -> Floats:
    """(T, 2) yaw and pitch of world directions, from the frame's forward axis."""
    left, back, up = rotate(inverse(frame), directions).T
    return np.stack([arctan2(left, -back), arctan2(up, np.hypot(left, back))], -1)


def view_of(joints: Joints) -> View:
    steady = from_six(smooth(to_six(joints.orientations[:, [JOINT["spine3"], JOINT["head"]]]), STEADY_SECONDS))
    chest, head = steady[:, 0], steady[:, 1]
    lying = ease(-chest[:, 2, 1], np.sin(np.radians(35)), np.sin(np.radians(65)))
    frame = mix(facing(heading_of(chest)), chest, lying)
    return View(frame, lying, angles_in(frame, -chest[..., 1]), angles_in(frame, -head[..., 1]))


def walking_share(way: Itinerary) -> Floats:
    """(T,) 1 while walking or turning, or about to."""
    track = np.column_stack([way.position, 0.4 * way.heading])
    pace = length(later(track, -LEAD_SECONDS) - track) / LEAD_SECONDS
    for visit in way.visits:
        pace[visit.arrive : visit.end if visit.anchor.posture is Posture.STANDING else visit.leave] = 0
    return ease(smooth(pace, STEADY_SECONDS), 0.0, 0.3)


def look_alone(way: Itinerary, view: View, restless: Floats, rng: np.random.Generator) -> Attention:
    """Along the way when walking, and about the room by as much as `restless` (T,) says."""
    count = len(restless)
    around = np.zeros((count, 2))
    for number, spell in enumerate(spells(0, count, LOOK_AROUND_SECONDS, rng)):
        around[spell] = np.clip(rng.standard_normal(2), -1.7, 1.7) * LOOK_AROUND * (1.0 if number % 2 else 0.25)
    around[:, 1] *= np.where(around[:, 1] < 0, DOWNCAST, 1)
    look = view.head + around * (restless * (1 - 0.7 * view.lying))[:, None]

    ahead = angles_in(view.frame, direction(later(way.heading, -LEAD_SECONDS)))
    climb = later(way.position[:, 2], -LEAD_SECONDS) - way.position[:, 2]
    ahead[:, 0] = MOST_LEAD * np.tanh(np.unwrap(ahead[:, 0]) / MOST_LEAD)
    ahead[:, 1] = np.minimum(WALKING_PITCH, view.head[:, 1] + MOST_LIFT)
    ahead[:, 1] += smooth(np.minimum(climb, 0.3 * climb), STEADY_SECONDS)
    return Attention(look + walking_share(way)[:, None] * (ahead - look), np.zeros((count, 2)))


def look_at_partners(
    attention: Attention,
    who: int,
    talk: Conversation,
    way: Itinerary,
    view: View,
    heads: Sequence[Floats],
    rng: np.random.Generator,
) -> Attention:
    """Draw the attention to one conversation. `heads` holds everybody's (T, 3) head positions."""
    count = len(view.lying)
    time = np.arange(count)
    partner = _partners(who, talk, count, rng)
    share = np.zeros(count)
    looked_at = np.empty((count, 3))
    for other, visit in talk.visits.items():
        meet, part = max(visit.arrive, talk.visits[who].arrive), min(visit.end, talk.end(who))
        now = time[partner == other]
        looked_at[now] = heads[other][now]
        share[now] = ease((meet - now) / FPS, *NOTICE_SECONDS) * ease((now - part) / FPS, *PART_SECONDS[::-1])
    if (busy_until := max((visit.end for visit in way.visits if visit.end < talk.visits[who].end), default=0)) > 0:
        share *= ease(time, busy_until - frames(0.5), busy_until)

    towards = angles_in(view.frame, looked_at - heads[who])
    talking = (time >= talk.visits[who].start) & (time <= talk.end(who))
    held = reduce(np.matmul, talk.visits[who].anchor.pose.rotations[[0, *SPINE]])  # as over a counter
    share *= ease(view.chest[:, 1] + talking * max(np.arcsin(held[2, 1]), 0), *STOOP)
    onlooking = np.where(walking_share(way)[:, None] > 0.5, WALKER_LOSES_SIGHT, ONLOOKER_LOSES_SIGHT)
    near, far = smooth(np.where(talking[:, None], TALKER_LOSES_SIGHT, onlooking), STEADY_SECONDS).T
    share = (share * ease(np.abs(towards[:, 0]), far, near))[:, None]
    look = attention.look + share * (towards - attention.look)
    return Attention(look, attention.glance + share * _glances(who, talk, towards[:, 0], rng))


def target_of(target: Point | str, heads: Mapping[str, Floats], constraints: ShotConstraints, count: int) -> Floats:
    """(count, 3) where a point, a person's head or an animated object is."""
    if not isinstance(target, str):
        return np.tile(target, (count, 1))
    if target in heads:
        return heads[target]
    return smooth(next(mover for mover in constraints.movers if mover.name == target).middle(count), STEADY_SECONDS)


def told_to_look(visits: Sequence[Visit], count: int) -> Floats:
    """(count,) how far a `look_at` of those steps has the attention."""
    time, share = np.arange(count), np.zeros(count)
    for first, last in filter(None, (visit.looking for visit in visits)):
        share = np.maximum(share, ease(np.maximum(first - time, time - last) / FPS, *TOLD_SECONDS))
    return share


def look_as_told(
    attention: Attention, way: Itinerary, view: View, heads: Mapping[str, Floats], constraints: ShotConstraints
) -> Attention:
    """Follow each step's `look_at`, even in a conversation. `heads` are (T, 3), by name."""
    for visit in way.visits:
        if visit.step and visit.step.look_at:
            line = target_of(visit.step.look_at, heads, constraints, len(view.lying)) - heads[way.name]
            attention = look_along(attention, view, line, told_to_look([visit], len(line)), TALKER_LOSES_SIGHT)
    return attention


def look_along(attention: Attention, view: View, line: Floats, share: Floats, losing_sight: Floats) -> Attention:
    towards = angles_in(view.frame, line)
    share = (share * ease(np.abs(towards[:, 0]), *losing_sight[::-1]))[:, None]
    return Attention(attention.look + share * (towards - attention.look), (1 - share) * attention.glance)


def _partners(who: int, talk: Conversation, count: int, rng: np.random.Generator) -> Ints:
    """(count,) whom to look at: the first to come, then the speaker, or each listener in turn, and any latecomer."""
    others = sorted((other for other in talk.visits if other != who), key=lambda other: talk.visits[other].arrive)
    partner = np.full(count, others[0])
    for turn in talk.turns:
        if turn.speaker != who:
            partner[turn.start + frames(rng.uniform(*REACTION_SECONDS)) :] = turn.speaker
            continue
        order = rng.permutation(turn.listeners)
        for number, spell in enumerate(spells(turn.start, turn.end - frames(0.8), ADDRESS_SECONDS, rng)):
            partner[spell.start :] = order[number % len(order)]
    for other in others[1:]:
        arrive = talk.visits[other].arrive
        if arrive > talk.visits[who].start + FPS:
            partner[max(arrive - frames(rng.uniform(0.8, 1.6)), 0) : arrive + frames(rng.uniform(0.0, 0.6))] = other
    return partner


def _glances(who: int, talk: Conversation, partner_yaw: Floats, rng: np.random.Generator) -> Floats:
    """(T, 2) short looks away, more of them when speaking. Someone turned far to one side glances back to the front."""
    glances = np.zeros((len(partner_yaw), 2))
    now = talk.visits[who].start + frames(rng.uniform(1.0, 4.0))
    while now < talk.end(who):
        side = -np.sign(partner_yaw[now] + rng.normal(0, 0.4))
        angles = side * rng.uniform(*GLANCE_YAW), rng.uniform(*GLANCE_PITCH)
        glances[now : now + frames(rng.uniform(*GLANCE_SECONDS))] = angles
        speaking = any(turn.speaker == who and turn.start <= now + FPS < turn.end for turn in talk.turns)
        now += frames(rng.uniform(*(SPEAKER_GLANCES_EVERY if speaking else LISTENER_GLANCES_EVERY)))
    return glances
