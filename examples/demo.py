"""Build a furnished flat, tag six characters as an artist would, press Populate Scene, and render a picture."""

import argparse
import sys
from pathlib import Path

import bpy
import flat

import mammos_blender
from mammos_blender import Step

LEFT_CHAIR, RIGHT_CHAIR = (8.82, 1.3, 0.46), (10.18, 1.3, 0.46)
SOFA_RIGHT, ARMCHAIR, BED = (6.55, 4.9, 0.45), (4.4, 3.27, 0.45), (1.8, 4.4, 0.5)
PICTURE_SECONDS = 12  # into the story

# Each character's empty, which pins their first step, and their steps.
CAST = {
    "Host": ((7.9, 4.3, 0), [Step("stand", seconds=1), Step("sit", 1, 14, SOFA_RIGHT, activity="drink")]),
    "Guest": ((5.6, 1.7, 0), [Step("stand", seconds=1), Step("sit", 1, 14, ARMCHAIR, greeting="wave")]),
    "Cook": ((9.9, 4.4, 0), [Step("stand", seconds=1), Step("sit", 2, 10, RIGHT_CHAIR, activity="eat")]),
    "Neighbour": (LEFT_CHAIR, [Step("sit", activity="read", seconds=4), Step("sit", 2, 10, LEFT_CHAIR)]),
    "Sleeper": (BED, [Step("lie", seconds=14), Step("stand", at=(2.2, 1.6, 0))]),
    "Lodger": (
        (0.4, 2.0, 0),
        [Step("lean", seconds=6, activity="phone"), Step("stand", at=(8.3, 4.3, 0), activity="call")],
    ),
}


def add_character(name: str, start: tuple[float, float, float], steps: list[Step]) -> None:
    cursor = bpy.context.scene.cursor
    cursor.location = start
    bpy.ops.mammos.character_add(name=name)
    for index, step in enumerate(steps):
        if index:
            bpy.ops.mammos.step_add()
        stored = bpy.context.object.mammos.steps[index]
        stored.action, stored.interaction, stored.seconds = step.action, step.interaction or 0, step.seconds or 0
        stored.activity, stored.greeting = step.activity or "any", step.greeting or "any"
        if step.at:
            cursor.location = step.at
            bpy.ops.mammos.pin_add()


def set_up_render(scene: bpy.types.Scene) -> None:
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = 1440, 680
    scene.cycles.samples, scene.cycles.max_bounces = 12, 4
    scene.view_settings.view_transform = "Khronos PBR Neutral"
    for screen in bpy.data.screens:  # open on the camera's view
        for space in (area.spaces.active for area in screen.areas if area.type == "VIEW_3D"):
            space.region_3d.view_perspective = "CAMERA"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out"), help="the folder for demo.blend and demo.png")
    parser.add_argument("--seed", type=int, default=1, help="picks the bodies, places and routes")
    parser.add_argument("--no-picture", action="store_true", help="skip the render, which takes most of the time")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    blend, picture = args.out / "demo.blend", args.out / "demo.png"

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    flat.build()
    set_up_render(scene)
    mammos_blender.register()
    try:
        for name, (start, steps) in CAST.items():
            add_character(name, start, steps)
        scene.mammos.seed = args.seed
        bpy.ops.mammos.populate()
    except RuntimeError as error:
        sys.exit(str(error))
    finally:
        mammos_blender.unregister()

    bpy.ops.wm.save_as_mainfile(filepath=str(blend.absolute()), compress=True)
    print(f"Wrote {blend}. It plays in Blender without the add-on.", flush=True)
    if not args.no_picture:
        scene.frame_set(scene.frame_start + PICTURE_SECONDS * scene.render.fps)
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(picture.absolute()))
        print(f"Wrote {picture}.")


if __name__ == "__main__":
    main()
