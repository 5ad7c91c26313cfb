"""What the gesture network makes for each part in each conversation. The whole cast goes through it in batches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...body.rotations import from_vector
from ...body.skeleton import Body, pair
from ...cast.action_table import Posture
from ...core.lanes import in_lanes
from ...core.numeric import FPS, Floats, ease, frames, length
from ...nets.gesture_net import STRIDE, Role, Streams, gesture_net, wrists_of
from .speaking_turns import Conversation, Turn

TAKES: dict[Role, int] = {"speak": 16, "listen": 1}  # that are generated; the one nearest to what is wanted is played
BATCH = 128  # takes that are generated at once
SIZE = (0.24, 0.38)  # metres that the busier wrist is wanted to range over
WANTED_SPEED = 0.33  # m/s
RAISED = (-0.34, -0.22)  # metres above the chest joint: a wrist that hangs, and one that is up
TOO_HIGH = (-0.08, 0.1)
LULL_CHANCE = 0.5  # that the hands go down after a phrase, in a long turn
LULL_SECONDS = (0.3, 1.2)
SHORTEST_RUN = frames(2.4)


@dataclass(frozen=True, eq=False)
class Spell:
    """One turn that somebody listens to, or one run of their gestures."""

    role: Role
    span: slice
    body: Body
    seated: bool
    leading: int  # the side of the busier hand
    seed: int  # its own, so that its take does not depend on what else is in the batch

    @property
    def count(self) -> int:
        """Of the network's frames."""
        return (self.span.stop - self.span.start) // STRIDE + 2


def spells_of(body: Body, who: int, talk: Conversation, rng: np.random.Generator) -> list[Spell]:
    """Those of listening come first."""
    posture = talk.visits[who].anchor.posture
    leading = int(rng.uniform() < 0.75)  # most people lead with the right hand
    heard = [turn for turn in talk.turns if who in turn.listeners and posture is not Posture.LYING]
    spans: list[tuple[Role, slice]] = [("listen", slice(turn.start, turn.end)) for turn in heard]
    spans += [("speak", span) for turn in talk.turns if turn.speaker == who for span in _runs(turn, rng)]
    seeds = rng.integers(2**63, size=len(spans)).tolist()
    return [
        Spell(role, span, body, posture is not Posture.STANDING, leading, seed)
        for (role, span), seed in zip(spans, seeds, strict=True)
    ]


def _runs(turn: Turn, rng: np.random.Generator) -> list[slice]:
    """The stretches of a turn in which the hands are up. Every turn opens with one."""
    runs, start = [], turn.start
    for _, end in turn.phrases:
        again = end + frames(rng.uniform(*LULL_SECONDS))
        if min(end - start, turn.end - again) >= SHORTEST_RUN and rng.uniform() < LULL_CHANCE:
            runs.append(slice(start, end))
            start = again
    return [*runs, slice(start, turn.end)]


def gestures_for(spells: Sequence[Spell]) -> dict[Spell, Floats]:
    """(count, 55, 3) rotation vectors for each. A batch holds spells of about one length."""
    batches = []
    for role, takes in TAKES.items():
        own, size = sorted((each for each in spells if each.role == role), key=lambda each: each.count), BATCH // takes
        batches += [own[first : first + size] for first in range(0, len(own), size)]
    return {spell: take for found in in_lanes(_generated, batches) for spell, take in found.items()}


def _generated(batch: Sequence[Spell]) -> dict[Spell, Floats]:
    net, role, count = gesture_net(), batch[0].role, batch[-1].count
    for_body, for_choice, for_hands = ([np.random.default_rng([each.seed, use]) for each in batch] for use in range(3))
    seated = np.repeat([each.seated for each in batch], TAKES[role])
    takes = net.move_body(role, seated, len(seated), count, Streams(for_body))
    if role == "speak":
        choices = zip(batch, np.split(takes, len(batch)), for_choice, strict=True)
        best = np.stack([own[_best(each, own[:, : each.count], rng)] for each, own, rng in choices])
        takes = net.move_hands(best, Streams(for_hands))
    return {each: take[: each.count].astype(np.float32) for each, take in zip(batch, takes, strict=True)}


def _best(spell: Spell, takes: Floats, rng: np.random.Generator) -> int:
    """The take whose leading hand stays up and moves as far and as fast as is wanted: elbows down, palms open."""
    wrists = wrists_of(spell.body.rest, takes)
    wrist = wrists[:, :, spell.leading]
    high = ease(wrists[..., 2], *TOO_HIGH).mean((1, 2))
    upper_arms = from_vector(takes[:, :, pair("shoulder")])
    flapping = np.arccos(np.clip(upper_arms[..., 2, 0] * [-1, 1], -1, 1)).mean((1, 2))  # radians from hanging
    pawing = np.maximum((upper_arms @ from_vector(takes[:, :, pair("elbow")]))[..., 2, 2], -0.3).mean((1, 2))
    size = length(np.ptp(wrist, axis=1)) / rng.uniform(*SIZE)
    speed = length(np.diff(wrist, axis=1)).mean(1) * FPS / STRIDE / WANTED_SPEED
    hanging = 1 - ease(wrist[..., 2], *RAISED).mean(1)
    return int(np.argmin(np.abs(np.log(size)) + np.abs(np.log(speed)) + 3 * (hanging + high) + 2 * flapping + pawing))
