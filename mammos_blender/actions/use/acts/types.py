"""An act: one behaviour, fitted to one body in one place. Its frames count from its own beginning."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from ....body.ik import ARMS
from ....body.kinematics import forward
from ....body.skeleton import BODY_JOINTS, Body
from ....cast.action_table import Posture
from ....core.numeric import Floats, frames, length, unit
from ....plan.types import Anchor
from ....scene.types import Field
from ..behaviors.rigid import moved
from ..behaviors.types import Event, Key
from .grips import LEFT, RIGHT, pointing
from .holding import Hold
from .stooping import posture_for

MarkSpace = Literal["rest", "carry", "world", "thing", "body", "head"]

USUAL_ARM = 0.52  # metres; the body's space is scaled from an arm of this length
REACHING = frames(1.0)
RETURNING = frames(0.85)
CLOSING = frames(0.27)  # of the fingers


@dataclass(frozen=True, eq=False)
class Mark:
    """Where one hand is in one frame. At "rest" it does as it would without the act."""

    frame: int
    space: MarkSpace = "rest"
    wrist: Floats = field(default_factory=lambda: np.eye(4))  # (4, 4)
    fingers: Floats | None = None  # (15, 3, 3)
    point: Floats = field(default_factory=lambda: np.zeros(3))  # of the hand, which stays put as the wrist gives
    give: float = 0.0  # 1 turns the hand into line with the forearm, 0 keeps it as marked
    lead: Floats | None = None  # (3,) the way from which the hand comes in from afar, and leaves
    tapping: bool = False

    @property
    def firm(self) -> bool:
        """Whether the body has to bring the hand there."""
        return self.space in ("world", "thing")


@dataclass(frozen=True, eq=False)
class Look:
    frame: int
    space: MarkSpace
    point: Floats  # (3,)


@dataclass(frozen=True, eq=False)
class Happening:
    frame: int
    event: Event
    thing: str
    rest: Floats | None = None  # (3,) where a dropped thing ends


@dataclass(frozen=True, eq=False)
class Act:
    length: int
    hands: tuple[list[Mark], list[Mark]]
    postures: dict[int, Floats] = field(default_factory=dict)  # by frame; upright at both ends
    looks: list[Look] = field(default_factory=list)
    happenings: list[Happening] = field(default_factory=list)
    thing: str = ""  # what `motion` moves
    motion: Floats | None = None  # (N, 4, 4) its offsets
    effort: float = 0.0
    hold: Hold | None = None  # afterwards
    left_at: Floats | None = None  # (4, 4) the offset at which a held thing is let go
    followed: Floats | None = None  # (N, 4, 4) the space "thing", where the hand lets the thing run on
    guarded: bool = False  # what is carried is kept close meanwhile
    contents: tuple[str, ...] = ()  # things that `motion` moves too


@dataclass(frozen=True, eq=False)
class Doer:
    """Somebody about to act."""

    body: Body
    anchor: Anchor
    hold: Hold | None
    field: Field

    @property
    def free_side(self) -> int:
        return LEFT if self.hold else RIGHT

    @cached_property
    def _joints(self) -> Floats:
        return forward(self.body.rest[:BODY_JOINTS], self.anchor.pose).positions

    def shoulder(self, side: int) -> Floats:
        return self._joints[ARMS[side].root]

    def posture(self, side: int, mark: Mark, offset: Floats, lean: float = 0.0) -> tuple[Floats, float] | None:
        """For a firm mark, whose space has that offset."""
        wrist = offset @ mark.wrist
        touch = moved(wrist, mark.point)
        eased = unit(pointing(side, wrist) + 2.5 * unit(touch - self.shoulder(side)))
        goal = wrist[:3, 3] + mark.give * (touch - length(mark.point) * eased - wrist[:3, 3])
        seated = self.anchor.posture is not Posture.STANDING
        return posture_for(self.field, self.body, self.anchor.pose, seated, side, goal, lean)


def in_body(body: Body, key: Key) -> Floats:
    return np.array(key.hand) * (ARMS[0].length(body.rest) / USUAL_ARM if key.space == "body" else 1)


def idle_mark(body: Body, hold: Hold | None, side: int, frame: int) -> Mark:
    """A hand with nothing to do but carry what it has."""
    if hold is None or side != RIGHT:
        return Mark(frame)
    key = hold.carry_key
    offset = hold.placed(key, hold.tip(None), np.eye(3))
    offset[:3, 3] += in_body(body, key) - np.array(key.hand)
    return Mark(frame, "carry", offset @ hold.wrist, hold.shape.fingers)
