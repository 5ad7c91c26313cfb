"""One person's postures through the whole story, as the layers of life need them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.kinematics import Pose, forward
from ...body.skeleton import BODY_JOINTS, Body
from ...contact.scenery import Scenery
from ...core.numeric import Bools, Floats, Ints
from ...nets.idle_net import CHANNELS, Hand
from ...plan.types import Itinerary
from ..gait.foot_lock import plant
from ..rests import find_rests
from ..take import Take
from .carriage import sway
from .changes import HELD, Change
from .choosing import Chooser, Engagement
from .fitting import Fitting, plain_carriage
from .repertoire import Trunk, habits_of
from .room import GLIMPSE, Room
from .stretches import stretches_of

TWISTING = {Trunk.AS_HELD: 1.0, Trunk.BACK: 0.6, Trunk.FORWARD: 0.35}


@dataclass(frozen=True, eq=False)
class Idler:
    count: int  # of the story's frames
    changes: Sequence[Change] = ()

    def _spans(self) -> Iterator[tuple[Change, Ints, slice]]:
        """Each change with the frames in which it is made and its posture kept."""
        ends = [*(change.start for change in self.changes[1:]), self.count]
        for change, end in zip(self.changes, ends, strict=False):
            span = slice(max(change.start, 0), min(change.end + 1, end) if change.after is HELD else end)
            if span.stop > span.start:
                yield change, np.arange(span.start, span.stop), span

    def leaning(self, motion: Pose) -> Pose:
        """Enough to tell where the head is."""
        motion = Pose(motion.pelvis, motion.rotations[:, :BODY_JOINTS]).opened()
        for change, now, span in self._spans():
            motion.paste(span, change.leaning(now, motion[span]))
        return motion

    def stand(self, take: Take, motion: Pose) -> Take:
        """Put trunk and legs into `motion`, in place. Gives the take with the footing that they need."""
        feet, planted = replace(take.feet, ankles=take.feet.ankles.copy()), take.planted.copy()
        feet = replace(feet, orientations=feet.orientations.copy())
        for change, now, span in self._spans():
            footing, firm = change.footing(now, feet[span])
            motion.paste(span, plant(take.body.rest, change.leaning(now, motion[span]), footing))
            feet.ankles[span], feet.orientations[span] = footing.ankles, footing.orientations
            planted[span] *= firm
        return replace(take, feet=feet, planted=planted)

    def rest_hands(self, body: Body, motion: Pose) -> None:
        """In place."""
        for change, now, span in self._spans():
            change.with_hands(body, now, motion[span])

    def head(self) -> Floats:
        """(T, 3) its turn from where the gaze has it."""
        turns = np.zeros((self.count, 3))
        for change, now, span in self._spans():
            turns[span] = change.head(now)
        return turns

    def twisting(self) -> Floats:
        """(T,) how much the trunk can help with a look."""
        shares = np.ones(self.count)
        for change, now, span in self._spans():
            shares[span] = change.blend(now, TWISTING[change.before.upper.trunk], TWISTING[change.after.upper.trunk])
        return shares

    def hands_at(self, *places: Hand) -> Floats:
        """(T, 2) how far each is on its way to one of those places."""
        shares = np.zeros((self.count, 2))
        for change, now, span in self._spans():
            for side in (0, 1):
                rests = change.before.hands[side], change.after.hands[side]
                before, after = (float(rest is not None and rest.place in places) for rest in rests)
                shares[span, side] = change.blend(now, before, after, 1 + side)
        return shares

    def ways_out(self) -> Floats:
        """(T, 2, 3) by which a gesturing hand leaves its rest. Zero where it is as the anchor has it."""
        ways = np.zeros((self.count, 2, 3))
        for change, now, span in self._spans():
            for side in (0, 1):
                rests = change.before.hands[side], change.after.hands[side]
                before, after = (rest.way_out if rest else np.zeros(3) for rest in rests)
                ways[span, side] = change.blend(now, before, after, 1 + side)
        return ways

    def sway(self, share: Floats, seated: bool, rng: np.random.Generator) -> Floats:
        """(T, CHANNELS) of the size `share`, (T,)."""
        carriages = np.zeros((self.count, CHANNELS))
        if not share.any():
            return carriages
        for change, _, span in self._spans():
            carriages[span] = change.after.departure
        return share[:, None] * sway(carriages + plain_carriage(seated), seated, rng)


def glimpses(take: Take, way: Itinerary) -> Floats:
    """Their joints, as `Room` takes those of the others."""
    joints = forward(take.body.rest[:BODY_JOINTS], take.motion[::GLIMPSE]).positions
    now = GLIMPSE * np.arange(len(joints))
    joints[(now < way.shown[0]) | (now > way.shown[1])] = np.nan
    return joints.astype(np.float32)


def idler_of(
    take: Take,
    way: Itinerary,
    around: Scenery,
    others: Sequence[Floats],
    engagements: Sequence[Engagement],
    alert: Bools,
    amount: float,
    rng: np.random.Generator,
) -> Idler:
    """In the `alert` frames (T,), they keep to the anchor's pose."""
    count, changes = len(take.motion), list[Change]()
    if not amount:
        return Idler(count)
    habits = habits_of(take.body, amount, rng)
    themes = habits.recurring(rng)
    for stretch in stretches_of(way, find_rests(way), (take.busy > 0) | alert[:, None]):
        middle = (stretch.first + stretch.last) // 2
        room = Room(take.body, take.motion[middle].opened(), middle, take.resting[middle] > 0.5, around, others)
        fitting = Fitting(room, stretch.seated, stretch.free, min(amount, 1))
        lately = next((change.after for change in changes[::-1] if change.after is not HELD), HELD)
        changes += Chooser(fitting, stretch, habits, themes, engagements, lately, rng).changes()
    return Idler(count, changes)
