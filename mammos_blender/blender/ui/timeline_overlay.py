"""Draws the baked story in the timeline: a row for each person, and a bar for each hold. The file is untouched."""

from dataclasses import dataclass
from typing import Any

import bpy

from ...job.report import PersonReport
from ..data import stored_traces
from ..data.selection import character_of
from .story_overlay import Colour, colour_of

ROW, THINNEST = 18, 3  # pixels, at an interface scale of 1
OVER_MARKERS, OVER_SCROLLBAR, UNDER_RULER = 42, 11, 24
TEXT_SIZE = 10  # points
WALKING, HOLDING = 0.25, 0.8  # opacities


@dataclass(frozen=True)
class Bar:
    row: int
    start: int
    end: int
    text: str  # blank for a walk
    colour: Colour


def bars_of(people: list[PersonReport], rows: int, first: str | None) -> list[Bar]:
    """As many people as there are rows for, and `first` among them."""
    chosen = sorted(sorted(range(len(people)), key=lambda number: people[number].name != first)[:rows])
    bars = []
    for row, number in enumerate(chosen):
        person, colour = people[number], colour_of(number)[:3]
        bars.append(Bar(row, person.steps[0].start, person.steps[-1].end, "", (*colour, WALKING)))
        for step in person.steps:
            partners = (other for other in people if step.interaction and other is not person)
            met = [
                other.name for other in partners if any(each.interaction == step.interaction for each in other.steps)
            ]
            text = f"{person.name}: {step.action}" + f" with {', '.join(met)}" * bool(met)
            bars.append(Bar(row, step.start, step.end, text, (*colour, HOLDING)))
    return bars


def _draw() -> None:
    context = bpy.context
    if context.area.ui_type != "TIMELINE" or not context.scene.mammos.show_story:
        return
    if not (people := [each.report for each in stored_traces.recall(context.scene).values()]):
        return
    import blf
    import gpu
    from gpu_extras.batch import batch_for_shader

    scale, region, active = context.preferences.system.ui_scale, context.region, character_of(context)
    marked = context.scene.timeline_markers and region.height > (OVER_MARKERS + UNDER_RULER + ROW) * scale
    bottom = (OVER_MARKERS if marked else OVER_SCROLLBAR) * scale
    room = max(region.height - UNDER_RULER * scale - bottom, THINNEST * scale)
    rows = int(min(len(people), max(room // (THINNEST * scale), 1)))
    height, shader = min(ROW * scale, room / rows), gpu.shader.from_builtin("UNIFORM_COLOR")
    blf.size(0, TEXT_SIZE * scale)
    blf.color(0, 0, 0, 0, 1)
    for bar in bars_of(people, rows, active and active.name):
        left, right = (region.view2d.view_to_region(frame, 0, clip=False)[0] for frame in (bar.start, bar.end))
        low = bottom + (rows - 1 - bar.row) * height
        corners = [(x, y) for x in (left, max(right - 1, left + 1)) for y in (low, low + height - 1)]
        gpu.state.blend_set("ALPHA")
        shader.uniform_float("color", bar.colour)
        batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
        if height >= TEXT_SIZE * scale and blf.dimensions(0, bar.text)[0] < right - max(left, 0) - 4:
            blf.position(0, max(left, 0) + 3, low + (height - 0.8 * TEXT_SIZE * scale) / 2, 0)
            blf.draw(0, bar.text)
    gpu.state.blend_set("NONE")


_handlers: list[Any] = []


def register() -> None:
    _handlers.append(bpy.types.SpaceDopeSheetEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    while _handlers:
        bpy.types.SpaceDopeSheetEditor.draw_handler_remove(_handlers.pop(), "WINDOW")
