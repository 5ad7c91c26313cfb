"""An act: one behaviour, fitted to one body in one place. Its frames count from its own beginning."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from ....body.ik import ARMS
from ....body.kinematics import forward
from ....body.rotations import heading_of
from ....body.skeleton import BODY_JOINTS, Body
from ....cast.action_table import Posture
from ....core.numeric import Floats, frames, length, unit
from ....plan.types import Anchor
from ....scene.types import Field
from ..behaviors.rigid import moved
from ..behaviors.types import Event, Key
from .grips import RIGHT, other_fingers, pointing
from .holding import Hold
from .stooping import posture_for

# "hand" is the other hand's space, and "thigh" that of the leg on the same side.
MarkSpace = Literal["rest", "carry", "world", "thing", "body", "head", "hand", "thigh"]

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
    stir: Callable[[Floats, int, int], Floats] | None = None  # of the fingers, between two marks that have it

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
    hold: Hold | None = None  # by which it is taken
    offset: Floats | None = None  # (4, 4) at which it is put down
    pocket: bool = False  # it comes out of one, or goes into one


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
    jaw: Floats | None = None  # (N,) radians by which the mouth opens
    formal: bool = False  # the other hand keeps still meanwhile

    @property
    def busy_frames(self) -> list[int]:
        """Those of the marks between setting out and coming back, in order."""
        return sorted(mark.frame for marks in self.hands for mark in marks[1:-1])

    @property
    def done(self) -> int:
        """The frame from which the hands could go straight on to another act."""
        return self.busy_frames[-1]


@dataclass(frozen=True, eq=False)
class Doer:
    """Somebody about to act."""

    body: Body
    anchor: Anchor
    hold: Hold | None
    field: Field
    side: int = RIGHT  # the hand that takes things

    @property
    def free_side(self) -> int:
        return 1 - self.hold.side if self.hold else self.side

    @property
    def heading(self) -> float:
        """Of the pose. The anchor's is of standing on its spot, which may be behind the chair."""
        return float(heading_of(self.anchor.pose.rotations[0]))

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
    if hold is None or (side != hold.side and hold.second is None):
        return Mark(frame)
    if hold.second is not None and side != hold.side:
        return Mark(frame, "hand", np.linalg.inv(hold.wrist) @ hold.second, other_fingers(hold.shape.fingers))
    key = hold.carry_key
    offset = hold.placed(key, hold.tip(None), np.eye(3))
    offset[:3, 3] += in_body(body, key) - np.array(key.hand)
    return Mark(frame, "carry", offset @ hold.wrist, hold.shape.fingers)
