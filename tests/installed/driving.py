"""Driving a real window as a user would. A story is a generator, and each `yield` gives Blender a turn."""

import os
import time
import traceback

import bpy

PATIENCE = 240  # seconds


def window():
    return bpy.context.window_manager.windows[0]


def viewport():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def click(operator, how="INVOKE_DEFAULT", **options):
    """As a button does: invoked, and with an undo step."""
    with bpy.context.temp_override(window=window(), area=viewport(), region=viewport().regions[-1]):
        return operator(how, True, **options)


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


def solving():
    return any(operator.bl_idname in ("MAMMOS_OT_populate", "MAMMOS_OT_fill") for operator in window().modal_operators)


def sidebar():
    return next(region for region in viewport().regions if region.type == "UI")


def play(story):
    def tick():
        try:
            next(story)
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
