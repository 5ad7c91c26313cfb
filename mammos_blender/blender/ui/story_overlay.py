"""Draws the baked story over the viewport: each person's places and path, and who meets whom. The file is untouched."""

import colorsys
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ...core.numeric import UP, Floats, direction, length
from ...job.shot_constraints import PersonTrace, ShotConstraints
from ..data import stored_traces

LIFT = 0.02  # metres over the floor
RING = 0.25  # metres round a place
ARCH = 0.5  # metres that the line between two who meet rises
LABEL_HEIGHT = 0.2  # metres, which clears the name of an empty there
LINE_WIDTH = 2.5  # pixels
TEXT_SIZE = 12  # points
MOST_LABELS = 60
MEETING_COLOUR = (1.0, 1.0, 1.0, 0.9)

Colour = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Drawing:
    """In the world."""

    lines: list[tuple[Floats, Colour]]  # (N, 2, 3) segments
    labels: list[tuple[Floats, str, Colour]]


def colour_of(number: int) -> Colour:
    return (*colorsys.hsv_to_rgb((0.08 + 0.382 * number) % 1, 0.7, 1.0), 1.0)


def drawing_of(scene: bpy.types.Scene) -> Drawing:
    metres, lines, labels = scene.unit_settings.scale_length, [], []
    parties: dict[int, list[Floats]] = defaultdict(list)
    for number, baked in enumerate(stored_traces.recall(scene).values()):
        trace, colour = baked.trace(np.zeros(3)), colour_of(number)
        clock, shapes = ShotConstraints(baked.facts["start"], baked.facts["fps"]), [_path(trace)]
        for count, step in enumerate(baked.report.steps, 1):
            stay = trace.stay_at(clock.frame(step.start))
            place = np.array(stay.pin) + LIFT * UP
            shapes.append(_ring(place, stay.heading))
            labels.append(((place + LABEL_HEIGHT * UP) / metres, f"{count}. {step.action.capitalize()}", colour))
            if step.interaction:
                parties[step.interaction].append(place)
        lines.append((np.concatenate(shapes) / metres, colour))
    if arches := [_arch(*pair) for places in parties.values() for pair in combinations(places, 2)]:
        lines.append((np.concatenate(arches) / metres, MEETING_COLOUR))
    return Drawing(lines, labels if len(labels) <= MOST_LABELS else [])


def _segments(points: Floats) -> Floats:
    return np.stack([points[:-1], points[1:]], 1)


def _path(trace: PersonTrace) -> Floats:
    segments = _segments(trace.ground + LIFT * UP)
    return segments[length(segments[:, 1] - segments[:, 0]) > 1e-3]


def _ring(place: Floats, heading: float) -> Floats:
    """With a point on the side that is faced."""
    around = place + RING * direction(heading + np.linspace(0.5, 2 * np.pi - 0.5, 20))
    tip = place + 1.6 * RING * direction(heading)
    return _segments(np.vstack([tip, around, tip]))


def _arch(one: Floats, other: Floats) -> Floats:
    return _segments(np.linspace(one, other, 13) + np.outer(ARCH * np.sin(np.linspace(0, np.pi, 13)), UP))


class _Painter:
    """Keeps the drawing and its GPU batches for as long as the scene remembers the same people."""

    def __init__(self) -> None:
        self.handlers: list[Any] = []
        self._key: Any = None
        self._drawing, self._batches = Drawing([], []), list[Any]()

    def _is_wanted(self) -> bool:
        scene = bpy.context.scene
        idle = bpy.context.space_data.overlay.show_overlays and not bpy.context.screen.is_animation_playing
        if not (idle and (baked := stored_traces.recall(scene))):
            return False
        key = scene.unit_settings.scale_length, [each.entry["facts"] for each in baked.values()]
        if scene.mammos.show_story and key != self._key:
            self._key, self._drawing, self._batches = key, drawing_of(scene), []
        return scene.mammos.show_story

    def draw_lines(self) -> None:
        if not self._is_wanted():
            return
        import gpu
        from gpu_extras.batch import batch_for_shader

        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        self._batches = self._batches or [
            (batch_for_shader(shader, "LINES", {"pos": segments.reshape(-1, 3).astype(np.float32)}), colour)
            for segments, colour in self._drawing.lines
        ]
        gpu.state.blend_set("ALPHA")
        gpu.state.depth_test_set("LESS_EQUAL")
        shader.bind()
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", LINE_WIDTH)
        for batch, colour in self._batches:
            shader.uniform_float("color", colour)
            batch.draw(shader)
        gpu.state.depth_test_set("NONE")
        gpu.state.blend_set("NONE")

    def draw_labels(self) -> None:
        if not self._is_wanted():
            return
        import blf

        context = bpy.context
        blf.size(0, TEXT_SIZE * context.preferences.system.ui_scale)
        for place, text, colour in self._drawing.labels:
            if at := location_3d_to_region_2d(context.region, context.region_data, place):
                for shift, shade in ((1, (0, 0, 0, 1)), (0, colour)):  # a shadow first, for pale floors
                    blf.color(0, *shade)
                    blf.position(0, at.x + 8 + shift, at.y + 8 - shift, 0)
                    blf.draw(0, text)


_painter = _Painter()


def register() -> None:
    for draw, stage in ((_painter.draw_lines, "POST_VIEW"), (_painter.draw_labels, "POST_PIXEL")):
        _painter.handlers.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    while _painter.handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_painter.handlers.pop(), "WINDOW")
