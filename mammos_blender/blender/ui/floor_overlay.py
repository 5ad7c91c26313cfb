"""Shows the walkable floor, the seats and the beds in the viewport. Nothing is added to the file."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...core.errors import PopulateError
from ...core.numeric import Floats, length
from ...job.sketch import Sketch
from ...worker import jobs
from ..read.scene_geometry import read_geometry
from ..record import borrowed_keys, result
from ..space import Space
from .buttons import Button, needs
from .sidebar import Sidebar, paragraph

SKETCH = "review.sketch.sketch"
TICK = 0.1  # seconds between looks at the worker
LINE_WIDTH = 2.5  # pixels
NEAR_CURSOR = 0.6  # metres
COLOURS = {
    "floor": (0.1, 0.8, 0.35, 0.3),
    "seats": (1.0, 0.55, 0.05, 1.0),
    "refused": (0.55, 0.0, 0.1, 1.0),
    "beds": (0.2, 0.55, 1.0, 1.0),
}


@dataclass
class _Shown:
    scene: int  # its session_uid
    note: str = "Reading the room..."
    shapes: dict[str, Floats] = field(default_factory=dict)  # in the world
    sketch: Sketch | None = None
    space: Space | None = None
    batches: list[Any] = field(default_factory=list)  # made at the first drawing, when there is a GPU context


_shown: _Shown | None = None
_handler: Any = None


def shapes() -> dict[str, Floats]:
    """What is drawn over the current scene."""
    return _shown.shapes if _shown and _shown.scene == bpy.context.scene.session_uid else {}


def notes() -> list[str]:
    """How many seats can be sat on, and why not the one at the 3D cursor."""
    if not (_shown and _shown.sketch and _shown.space and shapes()):
        return [_shown.note] if _shown and _shown.note else []
    reasons, cursor = _shown.sketch.reasons, _shown.space.point(bpy.context.scene.cursor.location)
    count, away = f"{reasons.count('')} of {len(reasons)} seats can be sat on.", length(_shown.sketch.seats - cursor)
    if away.min(initial=np.inf) < NEAR_CURSOR:
        return [count, reasons[away.argmin()] or "The one at the 3D cursor can."]
    return [count, *["Put the 3D cursor on a red one to see why not."] * any(reasons)]


class MAMMOS_OT_overlay_show(Button):
    """Draw the walkable floor in green, usable seats in orange, others in red, and beds in blue"""

    bl_idname = "mammos.overlay_show"
    bl_label = "Show Floor and Seats"

    poll = needs(
        "Switch to Object Mode, and wait for the solver",
        lambda context: context.mode == "OBJECT" and not jobs.running(),
    )

    def act(self, context: bpy.types.Context) -> None:
        global _shown
        shown = _Shown(context.scene.session_uid)
        with borrowed_keys.at_rest(context.scene):
            geometry, space = read_geometry(context.evaluated_depsgraph_get(), result.objects(context.scene))
        if self.options.is_invoke:  # a click does not wait, and a script does
            bpy.app.timers.register(partial(_look, shown, space, jobs.Job(SKETCH, geometry)), persistent=True)
        else:
            _receive(shown, space, jobs.call(SKETCH, geometry))
        _shown = shown


class MAMMOS_OT_overlay_hide(Button):
    """Stop drawing the floor, the seats and the beds"""

    bl_idname = "mammos.overlay_hide"
    bl_label = "Hide"

    poll = needs("Show the floor and the seats first", lambda _: _shown)

    def act(self, context: bpy.types.Context) -> None:
        global _shown
        _shown = None
        _redraw()


class MAMMOS_PT_overlay(Sidebar):
    bl_label = "What Was Found"
    bl_parent_id = "MAMMOS_PT_scenery"
    bl_options = {"HIDE_HEADER"}  # noqa: RUF012

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.operator("mammos.overlay_show", icon="OVERLAY")
        row.operator("mammos.overlay_hide", text="", icon="X")
        for note in notes():
            paragraph(self.layout, context, note, "INFO")


def _look(shown: _Shown, space: Space, job: jobs.Job) -> float | None:
    if shown is not _shown:
        job.cancel()
        return None
    try:
        if (sketch := job.poll()) is None:
            return TICK
        _receive(shown, space, sketch)
    except PopulateError as error:
        shown.note = str(error)
        _redraw()
    return None


def _receive(shown: _Shown, space: Space, sketch: Sketch) -> None:
    shown.shapes = {name: (shape + space.origin) / space.metres for name, shape in sketch.shapes.items() if len(shape)}
    shown.sketch, shown.space, shown.note = sketch, space, ""
    _redraw()


def _redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()


def _draw() -> None:
    if not (_shown and shapes() and bpy.context.space_data.overlay.show_overlays):
        return
    import gpu
    from gpu_extras.batch import batch_for_shader

    flat, lines = (gpu.shader.from_builtin(name) for name in ("UNIFORM_COLOR", "POLYLINE_UNIFORM_COLOR"))
    if not _shown.batches:
        for name, shape in _shown.shapes.items():
            shader, kind = (flat, "TRIS") if shape.shape[1] == 3 else (lines, "LINES")
            batch = batch_for_shader(shader, kind, {"pos": shape.reshape(-1, 3).astype(np.float32)})
            _shown.batches.append((shader, batch, COLOURS[name]))
    gpu.state.blend_set("ALPHA")
    for shader, batch, colour in _shown.batches:
        gpu.state.depth_test_set("LESS_EQUAL" if shader is flat else "NONE")  # seats show through their tables
        shader.bind()
        shader.uniform_float("color", colour)
        if shader is lines:
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
            shader.uniform_float("lineWidth", LINE_WIDTH)
        batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def register() -> None:
    global _handler
    _handler = bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW")


def unregister() -> None:
    global _shown
    _shown = None
    bpy.types.SpaceView3D.draw_handler_remove(_handler, "WINDOW")
