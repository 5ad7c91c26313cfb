"""Somebody at rest looks up at what happens round them: a passer-by, a door, a chair that is drawn out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...body.rotations import rotate
from ...contact.scenery import Scenery
from ...core.numeric import FPS, Bools, Floats, frames, length
from ...job.shot_constraints import ShotConstraints
from ...plan.types import Plan
from ...scene.types import Field
from .attention import Attention, View, angles_in

STIRRING = 0.35  # m/s of a head
NOTICED_WITHIN, NOTICED_ASIDE = 4.0, np.radians(80)  # metres, and from straight ahead
LOST_ASIDE = np.radians(95)
LOOK_EVERY = frames(0.4)  # for something to notice
INTEREST = (0.1, 0.35)  # a person's chance of noticing at each such look
FOLLOW_SECONDS, REST_SECONDS = (1.2, 3.2), (3.0, 8.0)


@dataclass(frozen=True, eq=False)
class Happening:
    who: int | None  # an index among the heads, or None for a thing
    place: Floats  # (T, 3)
    radius: float  # metres round that, within which a line of sight has arrived
    going_on: Bools  # (T,)


def happenings(plan: Plan, heads: Sequence[Floats], constraints: ShotConstraints, around: Scenery) -> list[Happening]:
    now, found = np.arange(len(heads[0])), []
    shown = [way.shown for way in plan.itineraries] + [trace.shown for trace in constraints.kept]
    for who, (head, (enters, leaves)) in enumerate(zip(heads, shown, strict=True)):
        moving = length(np.diff(head, axis=0, append=head[-1:])) * FPS > STIRRING
        found.append(Happening(who, head, 0.0, moving & (enters <= now) & (now <= leaves)))
    for thing in around.movers:
        place = rotate(thing.offsets[:, :3, :3], thing.centre) + thing.offsets[:, :3, 3]
        found.append(Happening(None, place, thing.radius, thing.handled))
    return found


def look_at_happenings(
    attention: Attention,
    who: int,
    view: View,
    head: Floats,
    watching: Floats,
    all_happenings: Sequence[Happening],
    field: Field,
    rng: np.random.Generator,
) -> Attention:
    """Follow the nearest for a moment, now and then, as far as `watching` (T,) allows."""
    others, looks = (
        [each for each in all_happenings if each.who != who],
        LOOK_EVERY * np.flatnonzero(watching[::LOOK_EVERY]),
    )
    if not others:
        return attention
    lines = np.stack([each.place[looks] - head[looks] for each in others], 1)
    ahead = rotate(view.frame[looks, None].swapaxes(-1, -2), lines)[..., :2]
    seen = np.stack([each.going_on[looks] for each in others], 1) & (
        -ahead[..., 1] > np.cos(NOTICED_ASIDE) * length(ahead)
    )
    metres = np.where(seen, length(lines), np.inf)
    look, interest, ready = attention.look.copy(), rng.uniform(*INTEREST), 0
    for row in np.flatnonzero((metres.min(1) < NOTICED_WITHIN) & (rng.uniform(size=len(looks)) < interest)):
        now, nearest = looks[row], metres[row].argmin()
        sight = lines[row, nearest] * max(1 - others[nearest].radius / metres[row, nearest], 0.1)
        if now < ready or np.isfinite(field.cast(head[now], head[now] + sight)):
            continue
        span = slice(now, now + frames(rng.uniform(*FOLLOW_SECONDS)))
        towards = angles_in(view.frame[span], others[nearest].place[span] - head[span])
        share = watching[span] * np.minimum.accumulate(np.abs(towards[:, 0]) < LOST_ASIDE)
        look[span] += share[:, None] * (towards - look[span])
        ready = span.stop + frames(rng.uniform(*REST_SECONDS))
    return Attention(look, attention.glance)
