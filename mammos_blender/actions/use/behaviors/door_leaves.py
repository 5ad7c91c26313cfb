"""The built-in behaviours of doors: which edge has the hinge, which way there is room to swing, and how far."""

from dataclasses import replace

import numpy as np

from ....core.errors import PopulateError
from ....core.numeric import UP, Floats, length
from ....scene.field.box_tree import BoxTree
from .kinds import Fitting
from .outline import Outline
from .rigid import moved, point, turning
from .types import SHUT, Behavior, Key

HANDLE_HEIGHT = 1.0  # metres
HANDLE_IN, HANDLE_OUT = 0.08, 0.04  # metres from the edge and from the face, where the mesh has no handle
PROUD = 0.015  # metres by which a handle stands off the leaf, at least
WIDEST_SWING = np.radians(92)
LOWEST_PASSAGE = 1.5  # metres; a lower door is a cupboard's
ON_EDGE = 0.12  # of the width, within which an origin marks the hinge


def _leaf(outline: Outline) -> tuple[Floats, Floats | None]:
    """The depths of the leaf's two faces, and where its handle is, both in the outline's axes."""
    width, depth, height = outline.size
    if depth > 0.6 * width or height < 0.2:
        raise PopulateError(
            f"It measures {width:.2f} by {depth:.2f} by {height:.2f} m, which is no upright leaf. "
            "Make the leaf an object of its own."
        )
    local = outline.local
    rim = local[np.abs(local[:, 2] - outline.at()[2]) > 0.42 * height, 1]
    proud = local[(local[:, 1] > rim.max() + PROUD) | (local[:, 1] < rim.min() - PROUD)]
    if not len(proud) or np.ptp(proud[:, 0]) > 0.5 * width:
        return np.array([rim.min(), rim.max()]), None
    handle = (proud.min(0) + proud.max(0)) / 2
    handle[1] = rim.max() + max(proud[:, 1].max() - rim.max(), rim.min() - proud[:, 1].min()) - 0.01
    return np.array([rim.min(), rim.max()]), handle


def _handle(outline: Outline, latch: int) -> Floats:
    """`latch` is 1 for the edge at the user's right, and -1 for the other."""
    faces, handle = _leaf(outline)
    middle = outline.at() @ outline.axes.T
    if handle is None or (handle[0] - middle[0]) * latch < 0:
        rise = HANDLE_HEIGHT if outline.size[2] > LOWEST_PASSAGE else outline.size[2] / 2
        aside = middle[0] + latch * (outline.size[0] / 2 - HANDLE_IN)
        handle = np.array([aside, faces[1] + HANDLE_OUT, outline.at(up=0)[2] + rise])
    return handle @ outline.axes


def _latch(outline: Outline, origin: Floats, around: BoxTree) -> int:
    """By the handle; or else opposite the object's origin, or the nearer corner of the room."""
    handle, right = _leaf(outline)[1], outline.axes[0]
    if handle is not None and abs(aside := handle[0] - outline.at() @ right) > 0.1 * outline.size[0]:
        return int(np.sign(aside))
    if abs(abs(aside := (origin - outline.at()) @ right) / outline.size[0] - 0.5) < ON_EDGE:
        return -int(np.sign(aside))
    starts = outline.at() + np.outer([0.45, -0.45], outline.front)
    left_room, right_room = (np.minimum(around.cast(starts, starts + 2 * way), 2).min() for way in (-right, right))
    return 1 if right_room >= left_room else -1


def _swing(outline: Outline, latch: int, way: int, around: BoxTree) -> tuple[Floats, Floats]:
    """The hinge and the widest free turn, towards the front if `way` is 1."""
    hinge = outline.at(right=(1 - latch) / 2, up=0) @ outline.axes.T
    hinge[1] = _leaf(outline)[0][(way + 1) // 2]
    hinge = hinge @ outline.axes
    angles = np.linspace(0.35, WIDEST_SWING, 28)
    axis = way * np.cross(latch * outline.axes[0], outline.front)
    edge = hinge + np.outer([0.3, 1.0], latch * outline.size[0] * outline.axes[0]) + 0.03 * way * outline.front
    levels = np.array([0.15, 0.35, 0.8])[:, None, None] * outline.size[2] * UP
    starts, ends = (moved(turning(hinge, np.outer(angles, axis)), end) + levels for end in edge)
    blocked = np.isfinite(around.cast(starts.reshape(-1, 3), ends.reshape(-1, 3))).reshape(3, -1).any(0)
    return hinge, axis * angles[max(blocked.argmax() - 1, 0) if blocked.any() else -1]


def _behaviors(outline: Outline, handle: Floats, opened: Key, pivot: Floats, closes: bool) -> tuple[Behavior, ...]:
    inwards = -outline.front
    grip = Key(1.1, point(handle), point(inwards - 0.5 * UP), point(-0.5 * inwards - UP), "wrap", gaze=point(handle))
    shut, open_ = replace(grip, shift=(0, 0, 0)), replace(grip, shift=opened.shift, turn=opened.turn)
    passage = bool(outline.size[2] > LOWEST_PASSAGE)
    edge = outline.at(up=0) + np.outer([-0.5, 0.5], outline.size[0] * outline.axes[0])
    offsets = turning(pivot, np.outer([0, 0.5, 1], opened.turn or (0, 0, 0)), np.outer([0, 0.5, 1], opened.shift or 0))
    opening = Behavior(
        "open",
        (shut, replace(open_, time=2.5)),
        stand=point(handle + 0.6 * outline.front),
        area=tuple(point(corner) for corner in moved(offsets[:, None], edge).reshape(-1, 3)),
        pivot=point(pivot),
        needs=SHUT,
        leaves="open",
        passage=passage,
        closes=closes and passage,
    )
    closing = replace(opening, name="close", keys=(open_, replace(shut, time=2.5)), needs="open", leaves=SHUT)
    passing = replace(opening, name="pass through", needs=None, leaves=None)
    return (passing, opening, closing) if passage else (opening, closing)


def hinged(outline: Outline, origin: Floats, around: BoxTree, fitting: Fitting) -> tuple[Behavior, ...]:
    """It swings to the side with more room. Given the same, it swings to the side that its leaf is flush with."""
    latch = _latch(outline, origin, around) * (-1 if fitting.other_edge else 1)
    swings = {way: _swing(outline, latch, way, around) for way in (1, -1)}
    way = max(swings, key=lambda way: round(float(length(swings[way][1])), 1) + 0.01 * _flush(outline, way, around))
    hinge, turn = swings[-way if fitting.other_way else way]
    return _behaviors(outline, _handle(outline, latch), Key(0, turn=point(turn)), hinge, fitting.closes)


def _flush(outline: Outline, way: int, around: BoxTree) -> float:
    """How much of the space just off one face has no jamb beside it, from 0 to 1."""
    starts = outline.at() + np.outer(np.linspace(0.03, 0.3, 10), way * outline.front)
    return float(np.isinf(around.cast(starts, starts + (outline.size[0] / 2 + 0.06) * outline.axes[0])).mean())


def sliding(outline: Outline, origin: Floats, around: BoxTree, fitting: Fitting) -> tuple[Behavior, ...]:
    """It slides away from its handle, which stays in the doorway."""
    latch = _latch(outline, origin, around) * (-1 if fitting.other_edge else 1)
    shift = -latch * (outline.size[0] - 1.6 * HANDLE_IN) * outline.axes[0]
    return _behaviors(outline, _handle(outline, latch), Key(0, shift=point(shift)), outline.at(up=0), fitting.closes)
