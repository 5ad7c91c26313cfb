"""The built-in behaviours of things that are carried: a cup, a card, a phone, a hammer, or anything small."""

from dataclasses import replace

import numpy as np

from ....body.rotations import about
from ....cast.schema import Point
from ....core.errors import PopulateError
from ....core.numeric import UP, Floats
from .fixtures import DOWN
from .outline import Outline
from .rigid import point
from .types import CARRY, Behavior, Grip, Key

LARGEST = 0.7  # metres
WIDEST_WRAP = 0.095  # metres that fingers and thumb span
LOWEST_UPRIGHT = 0.06  # metres of height that a hand can take from the side
LOWEST_GRIP = 0.058  # metres from the table to the middle of a hand that comes from the side
TWO_HANDED = (0.25, 0.13)  # metres of a thing's middle side, or of its shortest, beyond which one hand will not do
LIPS = np.array([0, -0.034, -0.073])  # in the head's space
PHONE_SLANT = np.radians(32)
BELLY = 0.21  # metres from between the shoulders to a large thing that is carried
LEFTWARDS = (1.0, 0.0, 0.0)  # in the body's space, where ahead is -Y


def _taking(centre: Floats, along: Floats, palm: Floats | Point, grip: Grip, symmetry: int) -> Behavior:
    key = Key(1.3, point(centre), point(along), point(palm), grip, gaze=point(centre), event="take")
    stand = None if symmetry > 4 else point(centre - 0.5 * along)
    return Behavior("pick up", (key,), stand=stand, symmetry=symmetry, pivot=point(centre))


def _from_the_side(outline: Outline) -> Behavior:
    """Round the thing's own middle at that height, which a handle or a spout does not shift."""
    width, depth, height = outline.size
    rise = min(max(0.5 * height, LOWEST_GRIP), 0.85 * height, 0.15)
    base = outline.local[outline.local[:, 2] < outline.local[:, 2].min() + 0.1 * height]
    middle = np.append((base.min(0) + base.max(0))[:2] / 2 @ outline.axes[:2, :2], outline.at(up=0)[2] + rise)
    sides = np.ptp(base, axis=0)[:2]
    if sides.max() < 1.3 * sides.min():
        return _taking(middle, -outline.front, -outline.axes[0], "wrap", 24)
    outline = outline.turned(int(width > depth))
    return _taking(middle, -outline.front, -outline.axes[0], "wrap", 2)


def _lengthwise(outline: Outline) -> Outline:
    """With the long side to the user."""
    return outline.turned(int(outline.size[1] > outline.size[0]))


def _from_above(outline: Outline) -> Behavior:
    outline = _lengthwise(outline)
    width, depth, height = outline.size
    if depth > WIDEST_WRAP and height < LOWEST_UPRIGHT:
        return _taking(outline.at(), -outline.front, DOWN, "pinch", 4)
    return _taking(outline.at(), -outline.front, DOWN, "wrap", 2 if width > 1.3 * depth else 4)


def _held(name: str, *keys: Key, tip: Point | None = None, loop: tuple[float, float] | None = None) -> Behavior:
    return Behavior(name, keys, held=True, tip=tip, loop=loop)


def _basics(outline: Outline, taking: Behavior, carry: Key, *own: Behavior) -> tuple[Behavior, ...]:
    if outline.size.max() > LARGEST:
        raise PopulateError(
            f"It is {outline.size.max():.2f} m long, and people carry up to {LARGEST} m. "
            "Scale it down, or check the scene's units."
        )
    return basics(taking, carry, *own)


def basics(taking: Behavior, carry: Key, *own: Behavior) -> tuple[Behavior, ...]:
    """All that is done with any small thing, round what is done with this one."""
    down = Key(1.25, (0, 0, 0), space="surface", gaze=(0, 0, 0))
    offer = Key(1.2, (0, 0, -0.26), space="partner", gaze=(0, 0, -0.2))
    if taking.symmetry == 1:  # it has one end to be held by, which is offered upright
        offer = replace(offer, hand=(0, 0, -0.32), along=(0.2, -1, 0), palm=(1, 0.2, 0))
    return (
        taking,
        *own,
        _held("put down", down, replace(down, time=1.4, event="release")),
        _held(CARRY, carry),
        _held("hand over", offer, replace(offer, time=1.9, event="give")),
        Behavior("throw away", relation="active"),
    )


def _carry(along: Point | None = None, palm: Point | None = None, hand: Point = (-0.15, -0.33, -0.33)) -> Key:
    return Key(0.8, hand, along, palm, space="body")


def _large(outline: Outline) -> tuple[Behavior, ...]:
    """Between both palms, or by both edges if it is flat."""
    _, depth, height = (outline := _lengthwise(outline)).size
    ahead, left, middle = -outline.front, -outline.axes[0], outline.at()
    grip = outline.at(1, 0.5 + min(0.2, max(0.5 - 0.07 / depth, 0)), 0)
    if height < LOWEST_UPRIGHT:
        along, palm = (0.45, -0.89, 0.0), DOWN
        grip = grip + 0.045 * left + height / 2 * UP
    else:
        along, palm = (0.0, -1.0, 0.0), LEFTWARDS
        grip = grip + np.clip(height / 2, LOWEST_GRIP, 0.09) * UP
    grasp: Grip = "pinch" if height < LOWEST_UPRIGHT else "wrap"
    axes = np.array([left, -ahead, UP])
    key = Key(
        1.3, point(grip), point(along @ axes), point(palm @ axes), grasp, "both", gaze=point(middle), event="take"
    )
    taking = Behavior("pick up", (key,), stand=point(middle - 0.6 * ahead), symmetry=2, pivot=point(middle))
    aside, behind, _ = axes @ (grip - middle)
    carry = _carry(along, palm, (aside, behind - BELLY - depth / 2, -0.36))
    offers = {"hand over": point(outline.at(up=0))}
    return tuple(replace(each, tip=offers.get(each.name)) for each in _basics(outline, taking, carry))


