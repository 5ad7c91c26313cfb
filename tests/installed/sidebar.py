"""The sidebar in a real window of 1080 lines: it follows the mouse, and every panel draws. It leaves screenshots."""

import shutil
import sys
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler

sys.path.append(str(Path(__file__).parent))
from driving import click, play, sidebar, solving, until, viewport, window

PANELS = [getattr(bpy.types, name) for name in dir(bpy.types) if name.startswith("MAMMOS_PT_")]
drawn = set()


def noting(draw):
    def noted(panel, context):
        draw(panel, context)
        drawn.add(type(panel))

    return noted


def redrawn():
    for _ in range(3):
        for area in window().screen.areas:
            area.tag_redraw()
        yield


def photograph(name):
    yield from redrawn()
    shutil.copy("Xvfb_screen0", f"{name}.xwd")  # Blender's own screenshots are black without a compositor


def mouse(x, y):
    window().event_simulate("MOUSEMOVE", "NOTHING", x=int(x), y=int(y))
    yield
    for value in ("PRESS", "RELEASE"):
        window().event_simulate("LEFTMOUSE", value, x=int(x), y=int(y))
    yield from redrawn()


def activate(name):
    window().view_layer.objects.active = bpy.data.objects[name]
    yield from redrawn()


def open_every_panel():
    """Blender remembers a panel's state by its name, so each comes back under another."""
    ordered = sorted(PANELS, key=lambda panel: hasattr(panel, "bl_parent_id"))
    for panel in reversed(ordered):
        bpy.utils.unregister_class(panel)
    for panel in ordered:
        panel.bl_options, panel.bl_idname = set(), f"{panel.__name__}_open"
        if hasattr(panel, "bl_parent_id"):
            panel.bl_parent_id += "_open"
        bpy.utils.register_class(panel)


def story():
    scene, space = bpy.context.scene, viewport().spaces.active
    space.show_region_ui, view = True, space.region_3d
    view.view_rotation, view.view_location, view.view_distance = Euler((0.45, 0, 0)).to_quaternion(), (0, 0, 0.6), 14
    for panel in PANELS:
        panel.draw = noting(panel.draw)
    yield
    sidebar().active_panel_category = "MAMMOS"
    click(bpy.ops.mammos.cast_import, "EXEC_DEFAULT", filepath="cast.json")
    click(bpy.ops.mammos.character_select, "EXEC_DEFAULT", name="Bo")
    bpy.data.objects["Ada"].mammos.steps[1].arrive_by = 2  # which cannot be met, and so gives a warning
    yield from photograph("cast")
    click(bpy.ops.mammos.populate)
    yield from photograph("progress")
    yield from until(lambda: not solving())

    rig, region = bpy.data.objects["Ada.rig"], viewport().regions[-1]
    at = location_3d_to_region_2d(region, view, rig.matrix_world @ rig.pose.bones["head"].head)
    yield from mouse(region.x + at.x, region.y + at.y)
    assert window().view_layer.objects.active.name in ("Ada.rig", "Ada.body")
    assert bpy.ops.mammos.transfer_style.poll() and not bpy.ops.mammos.event_role.poll()
    click(bpy.ops.mammos.step_jump, index=1)
    assert scene.frame_current > 48 and bpy.data.objects["Ada"].mammos.active_step == 1
    yield from photograph("result")

    open_every_panel()
    yield from redrawn()
    click(bpy.ops.mammos.pin_add)
    step = bpy.data.objects["Ada"].mammos.steps[1]
    step.action, step.object = "use", bpy.data.objects["Room"]
    scene.collection.objects.link(bpy.data.objects.new("Own", bpy.data.armatures.new("Own")))
    for name in ("Ada.body", "Ada.pin", "Own", "Room"):
        yield from activate(name)
    assert not set(PANELS) - drawn, set(PANELS) - drawn

    yield from activate("Ada.body")
    click(bpy.ops.mammos.character_delete)
    assert not [name for name in bpy.data.objects.keys() if name.startswith("Ada")]  # noqa: SIM118
    yield from redrawn()


play(story())
