"""The postures that there are, and how much one person likes each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeVar

import numpy as np

from ...body.skeleton import Body
from ...core.numeric import Floats
from ...nets.idle_net import POSTURE_LATENT, Hand
from ..life.ifs import Variation, repeats


class Trunk(Enum):
    BACK = -1
    AS_HELD = 0
    FORWARD = 1  # on the knees, or on the table


class Legs(Enum):
    AS_HELD = auto()
    ON_ONE = auto()
    ONE_OUT = auto()
    APART = auto()
    ANKLES_CROSSED = auto()
    KNEES_CROSSED = auto()


@dataclass(frozen=True)
class Upper:
    """The leading hand is the one that gestures, and lies over the other where they meet."""

    leading: Hand = Hand.DOWN
    other: Hand = Hand.DOWN
    trunk: Trunk = Trunk.AS_HELD

    @property
    def joined(self) -> bool:
        return self.leading in (Hand.CLASPED, Hand.FOLDED, Hand.BEHIND)

    @property
    def slack(self) -> bool:
        return self.trunk is Trunk.AS_HELD and {self.leading, self.other} <= {Hand.DOWN, Hand.POCKET}

    def sides(self, leading: int) -> tuple[Hand, Hand]:
        return (self.other, self.leading) if leading else (self.leading, self.other)

    def goes_with(self, legs: Legs, at_table: bool) -> bool:
        """Knees that are leant on stay as they are."""
        return at_table or self.trunk is not Trunk.FORWARD or legs is Legs.AS_HELD


def _both(hand: Hand, trunk: Trunk = Trunk.AS_HELD) -> Upper:
    return Upper(hand, hand, trunk)


FACE_TOUCH = Upper(Hand.CHIN)  # which is over in a moment
# How often each is taken up, by everybody together.
STANDING = {
    Upper(): 5.0,
    _both(Hand.FOLDED): 2.7,
    _both(Hand.CLASPED): 1.5,
    _both(Hand.POCKET): 1.1,
    _both(Hand.BEHIND): 1.0,
    _both(Hand.HIP): 0.55,
    Upper(other=Hand.POCKET): 0.7,
    Upper(other=Hand.HIP): 0.8,
    Upper(Hand.CHIN, Hand.FOLDED): 0.6,
    FACE_TOUCH: 0.8,
}
SEATED = {
    Upper(): 1.5,
    _both(Hand.CLASPED): 2.0,
    _both(Hand.FOLDED): 1.5,
    _both(Hand.DOWN, Trunk.BACK): 0.8,
    _both(Hand.CLASPED, Trunk.BACK): 0.8,
    _both(Hand.FOLDED, Trunk.BACK): 1.0,
    _both(Hand.CLASPED, Trunk.FORWARD): 2.2,
    Upper(Hand.CHIN, Hand.FOLDED): 0.7,
    FACE_TOUCH: 0.6,
}
AT_TABLE = {
    Upper(): 1.0,
    _both(Hand.CLASPED): 1.2,
    _both(Hand.FOLDED, Trunk.BACK): 1.5,
    _both(Hand.CLASPED, Trunk.FORWARD): 1.2,
    _both(Hand.DOWN, Trunk.FORWARD): 1.5,
    Upper(Hand.CHIN, Hand.DOWN, Trunk.FORWARD): 2.2,
}
LEANING = {Upper(): 2.0, _both(Hand.CLASPED): 1.0, _both(Hand.POCKET): 1.5}
STANDING_LEGS = {Legs.AS_HELD: 0.6, Legs.ON_ONE: 1.4, Legs.ONE_OUT: 2.0}
SEATED_LEGS = {Legs.AS_HELD: 0.8, Legs.ONE_OUT: 1.0, Legs.APART: 1.0, Legs.ANKLES_CROSSED: 1.5, Legs.KNEES_CROSSED: 2.2}

Trait = Hand | Legs | Trunk
_ARMS_SPOKEN_FOR: dict[Trait, float] = {hand: 0 for hand in Hand if hand is not Hand.DOWN}
STYLES: dict[str | None, tuple[float, Mapping[Trait, float]]] = {  # factors on the time held, and on liking
    "confident": (1.1, {Hand.HIP: 5, Hand.CLASPED: 0.2, Legs.ONE_OUT: 2, Trunk.BACK: 3}),
    "drunk": (0.7, {Hand.FOLDED: 0.2, Hand.BEHIND: 0, Legs.KNEES_CROSSED: 0, Trunk.FORWARD: 3}),
    "elderly": (1.4, {Hand.BEHIND: 4, Hand.CLASPED: 3, Hand.HIP: 0.3, Legs.KNEES_CROSSED: 0.2, Legs.ONE_OUT: 0.3}),
    "happy": (0.75, {Hand.HIP: 2, Hand.FOLDED: 0.3}),
    "sad": (1.3, {Hand.HIP: 0, Hand.POCKET: 2, Hand.CHIN: 2, Trunk.FORWARD: 3}),
    "scared": (0.7, _ARMS_SPOKEN_FOR | {Hand.FOLDED: 1, Hand.CLASPED: 1, Trunk.BACK: 0}),
    "sneaking": (1.0, _ARMS_SPOKEN_FOR),
    "zombie": (1.0, _ARMS_SPOKEN_FOR | {Legs.KNEES_CROSSED: 0, Legs.ANKLES_CROSSED: 0}),
}
QUIRK = 2.5  # the shape of the gamma distribution of a person's liking; less makes people differ more
UPPER_SECONDS, LEGS_SECONDS = (12.0, 16.0), (5.0, 10.0)  # for which people usually keep each
TEMPERATURE = 0.8  # narrower than the prior, since a posture is held for long
FROM_POSTURE_TO_POSTURE = Variation(scale=(0.5, 1.5), lower=0.45, upper=2.2)

Choice = TypeVar("Choice", Upper, Legs)


@dataclass(frozen=True, eq=False)
class Habits:
    likings: Mapping[Trait, float]
    leading: int  # a side
    theme: Floats  # the seconds that the upper body and the legs are kept, then the posture network's code

    def recurring(self, rng: np.random.Generator) -> Iterator[Floats]:
        """The theme as it recurs, once for each posture."""
        return repeats(self.theme, FROM_POSTURE_TO_POSTURE, rng)

    def ranked(self, usual: Mapping[Choice, float], rng: np.random.Generator) -> Sequence[Choice]:
        """In a random order, in which what is liked tends to come first, and without what is never done."""
        odds = {each: share * self._liking(each) for each, share in usual.items()}
        return sorted((each for each in odds if odds[each]), key=lambda each: rng.exponential() / odds[each])

    def _liking(self, choice: Upper | Legs) -> float:
        if isinstance(choice, Legs):
            return self.likings[choice]
        return self.likings[choice.leading or choice.other] * self.likings[choice.trunk]


def habits_of(body: Body, amount: float, rng: np.random.Generator) -> Habits:
    """A lower `amount` keeps postures longer, and favours the anchor's own."""
    patience, factors = STYLES.get(body.style, (1.0, {}))
    strength, traits = min(body.style_strength, 1), [*Hand, *Legs, *Trunk]
    likings = {trait: rng.gamma(QUIRK) / QUIRK * (1 + strength * (factors.get(trait, 1) - 1)) for trait in traits}
    likings[Legs.KNEES_CROSSED] *= 0.6 + body.femininity
    likings[Legs.APART] *= 1.3 - body.femininity
    for plain in (Hand.DOWN, Legs.AS_HELD, Trunk.AS_HELD):
        likings[plain] = 1 / min(amount, 1) ** 2
    seconds = np.array([rng.uniform(*UPPER_SECONDS), rng.uniform(*LEGS_SECONDS)]) * patience**strength / amount
    code = TEMPERATURE * rng.standard_normal(POSTURE_LATENT).clip(-2, 2)
    return Habits(likings, int(rng.uniform() < 0.75), np.concatenate([seconds, code]))
