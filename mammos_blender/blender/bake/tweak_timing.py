"""Tweaks follow their step when it moves in time."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import bpy
import numpy as np

from ...core.numeric import Floats
from ...job.report import StepReport
from ..record.journal import Journal
from .keyframes import curves_of
from .tweak_layer import tweaks_of

_POINTS = ("co", "handle_left", "handle_right")


def retime_tweaks(
    journal: Journal, rig: bpy.types.Object, old: Sequence[StepReport], new: Sequence[StepReport]
) -> None:
    action, knots = tweaks_of(rig), _knots(old, new)
    if not (action and action.is_editable and len(knots)) or (knots[:, 0] == knots[:, 1]).all():
        return
    for curve in curves_of(action):
        points = np.empty((len(_POINTS), 2 * len(curve.keyframe_points)), np.float32)
        for name, row in zip(_POINTS, points, strict=True):
            curve.keyframe_points.foreach_get(name, row)
        journal.on_failure(_put, curve, points.copy())
        points[:, ::2] += np.interp(points[0, ::2], knots[:, 0], knots[:, 1] - knots[:, 0])
        _put(curve, points)


def _knots(old: Sequence[StepReport], new: Sequence[StepReport]) -> Floats:
    """(N, 2) an old frame and its new one. A hold that grows keeps its keys where they were in it."""
    before, after = ([(step.action, step.interaction) for step in steps] for steps in (old, new))
    knots: dict[int, int] = {}
    for first, second, count in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks():
        for was, now in zip(old[first : first + count], new[second : second + count], strict=True):
            kept = min(now.start + was.end - was.start, now.end)
            knots |= {was.start: now.start, max(was.end - 1, was.start): max(kept - 1, now.start), was.end: now.end}
    return np.reshape(sorted(knots.items()), (-1, 2))


def _put(curve: bpy.types.FCurve, points: Floats) -> None:
    for name, row in zip(_POINTS, points, strict=True):
        curve.keyframe_points.foreach_set(name, row)
    curve.update()
