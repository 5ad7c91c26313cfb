"""The SMPL-X panel: the model file, and exporting and importing motion."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from pathlib import Path

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ....core.errors import PopulateError
from ...data.selection import armature_of
from ...populate import object_mode
from ..buttons import Button, Edit, needs
from ..sidebar import ClosedPanel


class MAMMOS_OT_amass_export(Button, ExportHelper):
    """Save what the selected person does over the scene's frame range as an AMASS-style SMPL-X motion"""

    bl_idname = "mammos.amass_export"
    bl_label = "Export Motion"
    filename_ext = ".npz"

    filter_glob: StringProperty(default="*.npz", options={"HIDDEN"})
    fps: IntProperty(
        name="Frame Rate",
        description="Of the file. The SMPL-X add-on for Blender wants 30, 60 or 120",
        default=30,
        min=1,
        max=240,
    )
    poll = needs("Select a baked person, or any humanoid armature", armature_of)

    def act(self, context: bpy.types.Context) -> None:
        from ...tools.amass_files import export_motion  # it loads scipy

        export_motion(armature_of(context), Path(bpy.path.abspath(self.filepath)), self.fps)


class MAMMOS_OT_amass_import(Edit, ImportHelper):
    """Play an AMASS-style SMPL-X, SMPL+H or SMPL motion from the scene's first frame"""

    bl_idname = "mammos.amass_import"
    bl_label = "Import Motion"

    filter_glob: StringProperty(default="*.npz", options={"HIDDEN"})
    onto_active: BoolProperty(
        name="On the Selected Armature",
        description="Give the selected armature a new action, instead of adding a person",
        options={"SKIP_SAVE"},
    )

    def act(self, context: bpy.types.Context) -> None:
        from ...tools.amass_files import import_action, import_person  # it loads scipy

        path, rig = Path(bpy.path.abspath(self.filepath)), armature_of(context)
        if not self.onto_active:
            with object_mode():
                import_person(path)
        elif rig and rig.is_editable:
            import_action(rig, path)
        else:
            raise PopulateError("No armature of this file is selected. Select one, or import a new person.")


class MAMMOS_PT_smplx(ClosedPanel):
    bl_label = "SMPL-X"
    bl_parent_id = "MAMMOS_PT_populate"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.mammos_bodies, "smplx_model")
        column = self.layout.column(align=True)
        column.operator("mammos.amass_import", icon="IMPORT")
        column.operator("mammos.amass_export", icon="EXPORT")
