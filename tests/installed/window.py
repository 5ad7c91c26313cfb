"""The two buttons in a real window, with keys pressed as a user would. Each `yield` gives Blender a turn."""

import os
import sys
import time
import traceback

import bpy

PATIENCE = 240  # seconds
jobs = sys.modules["bl_ext.user_default.mammos_blender.worker.jobs"]


def window():
    return bpy.context.window_manager.windows[0]


def viewport():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def click(operator, **options):
    """As a button does: invoked, and with an undo step."""
    with bpy.context.temp_override(window=window(), area=viewport(), region=viewport().regions[-1]):
        return operator("INVOKE_DEFAULT", True, **options)


def press(key, **modifiers):
    area = viewport()
    place = {"x": area.x + area.width // 2, "y": area.y + area.height // 2}
    window().event_simulate("MOUSEMOVE", "NOTHING", **place)
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, **place, **modifiers)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        yield


def contents():
    kinds = ("objects", "meshes", "armatures", "actions", "collections")
    return [sorted(getattr(bpy.data, kind).keys()) for kind in kinds], bpy.context.scene.frame_end


def solving():
    return any(operator.bl_idname in ("MAMMOS_OT_populate", "MAMMOS_OT_fill") for operator in window().modal_operators)


def story():
    viewport().spaces.active.show_region_ui = True
    click(bpy.ops.mammos.character_add, name="Ada")
    yield
    next(region for region in viewport().regions if region.type == "UI").active_panel_category = "MAMMOS"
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


def tick(steps=story()):  # noqa: B008
    try:
        next(steps)
        return 0.2
    except StopIteration:
        print("Every step passed", flush=True)
        bpy.ops.wm.quit_blender()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    return None


bpy.context.preferences.view.show_splash = False
bpy.app.timers.register(tick, first_interval=1, persistent=True)
