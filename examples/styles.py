"""Render one person in every style, side by side: walking from two sides, standing and sitting."""

import argparse
import tempfile
from pathlib import Path

import bpy
import filmstrip
import numpy as np
from modelling import Finish, Piece

import mammos_blender
from mammos_blender import Cast, Person, Step
from mammos_blender.cast.style_names import STYLES

STEPS = (Step("stand", at=(-3.5, 0, 0)), Step("sit", at=(3.5, 0, 0.45)))
SIZE = (170, 230)


def full_stride(scene: bpy.types.Scene, rig: bpy.types.Object, first: int, last: int) -> int:
    """The frame in the middle of the walk in which the left foot is furthest ahead."""

    def lead(frame: int) -> float:
        scene.frame_set(frame)
        return filmstrip.joint(rig, "left_ankle").x - filmstrip.joint(rig, "right_ankle").x

    middle = (3 * first + 2 * last) // 5
    return max(range(middle - scene.render.fps, middle + scene.render.fps), key=lead)


def column(scene: bpy.types.Scene, style: str | None, seed: int, picture: Path) -> list[np.ndarray]:
    bpy.data.objects["Floor"].hide_render = False
    person = mammos_blender.populate(Cast((Person("Ann", STEPS, style),)), seed=seed).people[0]
    rig, (stand, sit) = bpy.data.objects[person.armature], person.steps
    stride, framing = (
        full_stride(scene, rig, stand.end, sit.start),
        argparse.Namespace(shot="body", depth=1.2, size=SIZE),
    )
    bpy.data.objects["Floor"].hide_render = True
    pictures: list[np.ndarray] = []
    for frame, angle in ((stride, -90), (stride, -20), (stand.end // 2, -45), (sit.end, -60)):
        scene.frame_set(frame)
        filmstrip.aim(scene.camera, filmstrip.view_rotation(rig, angle, 0), [rig], framing)
        scene.camera.data.ortho_scale, scene.camera.location.z = 2.0, 0.92
        scene.render.use_stamp, scene.render.stamp_note_text = not pictures, style or "no style"
        pictures.append(filmstrip.snapshot(scene, picture))
    return pictures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/styles.png"))
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.out.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    with Piece("Floor") as floor:
        floor.box(Finish("Floor", 0x9A9A9A), (0, 0, -0.1), (11, 4, 0.1))
    with Piece("Chair", (3.5, 0), -90) as chair:
        chair.box(Finish("Wood", 0xB08A5A), (0, 0, 0), (0.48, 0.46, 0.45))
        chair.box(Finish("Wood", 0xB08A5A), (0, 0.23, 0), (0.48, 0.04, 0.9))
    filmstrip.set_up(scene, SIZE)
    scene.render.use_stamp_frame, scene.render.use_stamp_note, scene.render.stamp_font_size = False, True, 16
    scene.render.stamp_foreground, scene.render.stamp_background = (0, 0, 0, 1), (0, 0, 0, 0)
    with tempfile.TemporaryDirectory() as folder:
        columns = [column(scene, style, args.seed, Path(folder) / "picture.png") for style in (None, *STYLES)]
    filmstrip.save_sheet([picture for row in zip(*columns, strict=True) for picture in row], len(columns), args.out)
    print(f"Wrote {args.out}")


if __name__ == "__main__":
    main()
