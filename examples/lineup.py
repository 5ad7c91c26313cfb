"""Render 24 people of all ages and dress codes in Cycles.

python examples/lineup.py docs/lineup.jpg
"""

import sys
import tempfile
from pathlib import Path

import bpy
from PIL import Image

import mammos_blender
from mammos_blender import Appearance, Cast, Person, Step

ROWS = {  # each is a picture of its own
    "casual": (5, 34, 9, 72, 16, 45, 24, 88, 12, 58, 29, 7),
    "others": (38, 52, 27, 44, 6, 31, 67, 22, 10, 80, 36, 49),
}
CODES = ("business", "summer", "winter")
SPACING, WIDTH = 0.75, 1600  # metres, and pixels


def render_row(name: str, path: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.mesh.primitive_plane_add(size=14)
    scene, people = bpy.context.scene, []
    for number, age in enumerate(ROWS[name]):
        x, code = (number - 5.5) * SPACING, name if name == "casual" else CODES[number // 4]
        looks = Appearance(age=age, sex=("female", "male")[(number + number // 4) % 2], dress_code=code)
        step = Step("stand", seconds=8, at=(x, 0, 0), face=(0.6 * x + 1, -6, 1.4))
        people.append(Person(f"{name} {number}", (step,), appearance=looks))
    mammos_blender.populate(Cast(tuple(people)), seed=2)
    scene.frame_set(100)
    bpy.ops.object.camera_add(location=(0, -30, 3), rotation=(1.502, 0, 0))
    scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("Sky")
    scene.camera.data.lens, scene.world.color = 118, (0.7, 0.7, 0.72)
    bpy.ops.object.light_add(type="SUN", rotation=(1.0, 0, -0.6))
    bpy.context.object.data.energy, bpy.context.object.data.angle = 2.5, 0.5
    scene.view_settings.exposure = 0.6
    scene.render.engine, scene.cycles.samples, scene.render.filepath = "CYCLES", 16, str(path)
    scene.render.resolution_x, scene.render.resolution_y = WIDTH, WIDTH // 4
    bpy.ops.render.render(write_still=True)


def main() -> None:
    out = Path(sys.argv[1]).resolve()
    sheet = Image.new("RGB", (WIDTH, WIDTH // 2))
    with tempfile.TemporaryDirectory() as folder:
        for row, name in enumerate(ROWS):
            render_row(name, path := Path(folder) / f"{name}.png")
            with Image.open(path) as picture:
                sheet.paste(picture, (0, row * WIDTH // 4))
    sheet.save(out, quality=85)


if __name__ == "__main__":
    main()
