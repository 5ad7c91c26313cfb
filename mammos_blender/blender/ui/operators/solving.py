"""Populate Scene as a modal operator: Blender stays usable while the worker solves, and Esc cancels."""

import time
from typing import Any, ClassVar

import bpy

from ....core.errors import PopulateError
from ....core.work import Work, finished
from ....job.report import Report
from ....worker import jobs
from ...populate import bake_scene, read_scene
from ...record import result

TICK = 0.03  # seconds between looks at the worker
STRETCH = 0.15  # seconds of baking, after which the window has a turn
BAKING, SOLVED = "Baking keys", 0.9  # and the share of the work that is done before
_UPSETS = ("undo_pre", "redo_pre", "save_pre")  # which another window can still set off during a bake

_status: tuple[str, float] | None = None  # what the bar shows; None unless a modal solve is under way
_cancelled = False


class Solving:
    """What every operator that solves and bakes shares. A click is modal; a script's call waits."""

    bl_options: ClassVar = {"UNDO"}

    def read(self, context: bpy.types.Context) -> Any:
        """Plain data, whose `problem` is the worker's job."""
        return read_scene()

    def bake(self, reading: Any, solved: Any) -> Work[Report]:
        """From what was read and what the worker gave."""
        return bake_scene(reading, solved)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("The scene is being populated. Wait, or press Esc")  # type: ignore[attr-defined]
        return _status is None

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            reading = self.read(context)
            return self._tell(finished(self.bake(reading, jobs.call(*reading.problem))))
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
        self._baking: Work[Report] | None = None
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
            if outcome & {"FINISHED", "CANCELLED"}:
                self.cancel(context)
        return outcome

    def cancel(self, context: bpy.types.Context) -> None:
        """Every ending passes through here. Blender calls it too, on opening another file and on quitting."""
        self._job.cancel()
        self._drop_bake()
        context.window_manager.event_timer_remove(self._timer)
        _show(context, None)

    def _advance(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if _cancelled or (event.type == "ESC" and event.value == "PRESS"):
            return self._give_up("INFO", "Cancelled. The scene is as it was")
        if self._baking:  # the scene is half made, so nothing else may happen to it
            return self._bake_on(context, self._baking) if event.type == "TIMER" else {"RUNNING_MODAL"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        self._solved = self._solved or self._job.poll()
        if self._solved is None:
            _show(context, self._job.progress)
        elif wish := _wait_for(context, self._scene_id):
            _show(context, (f"Ready: {wish}", SOLVED))
        else:
            self._baking = self.bake(self._reading, self._solved)
            for name in _UPSETS:
                getattr(bpy.app.handlers, name).append(self._drop_bake)
            _show(context, (BAKING, SOLVED))
        return {"PASS_THROUGH"}

    def _bake_on(self, context: bpy.types.Context, baking: Work[Report]) -> set[str]:
        until = time.monotonic() + STRETCH
        try:
            share = next(baking)
            while time.monotonic() < until:
                share = next(baking)
        except StopIteration as end:
            return self._tell(end.value)
        _show(context, (BAKING, SOLVED + share * (1 - SOLVED)))
        return {"RUNNING_MODAL"}

    def _drop_bake(self, *_: Any) -> None:
        """One that is under way takes back all that it has done."""
        global _cancelled
        if baking := self._baking:
            self._baking, _cancelled = None, True
            baking.close()
            for name in _UPSETS:
                getattr(bpy.app.handlers, name).remove(self._drop_bake)

    def _tell(self, baked: Report) -> set[str]:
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


class MAMMOS_OT_update(Solving, bpy.types.Operator):
    """Play again only the characters whose steps or settings have changed, and those whom they meet from there on"""

    bl_idname = "mammos.update"
    bl_label = "Update Changed"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Populate the scene first")
        return result.exists(context.scene)

    def read(self, context: bpy.types.Context) -> Any:
        return read_scene(only_changes=True)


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
