"""Populate Scene as a modal operator: Blender stays usable while the worker solves, and Esc cancels."""

from typing import Any, ClassVar

import bpy

from ....core.errors import PopulateError
from ....job.report import Report
from ....worker import jobs
from ...populate import bake_scene, read_scene

TICK = 0.1  # seconds between looks at the worker
BAKING = ("Baking keys", 0.95)

_status: tuple[str, float] | None = None  # what the bar shows; None unless a modal solve is under way
_cancelled = False


class Solving:
    """What every operator that solves and bakes shares. A click is modal; a script's call waits."""

    bl_options: ClassVar = {"UNDO"}

    def read(self, context: bpy.types.Context) -> Any:
        """Plain data, whose `problem` is the worker's job."""
        return read_scene()

    def bake(self, reading: Any, solved: Any) -> Report:
        """From what was read and what the worker gave."""
        return bake_scene(reading, solved)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("The scene is being populated. Wait, or press Esc")  # type: ignore[attr-defined]
        return _status is None

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            reading = self.read(context)
            return self._bake(reading, jobs.call(*reading.problem))
        except PopulateError as error:
            return self._give_up("ERROR", str(error))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        global _cancelled
        try:
            self._reading = self.read(context)
            self._job = jobs.Job(*self._reading.problem)
        except PopulateError as error:
            return self._give_up("ERROR", str(error))
        self._solved: Any = None
        self._scene_id, _cancelled = context.scene.session_uid, False
        self._timer = context.window_manager.event_timer_add(TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        _show(context, self._job.progress)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        outcome = {"CANCELLED"}
        try:
            outcome = self._advance(context, event)
        except PopulateError as error:
            self._give_up("ERROR", str(error))
        finally:
            if "PASS_THROUGH" not in outcome:
                self.cancel(context)
        return outcome

    def cancel(self, context: bpy.types.Context) -> None:
        """Every ending passes through here. Blender calls it too, on opening another file and on quitting."""
        self._job.cancel()
        context.window_manager.event_timer_remove(self._timer)
        _show(context, None)

    def _advance(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if _cancelled or (event.type == "ESC" and event.value == "PRESS"):
            return self._give_up("INFO", "Cancelled. The scene is as it was")
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        self._solved = self._solved or self._job.poll()
        if self._solved is None:
            _show(context, self._job.progress)
        elif wish := _wait_for(context, self._scene_id):
            _show(context, (f"Ready: {wish}", BAKING[1]))
        elif _status != BAKING:  # shown first, since the window stands still for the bake
            _show(context, BAKING)
        else:
            return self._bake(self._reading, self._solved)
        return {"PASS_THROUGH"}

    def _bake(self, reading: Any, solved: Any) -> set[str]:
        baked = self.bake(reading, solved)
        self._say("INFO", f"Baked a cast of {len(baked.people)}, frames {baked.frame_start} to {baked.frame_end}")
        for warning in baked.warnings:
            self._say("WARNING", warning)
        return {"FINISHED"}

    def _give_up(self, level: str, message: str) -> set[str]:
        self._say(level, message)
        return {"CANCELLED"}

    def _say(self, level: str, message: str) -> None:
        self.report({level}, message)  # type: ignore[attr-defined]


class MAMMOS_OT_populate(Solving, bpy.types.Operator):
    """Play the characters' steps in this scene and bake them to keyframes, replacing the earlier result"""

    bl_idname = "mammos.populate"
    bl_label = "Populate Scene"


class MAMMOS_OT_cancel(bpy.types.Operator):
    """Stop populating, and leave the scene as it was (Esc)"""

    bl_idname = "mammos.cancel"
    bl_label = "Cancel"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Nothing is being populated")
        return _status is not None

    def execute(self, context: bpy.types.Context) -> set[str]:
        global _cancelled
        _cancelled = True
        return {"FINISHED"}


def draw_progress(layout: bpy.types.UILayout) -> bool:
    """The bar and its Cancel button, if a solve is under way. Says whether it drew them."""
    if _status is None:
        return False
    row = layout.row(align=True)
    row.progress(text=_status[0], factor=_status[1])
    row.operator("mammos.cancel", text="", icon="X")
    return True


def _wait_for(context: bpy.types.Context, scene_id: int) -> str | None:
    """What the artist must do first, when baking now would pull something from under their hands."""
    if context.scene.session_uid != scene_id:
        return "switch back to the scene"
    if context.mode != "OBJECT":
        return "switch to Object Mode"
    if bpy.app.is_job_running("RENDER"):
        return "waiting for the render"
    windows = context.window_manager.windows
    if any(op.bl_idname.startswith("TRANSFORM_OT") for window in windows for op in window.modal_operators):
        return "finish moving"
    return None


def _show(context: bpy.types.Context, status: tuple[str, float] | None) -> None:
    global _status
    if status == _status:
        return
    _status = status
    if context.workspace:
        context.workspace.status_text_set(status and f"MAMMOS: {status[0]}. Esc cancels.")
    for area in (area for window in context.window_manager.windows for area in window.screen.areas):
        for region in area.regions:
            if (area.type, region.type) == ("VIEW_3D", "UI"):
                region.tag_redraw()


def unregister() -> None:
    """Blender drops a running modal operator without a word when its class goes."""
    global _status
    _status = None
    if job := jobs.running():
        job.cancel()
