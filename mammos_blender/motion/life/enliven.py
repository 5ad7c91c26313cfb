"""The layers that bring finished motions to life: idling, gaze, gestures and the face."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...body.expressions import FULL_GAPE, Face
from ...body.kinematics import forward
from ...body.limbs import hands_kept
from ...body.passage import Part
from ...body.rotations import heading_of
from ...body.skeleton import BODY_JOINTS, JOINT
from ...cast.action_table import Posture
from ...contact.scenery import Scenery
from ...core.lanes import each_in_lanes, in_lanes
from ...core.numeric import FPS, Floats, bearing, wrap
from ...core.threads import side_by_side
from ...job.shot_constraints import TRACED
from ...nets.idle_net import Hand
from ...plan.types import Itinerary, Plan
from ..curves import turned
from ..gaze import aim_eyes, aim_head
from ..idling.carriage import head_turn, swayed
from ..idling.choosing import Engagement
from ..idling.idler import Idler, glimpses, idler_of
from ..idling.room import GLIMPSE
from ..options import MotionOptions
from ..rests import find_rests, laid_hands, resting
from ..take import Take
from . import face, idle
from .attention import Attention, look_alone, look_as_told, look_at_partners, view_of
from .expressing import expressed, gape
from .gesture_batches import Spell, gestures_for, spells_of
from .gestures import RestingHands, gesture
from .onlooking import Happening, happenings, look_at_happenings
from .speaking_turns import Conversation, Turn, conversations
from .strolling import glance_at_companions, talks_on_the_way

_WATCHED = ("head", "spine3")
_TIED = (Hand.POCKET, Hand.HIP, Hand.FOLDED, Hand.BEHIND)
EASY_ASIDE = np.radians(60)  # of a partner whom one can face while leaning on something
PROPPED = 0.7  # of a look, which a head that lies in a hand leaves to the eyes
IN_POCKET = 0.85  # of the way there. Such a hand counts as gripping, or refinement would draw it out again


@dataclass(frozen=True, eq=False)
class _Company:
    """What each person can see of all, the locked among them."""

    names: Sequence[str]
    heads: Sequence[Floats]  # (T, 3)
    chests: Sequence[Floats]
    happenings: Sequence[Happening]
    around: Scenery
    strolls: Sequence[Conversation]


def enliven(plan: Plan, takes: list[Take], around: Scenery, options: MotionOptions) -> list[Face]:
    """Replace each take by a living one, and give each person's face."""
    talks = conversations(plan, options.seeds, options.constraints)
    names = [way.name for way in plan.itineraries] + [trace.name for trace in options.constraints.kept]
    own_talks = [[talk for talk in talks if who in talk.visits] for who in range(len(takes))]
    spells = {
        (who, talk): spells_of(takes[who].body, who, talk, options.seeds.random("life", names[who], "takes", number))
        for who, own in enumerate(own_talks)
        for number, talk in enumerate(own)
    }
    gestures = gestures_for([spell for own in spells.values() for spell in own]) if options.gestures else {}
    engagements = [
        _engagements(way, [(talk, spells[who, talk] * options.gestures) for talk in own_talks[who]], who)
        for who, way in enumerate(plan.itineraries)
    ]
    idlers = _idlers(plan, takes, around, engagements, options)
    places = side_by_side(_head_and_chest, takes, idlers)
    places += [[trace.joint(name, len(takes[0].motion)) for name in _WATCHED] for trace in options.constraints.kept]
    heads, chests = zip(*places, strict=True)
    events, strolls = happenings(plan, heads, options.constraints, around), talks_on_the_way(plan, options.seeds)
    company = _Company(names, heads, chests, events, around, strolls)

    def one(who: int) -> tuple[Take, Face]:
        own = {talk: {each: gestures[each] for each in spells[who, talk] if gestures} for talk in own_talks[who]}
        return _enliven_one(who, plan.itineraries[who], takes[who], idlers[who], own, company, options)

    faces = []
    for who, (take, shown) in enumerate(each_in_lanes(one, len(takes))):
        takes[who] = take
        faces.append(shown)
    return faces


def _engagements(way: Itinerary, talks: Sequence[tuple[Conversation, list[Spell]]], who: int) -> list[Engagement]:
    found = [Engagement(slice(*visit.looking), twisting=True) for visit in way.visits if visit.looking]
    for talk, spells in talks:
        own = talk.visits[who].anchor.pose
        lines = np.array(
            [visit.anchor.pose.pelvis - own.pelvis for other, visit in talk.visits.items() if other != who]
        )
        aside = np.abs(wrap(bearing(lines) - heading_of(own.rotations[0]))).max(initial=0)
        found.append(Engagement(slice(talk.visits[who].start, talk.end(who)), twisting=aside > EASY_ASIDE))
        found += [Engagement(spell.span, gesturing=spell.leading) for spell in spells if spell.role == "speak"]
    return found


def _idlers(
    plan: Plan, takes: list[Take], around: Scenery, engagements: list[list[Engagement]], options: MotionOptions
) -> list[Idler]:
    count = len(takes[0].motion)
    seen = side_by_side(glimpses, takes, plan.itineraries)
    seen += [
        np.stack([trace.joint(name, count)[::GLIMPSE] for name in TRACED], 1) for trace in options.constraints.kept
    ]

    def one(who: int) -> Idler:
        way = plan.itineraries[who]
        others, rng = seen[:who] + seen[who + 1 :], options.seeds.random("life", way.name, "postures")
        alert = options.alert[who] if options.alert else np.zeros(count, bool)
        return idler_of(takes[who], way, around, others, engagements[who], alert, options.idle_amount, rng)

    return in_lanes(one, range(len(takes)))


