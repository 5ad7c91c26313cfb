"""Render some frames of one person side by side, to judge a movement at a glance.

    python examples/filmstrip.py OUT.blend --person Host --frames 40 100 --count 8 --out strip.png

The camera follows the person. It is orthographic and clips away whatever stands more than --depth in front of them,
so walls and ceilings do not hide them.
"""

import argparse
import math
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Vector

# The joints to keep in the middle, and the picture's height in metres.
SHOTS = {
    "body": (("head", "left_ankle", "right_ankle"), 2.3),
    "upper": (("head", "spine1"), 1.15),
    "face": (("head",), 0.5),
    "feet": (("left_ankle", "right_ankle", "left_knee", "right_knee"), 1.0),
    "wide": (("head", "left_ankle", "right_ankle"), 4.5),
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("blend", type=Path, help="a populated file")
    add("--person", required=True, nargs="+", help="a name from the cast; several are framed together")
    add("--frames", type=int, nargs=2, metavar=("FIRST", "LAST"), help="default: the scene's range")
    add("--count", type=int, default=8, help="pictures in the strip")
    add("--columns", type=int, default=8, help="pictures in a row")
    add("--shot", choices=SHOTS, default="body", help="what to frame")
    add("--close-up", dest="shot", action="store_const", const="upper", help="the same as --shot upper")
    add("--angle", type=float, default=50, help="degrees round the person, mid-strip: 0 in front, 90 at their left")
    add("--elevation", type=float, default=12, help="degrees above the horizontal; 90 looks straight down")
    add("--depth", type=float, default=0.9, help="metres in front of the person at which scenery is cut away")
    add("--size", type=int, nargs=2, default=(240, 340), metavar=("WIDTH", "HEIGHT"), help="pixels of one picture")
    add("--out", type=Path, default=Path("strip.png"))
    return parser.parse_args()


def find_rig(scene: bpy.types.Scene, name: str) -> bpy.types.Object:
    rigs = {obj.get("mammos_person", obj.name): obj for obj in scene.objects if obj.type == "ARMATURE"}
    if name not in rigs:
        raise SystemExit(f'Nobody is named "{name}". The file has: {", ".join(rigs) or "nobody"}.')
    return rigs[name]


def joint(rig: bpy.types.Object, name: str) -> Vector:
    return rig.matrix_world @ rig.pose.bones[name].head


def view_rotation(rig: bpy.types.Object, angle: float, elevation: float) -> Matrix:
    left = joint(rig, "left_hip") - joint(rig, "right_hip")
    turn = math.atan2(left.y, left.x) + math.radians(angle)
    return Matrix.Rotation(turn, 4, "Z") @ Matrix.Rotation(math.radians(90 - elevation), 4, "X")


def aim(camera: bpy.types.Object, rotation: Matrix, rigs: list[bpy.types.Object], args: argparse.Namespace) -> None:
    names, height = SHOTS[args.shot]
    unit = 1 / bpy.context.scene.unit_settings.scale_length
    # In the camera's axes: x to the right, y up and z towards the lens.
    points = np.array([rotation.transposed() @ joint(rig, name) for rig in rigs for name in names])
    low, high = points.min(0), points.max(0)
    x, y, _ = (low + high) / 2
    camera.matrix_world = rotation @ Matrix.Translation((x, y + 0.03 * unit, high[2] + args.depth * unit))
    fits_across = (high[0] - low[0] + 0.35 * height * unit) * args.size[1] / args.size[0]
    camera.data.ortho_scale = max(height * unit, fits_across)
    camera.data.clip_start, camera.data.clip_end = 0.001 * unit, 30 * unit


def set_up(scene: bpy.types.Scene, size: tuple[int, int]) -> bpy.types.Object:
    """Quick solid shading, with each picture's frame number in its corner. Gives the camera."""
    scene.timeline_markers.clear()  # they may switch cameras
    scene.camera = bpy.data.objects.new("Filmstrip", bpy.data.cameras.new("Filmstrip"))
    scene.collection.objects.link(scene.camera)
    scene.camera.data.type, scene.camera.data.sensor_fit = "ORTHO", "VERTICAL"
    render = scene.render
    render.engine, render.image_settings.file_format = "BLENDER_WORKBENCH", "PNG"
    render.resolution_x, render.resolution_y, render.resolution_percentage = *size, 100
    render.use_compositing = render.use_sequencer = render.use_border = render.film_transparent = False
    for flag in dir(render):
        if flag.startswith("use_stamp"):
            setattr(render, flag, flag in ("use_stamp", "use_stamp_frame"))
    scene.world = bpy.data.worlds.new("Filmstrip")
    scene.world.color = (0.4, 0.42, 0.45)
    scene.display.render_aa = "FXAA"
    scene.display.shading.color_type = "MATERIAL"
    scene.display.shading.show_object_outline = True
    scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0.5
    return scene.camera


def snapshot(scene: bpy.types.Scene, path: Path) -> np.ndarray:
    """(height, width, 4), with the top row first."""
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(str(path))
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return pixels[::-1]


def save_sheet(pictures: list[np.ndarray], columns: int, path: Path) -> None:
    columns = min(columns, len(pictures))
    pictures = pictures + [np.ones_like(pictures[0])] * (-len(pictures) % columns)
    sheet = np.vstack([np.hstack(pictures[start : start + columns]) for start in range(0, len(pictures), columns)])
    image = bpy.data.images.new("Filmstrip", sheet.shape[1], sheet.shape[0])
    image.pixels.foreach_set(sheet[::-1].ravel())
    image.save(filepath=str(path.absolute()))


def main() -> None:
    args = parse()
    bpy.ops.wm.open_mainfile(filepath=str(args.blend.absolute()))
    scene = bpy.context.scene
    rigs = [find_rig(scene, name) for name in args.person]
    camera = set_up(scene, args.size)
    first, last = args.frames or (scene.frame_start, scene.frame_end)
    scene.frame_set((first + last) // 2)
    rotation = view_rotation(rigs[0], args.angle, args.elevation)
    pictures = []
    with tempfile.TemporaryDirectory() as folder:
        for frame in np.linspace(first, last, args.count):
            scene.frame_set(round(frame))
            aim(camera, rotation, rigs, args)
            pictures.append(snapshot(scene, Path(folder) / "picture.png"))
    save_sheet(pictures, args.columns, args.out)
    print(f"Wrote {args.out}")


if __name__ == "__main__":
    main()
