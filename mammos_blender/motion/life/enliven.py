"""The layers that bring finished motions to life: idling, gaze, gestures and the face."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...body.kinematics import Pose, forward
from ...body.limbs import hands_kept
from ...body.passage import Part
from ...body.skeleton import BODY_JOINTS, JOINT
from ...cast.action_table import Posture
from ...core.numeric import Floats
from ...core.threads import side_by_side
from ...plan.types import Itinerary, Plan
from ..gaze import aim_eyes, aim_head
from ..options import MotionOptions
from ..rests import find_rests, laid_hands, resting
from ..take import Take
from . import face, idle
from .attention import look_alone, look_as_told, look_at_partners, view_of
from .gesture_batches import Spell, gestures_for, spells_of
from .gestures import gesture
from .speaking_turns import Conversation, conversations

_WATCHED = ("head", "spine3")


def enliven(plan: Plan, takes: list[Take], options: MotionOptions) -> list[Floats]:
    """Replace each take by a living one, and give each person's (T,) blinks."""
    talks = conversations(plan, options.seeds, options.constraints)
    names = [way.name for way in plan.itineraries] + [trace.name for trace in options.constraints.kept]
    places = side_by_side(_head_and_chest, takes)
    places += [[trace.joint(name, len(takes[0].motion)) for name in _WATCHED] for trace in options.constraints.kept]
    heads, chests = zip(*places, strict=True)

    own_talks = [[talk for talk in talks if who in talk.visits] for who in range(len(takes))]
    spells = {
        (who, talk): spells_of(takes[who].body, who, talk, options.seeds.random("life", names[who], "takes", number))
        for who, own in enumerate(own_talks)
        for number, talk in enumerate(own)
    }
    gestures = gestures_for([spell for own in spells.values() for spell in own]) if options.gestures else {}

    def one(who: int, way: Itinerary) -> Floats:
        own = {talk: {each: gestures[each] for each in spells[who, talk] if gestures} for talk in own_talks[who]}
        motion, lids = _enliven_one(who, way, takes[who], own, heads, chests, names, options)
        takes[who] = takes[who].playing(motion)
        return lids

    return side_by_side(one, range(len(takes)), plan.itineraries)


def _head_and_chest(take: Take) -> list[Floats]:
    positions = forward(take.body.rest[: JOINT["head"] + 1], take.motion).positions
    return [positions[:, JOINT[name]].copy() for name in _WATCHED]


def _enliven_one(
    who: int,
    way: Itinerary,
    take: Take,
    talks: Mapping[Conversation, Mapping[Spell, Floats]],
    heads: Sequence[Floats],
    chests: Sequence[Floats],
    names: Sequence[str],
    options: MotionOptions,
) -> tuple[Pose, Floats]:
    """From the trunk outwards, since each layer has to allow for those under it."""
    random = partial(options.seeds.random, "life", way.name)
    body, base, free = take.body, take.motion.opened(), take.free
    count, amount, rests = len(base), options.idle_amount, find_rests(way)
    standing, seated, lying = (resting(rests, count, posture) for posture in Posture)
    restless = amount * (standing + seated + lying)
    turns = [turn for talk in talks for turn in talk.turns]
    joints = forward(body.rest[:BODY_JOINTS], base)
    view = view_of(joints)

    attention = look_alone(way, view, restless, random("looks"))
    if options.eye_contact:
        for number, talk in enumerate(sorted(talks, key=lambda talk: talk.end(who))):
            attention = look_at_partners(attention, who, talk, way, view, heads, random("partners", number))
    attention = look_as_told(attention, way, view, dict(zip(names, heads, strict=True)), options.constraints)
    attention = replace(attention, look=view.head + free[:, Part.HEAD, None] * (attention.look - view.head))

    breathing = idle.breathe(base, view.lying, random("breath"))
    motion = idle.shift_weight(body, breathing, amount * standing * free[:, Part.LEGS], random("weight"))
    if seated.any():
        motion = idle.shift_in_seat(motion, amount * seated, random("seat"))
    if lying.any():
        motion = idle.stir_feet(motion, amount * lying, random("feet"))
    motion = take.where_free(idle.drift(motion, base, rests, restless, random("latent")), breathing)
    motion = aim_head(body, motion, joints.orientations[:, JOINT["head"]], view, attention, seated, free[:, Part.TRUNK])
    motion = idle.drift_head(motion, restless * free[:, Part.HEAD], random("head"))
    motion = hands_kept(body.rest, base, motion, laid_hands(rests, take.resting))
    motion = idle.fidget(settled := motion, restless, random("fingers"))
    if options.gestures:
        for number, talk in enumerate(talks):
            gesture(motion, who, talk, talks[talk], chests, take.resting, random("gestures", number))
        motion = face.nod(motion, [turn for turn in turns if who in turn.listeners], random("nods"))
    motion = take.where_free(motion, settled)
    motion = face.speak(motion, [turn for turn in turns if turn.speaker == who], random("jaw"))
    motion = aim_eyes(body, motion, view, attention, random("eyes"))

    lids = face.blinks(attention, random("blinks"))
    for rest in rests:
        if rest.posture is Posture.LYING:
            awake_until = max([rest.start, *(talk.end(who) for talk in talks if talk.visits[who].start < rest.end)])
            lids = np.maximum(lids, face.dozing(count, awake_until, rest.end))
    return motion, lids
