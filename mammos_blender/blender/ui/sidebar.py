"""What the sidebar's panels share."""

import textwrap
from typing import ClassVar

import bpy

LETTER = 6.6  # pixels across, on average, at an interface scale of 1
MARGINS = 70  # pixels of a region's width that go to the tabs, a box and an icon


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "MAMMOS"
    bl_order = 4


class ClosedPanel(Sidebar):
    bl_options: ClassVar = {"DEFAULT_CLOSED"}


def paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: str) -> None:
    """Blender's labels do not wrap."""
    pixels = (context.region.width if context.region else 0) / (context.preferences.system.ui_scale or 1)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(int((pixels - MARGINS) / LETTER), 16))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)
