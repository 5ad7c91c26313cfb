"""The Export panel, and its entry in the File menu."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type, has-type"

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from ..buttons import Button
from ..sidebar import ClosedPanel

_FORMATS = (
    (".glb", "glTF", "Binary glTF, for the web, Godot and Unreal", 0),
    (".fbx", "FBX", "For Unity, Maya and 3ds Max", 1),
    (".usdc", "USD", "Binary USD, for Houdini and Omniverse", 2),
)


class MAMMOS_OT_export(Button, ExportHelper):
    """Save everybody, and everything that moves, as one animation over the scene's frame range"""

    bl_idname = "mammos.export"
    bl_label = "Export People"

    filter_glob: StringProperty(default=";".join(f"*{row[0]}" for row in _FORMATS), options={"HIDDEN"})
    format: EnumProperty(name="Format", description="For a name that has none of their endings", items=_FORMATS)

    @property
    def filename_ext(self) -> str:
        return self.format

    def check(self, _: bpy.types.Context) -> bool:
        """The file browser calls this after each change. A typed ending decides, unless Format was changed."""
        path, before = Path(self.filepath), (self.filepath, self.format)
        known = path.suffix.lower() in (row[0] for row in _FORMATS)
        if known and getattr(self, "_checked_format", self.format) == self.format:
            self.format = path.suffix.lower()
        elif path.name:
            self.filepath = self.filepath.removesuffix(path.suffix if known else "") + self.format
        self._checked_format = self.format
        return before != (self.filepath, self.format)

    def act(self, _: bpy.types.Context) -> None:
        from ...export.exporting import export  # it loads scipy

        export(path := Path(bpy.path.abspath(self.filepath)))
        self.report({"INFO"}, f"Wrote {path}")


class MAMMOS_PT_export(ClosedPanel):
    bl_label = "Export"
    bl_parent_id = "MAMMOS_PT_populate"

    def draw(self, _: bpy.types.Context) -> None:
        self.layout.operator("mammos.export", icon="EXPORT")


def _menu_entry(menu: bpy.types.Menu, _: bpy.types.Context) -> None:
    menu.layout.operator("mammos.export", text="MAMMOS People (.glb, .fbx, .usdc)")


def register() -> None:
    bpy.types.TOPBAR_MT_file_export.append(_menu_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_menu_entry)
