"""The two buttons in a real window, with keys pressed as a user would."""

import sys
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from driving import click, play, press, sidebar, solving, until, viewport, window

jobs = sys.modules["bl_ext.user_default.mammos_blender.worker.jobs"]


def contents():
    kinds = ("objects", "meshes", "armatures", "actions", "collections")
    return [sorted(getattr(bpy.data, kind).keys()) for kind in kinds], bpy.context.scene.frame_end


def story():
    viewport().spaces.active.show_region_ui = True
    click(bpy.ops.mammos.character_add, name="Ada")
    yield
    sidebar().active_panel_category = "MAMMOS"
    before = contents()

    for stop in (lambda: press("ESC"), lambda: click(bpy.ops.mammos.cancel), lambda: jobs.start().process.kill()):
        assert click(bpy.ops.mammos.populate) == {"RUNNING_MODAL"}
        worker = jobs.start()
        yield
        assert solving()
        assert not bpy.ops.mammos.populate.poll()
        stop()
        yield from until(lambda: not solving())
        assert worker.process.poll() is not None
        assert contents() == before
    press("ESC")  # shuts the message about the killed worker
    yield

    # The window works meanwhile, and the bake waits for an artist who is in Edit Mode.
    click(bpy.ops.mammos.populate)
    window().view_layer.objects.active = bpy.data.objects["Room"]
    press("TAB")
    yield from until(lambda: bpy.data.objects["Room"].mode == "EDIT" and not jobs.running())
    yield
    assert solving()
    assert contents() == before
    press("TAB")
    yield from until(lambda: not solving())
    populated = contents()
    assert "Ada.rig" in bpy.data.objects
    assert "torch" not in sys.modules

    press("Z", ctrl=True)
    yield from until(lambda: contents() != populated)
    assert contents() == before
    press("Z", ctrl=True, shift=True)
    yield from until(lambda: contents() == populated)

    # Fill This Place is cancelled and undone in the same way.
    bpy.context.scene.mammos_fill.people, bpy.context.scene.mammos_fill.seconds = 1, 5
    assert click(bpy.ops.mammos.fill) == {"RUNNING_MODAL"}
    yield
    press("ESC")
    yield from until(lambda: not solving())
    assert contents() == populated
    click(bpy.ops.mammos.fill)
    yield from until(lambda: not solving())
    filled = contents()
    assert {"Ada.rig", "Extra 1", "Extra 1.rig"} <= set(filled[0][0])
    press("Z", ctrl=True)
    yield from until(lambda: contents() != filled)
    assert contents() == populated

    # Opening another file ends the solve.
    click(bpy.ops.mammos.populate)
    bpy.ops.wm.revert_mainfile()
    yield
    assert not jobs.running()
    assert bpy.ops.mammos.populate.poll()


play(story())