def _meeting_and_parting(talk: Conversation, who: int, count: int) -> list[int]:
    """Those of the two that happen within the story."""
    meets = max(talk.visits[who].start, min(visit.start for other, visit in talk.visits.items() if other != who))
    return [moment for moment in (meets, talk.end(who)) if FPS < moment < count - FPS]


def _head_and_chest(take: Take, idler: Idler) -> list[Floats]:
    positions = forward(take.body.rest[: JOINT["head"] + 1], idler.leaning(take.motion)).positions
    return [positions[:, JOINT[name]].copy() for name in _WATCHED]


def _enliven_one(
    who: int,
    way: Itinerary,
    take: Take,
    idler: Idler,
    talks: Mapping[Conversation, Mapping[Spell, Floats]],
    company: _Company,
    options: MotionOptions,
) -> tuple[Take, Face]:
    """From the trunk outwards, since each layer has to allow for those under it."""
    random = partial(options.seeds.random, "life", way.name)
    body, base, free = take.body, take.motion.opened(), take.free
    count, amount, rests = len(base), options.idle_amount, find_rests(way)
    standing, seated, lying = (resting(rests, count, posture) for posture in Posture)
    restless = amount * (standing + seated + lying)
    strolls = [talk for talk in company.strolls if who in talk.visits]
    turns = [turn for talk in (*talks, *strolls) for turn in talk.turns]
    joints = forward(body.rest[:BODY_JOINTS], base)
    view, heads = view_of(joints), company.heads

    attention = look_alone(way, view, restless, random("looks"))
    watching = min(amount, 1) * (standing + seated)
    attention = look_at_happenings(
        attention, who, view, heads[who], watching, company.happenings, company.around.field, random("happenings")
    )
    if options.eye_contact:
        for number, talk in enumerate(sorted(talks, key=lambda talk: talk.end(who))):
            attention = look_at_partners(attention, who, talk, way, view, heads, random("partners", number))
        for number, talk in enumerate(strolls):
            attention = glance_at_companions(attention, who, talk, view, heads, random("companions", number))
    attention = look_as_told(attention, way, view, dict(zip(company.names, heads, strict=True)), options.constraints)
    attention = replace(attention, look=view.head + free[:, Part.HEAD, None] * (attention.look - view.head))

    breathing = idle.breathe(base, view.lying, random("breath"))
    sways = idler.sway(amount * standing, False, random("sway")), idler.sway(amount * seated, True, random("seat"))
    motion = swayed(breathing, *sways)
    take = idler.stand(take, motion)
    if lying.any():
        motion = idle.stir_feet(motion, amount * lying, random("feet"))
    motion = take.where_free(motion, breathing)
    unpropped = 1 - PROPPED * idler.hands_at(Hand.CHIN).max(1, keepdims=True)
    headed = Attention(view.head + unpropped * (attention.look - view.head), attention.glance)
    unlayered, twisting = joints.orientations[:, JOINT["head"]], free[:, Part.TRUNK] * idler.twisting()
    motion = aim_head(body, motion, unlayered, view, headed, seated, twisting)
    tilt = (idler.head() + head_turn(sways[0] + sways[1])) * unpropped * free[:, Part.HEAD, None]
    motion = turned(motion, [JOINT["head"]], tilt[:, None])
    motion = hands_kept(body.rest, base, motion, laid_hands(rests, take.resting))
    idler.rest_hands(body, motion)
    motion = idle.fidget(settled := motion, restless, random("fingers"))
    moments = [moment for talk in talks for moment in _meeting_and_parting(talk, who, count)]
    if options.gestures and talks:
        hands = RestingHands(take.resting > 0.5, idler.ways_out(), idler.hands_at(*_TIED) > 0)
        for number, talk in enumerate(talks):
            gesture(motion, who, talk, talks[talk], company.chests, hands, random("gestures", number))
        motion = face.nod(motion, [turn for turn in turns if who in turn.listeners], random("nods"))
        motion = face.acknowledge(motion, moments, random("acknowledging"))
    motion = take.where_free(motion, settled)
    spoken = [turn for turn in turns if turn.speaker == who]
    syllables = face.syllables_of(spoken, random("syllables"))
    motion = face.speak(motion, spoken, syllables, random("jaw"))
    motion = aim_eyes(body, motion, view, attention, random("eyes"))

    lids = face.blinks(attention, random("blinks"))
    for rest in rests:
        if rest.posture is Posture.LYING:
            awake_until = max([rest.start, *(talk.end(who) for talk in talks if talk.visits[who].start < rest.end)])
            lids = np.maximum(lids, face.dozing(count, awake_until, rest.end))

    def for_turn(turn: Turn) -> np.random.Generator:
        return options.seeds.random("life", company.names[turn.speaker], "smile", turn.start)

    shown = expressed(body, who, lids, syllables, turns, moments, random("face"), for_turn)
    shown = {**shown, "jawOpen": gape(motion) / FULL_GAPE}
    take = take.playing(motion)
    return replace(take, gripping=np.maximum(take.gripping, idler.hands_at(Hand.POCKET) > IN_POCKET)), shown
