"""The built-in behaviours of things that stay where they are."""

from dataclasses import replace

import numpy as np

from ....core.numeric import UP, Floats
from .outline import Outline
from .rigid import point
from .types import SHUT, Behavior, Key

SMALL = 0.25  # metres; anything less is all button
DRAWN_OUT = 0.65  # of a drawer's depth
MOST_DRAWN = 0.27  # metres
DOWN = (0.0, 0.0, -1.0)


def _before(outline: Outline, target: Floats) -> tuple[float, float, float]:
    return point(target + 0.55 * outline.front)


def switch(outline: Outline) -> tuple[Behavior, ...]:
    """A small thing is pressed in its middle, a screen at its lower corner, and a tall one half way up."""
    width, depth, height = outline.size
    inwards, palm = -outline.front, -UP
    if height < 0.6 * min(width, depth):
        button, inwards, palm = outline.on_mesh(0.5, 0.6, 1.2), -UP - 0.5 * outline.front, outline.front - 0.5 * UP
    elif max(width, height) < SMALL:
        button = outline.on_mesh(front=1)
    elif width > height:
        button = outline.on_mesh(0.92, 1, 0.2)
    else:
        button = outline.on_mesh(0.5, 1, 0.55 if height > 0.9 else 0.08)
    near = Key(0.95, point(button - 0.012 * inwards), point(inwards), point(palm), "point", gaze=point(button))
    pressed = replace(near, time=1.12, hand=point(button), event="switch")
    keys = near, pressed, replace(pressed, time=1.28, event=None)
    return (Behavior("press", keys, stand=_before(outline, button), effect="light"),)


def fan(outline: Outline) -> tuple[Behavior, ...]:
    return (replace(switch(outline)[0], effect="spin"),)


def drawer(outline: Outline) -> tuple[Behavior, ...]:
    """The handle is what sticks out furthest."""
    local = outline.local
    knob = local[local[:, 1] > local[:, 1].max() - 0.004]
    handle = (knob.min(0) + knob.max(0)) / 2 @ outline.axes - 0.005 * outline.front
    travel = min(DRAWN_OUT * outline.size[1], MOST_DRAWN) if outline.size[1] > 0.12 else MOST_DRAWN
    out, front = point(travel * outline.front), outline.front
    grip = Key(1.2, point(handle), point(-front - 0.5 * UP), point(0.5 * front - UP), "wrap", gaze=point(handle))
    area = tuple(point(outline.at(right, 1, 0) + share * np.array(out)) for right in (0, 1) for share in (0, 1))
    keys = replace(grip, shift=(0, 0, 0)), replace(grip, time=2.2, shift=out)
    opening = Behavior("open", keys, stand=_before(outline, handle + out), area=area, needs=SHUT, leaves="open")
    keys = replace(grip, shift=out), replace(grip, time=2.1, shift=(0, 0, 0))
    return opening, replace(opening, name="close", keys=keys, needs="open", leaves=SHUT)


def mailbox(outline: Outline) -> tuple[Behavior, ...]:
    slot, notice = outline.on_mesh(0.5, 1, 0.85), outline.on_mesh(0.5, 1, 0.7)
    inwards, stand = -outline.front, _before(outline, slot)
    lined_up = Key(1.1, point(slot - 0.04 * inwards), point(inwards), DOWN, gaze=point(slot))
    keys = lined_up, replace(lined_up, time=1.6, hand=point(slot + 0.03 * inwards), event="drop")
    inside = slot + min(outline.size[1] / 2, 0.2) * inwards - min(0.25 * outline.size[2], 0.3) * UP
    glance = Key(1.1, gaze=point(notice), lean=0.4)
    reading = glance, replace(glance, time=2.8, gaze=point(notice - 0.05 * UP))
    return (
        Behavior("post", keys, "passive", stand=stand, rest=point(inside)),
        Behavior("check the collection time", reading, stand=stand),
    )


def bin_(outline: Outline) -> tuple[Behavior, ...]:
    top, bottom = outline.at(up=1), outline.at(up=0)
    over = np.append(top[:2], max(top[2] + 0.16, bottom[2] + 0.85))
    keys = Key(1.1, point(over), gaze=point(top)), Key(1.25, point(over), gaze=point(top), event="drop")
    peer = Key(1.1, gaze=point(top), lean=0.55)
    rest = point(outline.at(up=0) + min(0.1, outline.size[2] / 2) * UP)
    peering = peer, replace(peer, time=2.6, gaze=point(outline.at()))
    return Behavior("throw away", keys, "passive", rest=rest), Behavior("look in", peering)


def workpiece(outline: Outline) -> tuple[Behavior, ...]:
    spot, inwards, left = outline.on_mesh(up=1.5), -outline.front, -outline.axes[0]
    hit = Key(1.1, point(spot), point(0.25 * inwards - UP), point(left), gaze=point(spot))
    raised = replace(hit, hand=point(spot + 0.3 * UP - 0.12 * inwards), along=point(inwards - 0.45 * UP))
    keys = [hit]
    for blow in 1.1 + 0.8 * np.arange(3):
        keys += [replace(raised, time=round(blow + 0.5, 2)), replace(hit, time=round(blow + 0.8, 2))]
    return (Behavior("strike", tuple(keys), "passive", stand=_before(outline, spot), loop=(2.7, 3.5)),)


def keyboard(outline: Outline) -> tuple[Behavior, ...]:
    """A laptop's keys are found under its open lid, as the surface nearest to a point low in front."""
    right, inwards = outline.axes[0], -outline.front
    home = outline.on_mesh(0.5, 0.55, min(1, 0.04 / max(outline.size[2], 1e-6)))
    keys = []
    for beat, time in enumerate((1.0, 1.5, 2.0, 2.5, 3.0)):
        for side, sign in (("left", -1), ("right", 1)):
            stray = (0, 0.014, -0.008, 0.006)[(beat + sign) % 4]
            hand = home + (0.05 * sign + stray / 2) * right + stray * inwards + 0.004 * UP
            along = inwards - 0.22 * sign * right + 0.05 * UP
            gaze = point(home + 0.4 * inwards + 0.2 * UP)
            keys.append(Key(time, point(hand), point(along), DOWN, "type", side, gaze=gaze))  # type: ignore[arg-type]
    return (Behavior("type", tuple(keys), stand=_before(outline, home), seated=True, loop=(1.0, 3.0)),)
