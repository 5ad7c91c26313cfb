"""The layers that bring finished motions to life: idling, gaze, gestures and the face."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ...body.kinematics import Pose, forward
from ...body.skeleton import BODY_JOINTS, JOINT, Body
from ...core.numeric import Floats
from ...core.threads import side_by_side
from ...plan.types import Itinerary, Plan
from ..gaze import aim_eyes, aim_head
from ..options import MotionOptions
from ..rests import find_rests, keep_hands, resting
from . import face, idle
from .absorbed import look_at_seat
from .attention import look_alone, look_as_told, look_at_partners, view_of
from .gesture_batches import Spell, spells_of, takes_for
from .gestures import gesture
from .speaking_turns import Conversation, conversations

_WATCHED = ("head", "spine3")


def enliven(
    plan: Plan, bodies: Sequence[Body], motions: Sequence[Pose], options: MotionOptions
) -> tuple[list[Pose], list[Floats]]:
    """Each person's layered motion, and their (T,) blinks. A standing pelvis moves, so feet need planting again."""
    talks = conversations(plan, options.seeds, options.constraints)
    names = [way.name for way in plan.itineraries] + [trace.name for trace in options.constraints.kept]
    places = side_by_side(_head_and_chest, bodies, motions)
    places += [[trace.joint(name, len(motions[0])) for name in _WATCHED] for trace in options.constraints.kept]
    heads, chests = zip(*places, strict=True)

    own_talks = [[talk for talk in talks if who in talk.visits] for who in range(len(bodies))]
    spells = {
        (who, talk): spells_of(bodies[who], who, talk, options.seeds.random("life", who, "takes", number))
        for who, own in enumerate(own_talks)
        for number, talk in enumerate(own)
    }
    takes = takes_for([spell for own in spells.values() for spell in own]) if options.gestures else {}

    def one(who: int, way: Itinerary) -> tuple[Pose, Floats]:
        own = {talk: {each: takes[each] for each in spells[who, talk] if takes} for talk in own_talks[who]}
        motion, lids = _enliven_one(who, way, bodies[who], motions[who].opened(), own, heads, chests, names, options)
        return motion.stored(), lids

    people = side_by_side(one, range(len(bodies)), plan.itineraries)
    return [motion for motion, _ in people], [lids for _, lids in people]


def _head_and_chest(body: Body, motion: Pose) -> list[Floats]:
    positions = forward(body.rest[: JOINT["head"] + 1], motion).positions
    return [positions[:, JOINT[name]].copy() for name in _WATCHED]


def _enliven_one(
    who: int,
    way: Itinerary,
    body: Body,
    base: Pose,
    talks: Mapping[Conversation, Mapping[Spell, Floats]],
    heads: Sequence[Floats],
    chests: Sequence[Floats],
    names: Sequence[str],
    options: MotionOptions,
) -> tuple[Pose, Floats]:
    """From the trunk outwards, since each layer has to allow for those under it."""
    random = partial(options.seeds.random, "life", who)
    count, amount, rests = len(base), options.idle_amount, find_rests(way)
    standing, seated, lying = (resting(rests, count, action) for action in ("stand", "sit", "lie"))
    restless = amount * (standing + seated + lying)
    turns = [turn for talk in talks for turn in talk.turns]
    joints = forward(body.rest[:BODY_JOINTS], base)
    view = view_of(joints)

    attention = look_alone(way, view, restless, random("looks"))
    if options.eye_contact:
        for number, talk in enumerate(sorted(talks, key=lambda talk: talk.end(who))):
            attention = look_at_partners(attention, who, talk, way, view, heads, random("partners", number))
    attention = look_as_told(attention, way, view, dict(zip(names, heads, strict=True)), options.constraints)
    attention = look_at_seat(attention, way, view)

    motion = idle.breathe(base, view.lying, random("breath"))
    motion = idle.shift_weight(body, motion, amount * standing, random("weight"))
    if seated.any():
        motion = idle.shift_in_seat(motion, amount * seated, random("seat"))
    if lying.any():
        motion = idle.stir_feet(motion, amount * lying, random("feet"))
    motion = idle.drift(motion, base, rests, restless, random("latent"))
    motion = aim_head(body, motion, joints.orientations[:, JOINT["head"]], view, attention, seated)
    motion = idle.drift_head(motion, restless, random("head"))
    motion = keep_hands(body, base, motion, rests)
    motion = idle.fidget(motion, restless, random("fingers"))
    if options.gestures:
        for number, talk in enumerate(talks):
            gesture(motion, who, talk, talks[talk], chests, random("gestures", number))
        motion = face.nod(motion, [turn for turn in turns if who in turn.listeners], random("nods"))
    motion = face.speak(motion, [turn for turn in turns if turn.speaker == who], random("jaw"))
    motion = aim_eyes(body, motion, view, attention, random("eyes"))

    lids = face.blinks(attention, random("blinks"))
    for rest in rests:
        if rest.action == "lie":
            awake_until = max([rest.start, *(talk.end(who) for talk in talks if talk.visits[who].start < rest.end)])
            lids = np.maximum(lids, face.dozing(count, awake_until, rest.end))
    return motion, lids
