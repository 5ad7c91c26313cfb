"""Setting up the shot and rendering it: for scripts, and as a button."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import bpy

from ...core.errors import PopulateError
from ..record import result
from ..ui.buttons import Button, needs
from ..ui.sidebar import Sidebar
from . import output
from .camera import add_camera
from .lighting import add_lights, is_lit
from .whereabouts import read_action


def set_up_shot(scene: bpy.types.Scene, new_camera: bool = False) -> list[str]:
    """Add what the scene lacks of a camera and light, and say what that was. The artist's own are never changed."""
    needs_camera, needs_light = new_camera or scene.camera is None, not is_lit(bpy.context.evaluated_depsgraph_get())
    if not (needs_camera or needs_light):
        return []
    action, added = read_action(scene), []
    if needs_camera:
        if any(marker.camera for marker in scene.timeline_markers):
            raise PopulateError("Timeline markers switch this scene's cameras. Unbind them, or keep those cameras.")
        added.append(f'the camera "{add_camera(scene, action).name}"')
    if needs_light:
        count = len(add_lights(scene, action))
        added.append("a lamp" if count == 1 else f"{count} lamps")
    return added


def render(
    path: Path, frames: Sequence[int] | None, engine: str | None, size: tuple[int, int] | None, new_camera: bool
) -> list[Path]:
    scene = bpy.context.scene
    output.check_render(path, engine, size)
    frames = output.check_frames(scene, path, frames)
    with output.rendering_with(scene, engine, size):
        set_up_shot(scene, new_camera)
        if path.suffix.lower() != output.FILM:
            return output.write_stills(scene, path, frames)
        output.write_film(scene, path, *frames)
    return [path]


class MAMMOS_OT_shot_set_up(Button):
    """Add a camera that follows the people and look through it, and add lamps if the scene has no light"""

    bl_idname = "mammos.shot_set_up"
    bl_label = "Add Camera and Light"
    bl_options: ClassVar = {"UNDO"}

    poll = needs("Populate the scene first", lambda context: result.exists(context.scene))

    def act(self, context: bpy.types.Context) -> None:
        added = set_up_shot(context.scene, new_camera=True)
        if context.area and context.area.type == "VIEW_3D":
            context.area.spaces.active.region_3d.view_perspective = "CAMERA"
        self.report({"INFO"}, f"Added {' and '.join(added)}")


class MAMMOS_PT_film(Sidebar):
    bl_label = "Film"
    bl_parent_id = "MAMMOS_PT_populate"
    bl_options: ClassVar = {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return result.exists(context.scene)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator("mammos.shot_set_up", icon="CAMERA_DATA")