def anything(outline: Outline) -> tuple[Behavior, ...]:
    width, depth, height = outline.size
    if (np.sort(outline.size)[1::-1] > TWO_HANDED).any():
        return _large(outline)
    if height >= LOWEST_UPRIGHT and (height > 0.8 * min(width, depth) or min(width, depth) > WIDEST_WRAP):
        return _basics(outline, _from_the_side(outline), _carry())
    taking = _from_above(outline)
    return _basics(outline, taking, _carry((0.3, -1, -0.15), (1, 0.3, 0.25)))


def cup(outline: Outline) -> tuple[Behavior, ...]:
    taking = _from_the_side(outline)
    (key,) = taking.keys
    # The lips meet the rim between the thumb and the fingertips.
    towards_lips = 0.92 * np.array(key.palm) - 0.39 * np.array(key.along)
    rim = np.append(taking.pivot[:2], outline.at(up=1)[2]) + outline.size[:2].min() / 2 * towards_lips

    def sip(time: float, tilt: float, gap: float = 0.0) -> Key:
        lips = np.array([0, np.cos(tilt), -np.sin(tilt)])
        side = np.array(LEFTWARDS)
        along, palm = point(0.92 * side - 0.39 * lips), point(0.39 * side + 0.92 * lips)
        return Key(time, point(LIPS - (0, gap, gap)), along, palm, space="head", gaze=(0, -2, tilt - 0.45))

    keys = sip(1.1, 0.25), sip(1.7, 0.8), sip(2.4, 0.9), sip(2.9, 0.3, 0.015)
    return _basics(outline, taking, _carry(), _held("drink", *keys, tip=point(rim), loop=(1.1, 2.9)))


def card(outline: Outline) -> tuple[Behavior, ...]:
    """Anything flat that is read: a postcard, a letter, a book."""
    outline = _lengthwise(outline).turned(1)
    taking = _taking(outline.at(), -outline.front, DOWN, "pinch", 4)

    def line(time: float, aside: float) -> Key:
        hand = (-0.03, -0.34, -0.17 + aside / 6)
        return Key(time, hand, (0.8, -0.45, 0.42), (0, 0.68, 0.73), space="body", gaze=(aside, -0.34, -0.17))

    read = _held("read", line(1.0, 0.04), line(2.2, -0.07), line(2.6, 0.04), tip=point(outline.at()), loop=(1.0, 2.6))
    post = Behavior("post", relation="active", tip=point(outline.at() - outline.size[1] / 2 * outline.front))
    return _basics(outline, taking, _carry((0.35, -1, -0.3), (1, 0.25, 0.3), (-0.16, -0.34, -0.38)), read, post)


def phone(outline: Outline) -> tuple[Behavior, ...]:
    """The face that it lies on goes to the ear. It lies aslant in the hand, with its top at the index finger."""
    outline = _lengthwise(outline).turned(1)
    top, middle = -outline.front, outline.at()
    taking = _taking(middle, about(UP, -PHONE_SLANT) @ top, DOWN, "wrap", 2)
    taking = replace(taking, stand=point(middle - 0.5 * top))
    before = (-0.04, -0.33, -0.16)
    look = Key(0.9, before, (0.58, -0.66, 0.48), (0, 0.58, 0.81), space="body", gaze=before)
    ear = Key(2.7, (-0.083, 0.035, -0.07), (-0.03, 0.14, 1), (1, 0.28, 0), space="head")
    calling = look, replace(look, time=1.7), ear, replace(ear, time=4.2, hand=(-0.083, 0.037, -0.067))
    use = _held("use phone", *calling, tip=point(outline.at(up=0)), loop=(2.7, 4.2))
    keys = tuple(replace(look, time=time, grip="type") for time in (1.0, 3.5))
    browse = _held("browse", *keys, tip=use.tip, loop=(1.0, 3.5))
    return _basics(outline, taking, _carry((0.45, -1, 0.0), (0.8, 0.3, 0.7)), use, browse)


def hammer(outline: Outline) -> tuple[Behavior, ...]:
    """It lies on its side, and the broader end is the head."""
    outline = _lengthwise(outline)
    along, across = outline.local[:, 0], outline.local[:, 1]
    ends = [np.ptp(across[np.abs(along - end) < 0.3 * outline.size[0]]) for end in (along.min(), along.max())]
    outline = outline.turned(2 * int(ends[1] > ends[0]))  # the head to the user's left, where the right thumb points
    local = outline.local
    handle = local[local[:, 0] > local[:, 0].max() - 0.3 * outline.size[0]]
    head = local[local[:, 0] < local[:, 0].min() + 0.3 * outline.size[0]]
    grip = (handle.min(0) + handle.max(0)) / 2
    grip[0] = local[:, 0].max() - 0.25 * outline.size[0]
    face = head[head[:, 1] < head[:, 1].min() + 0.002].mean(0)
    taking = _taking(grip @ outline.axes, -outline.front, DOWN, "wrap", 1)
    taking = replace(taking, stand=point(grip @ outline.axes + 0.4 * outline.front + 0.25 * outline.axes[0]))
    strike = Behavior("strike", relation="active", tip=point(face @ outline.axes))
    return _basics(outline, taking, _carry((0.1, -0.55, -0.85), LEFTWARDS, (-0.21, -0.26, -0.42)), strike)
