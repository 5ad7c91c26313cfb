"""One command builds, populates and renders a push, a catch on a wall, a dodge and a climb.

    python examples/reactions.py --out out
    python examples/reactions.py --out out --only dodge

Each is a .blend and a filmstrip.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bpy
from filmstrip import save_sheet, snapshot
from flat import BOARDS, PLASTER
from mathutils import Vector
from modelling import Finish, Piece

import mammos_blender
from mammos_blender import Cast, Events, Hazard, Person, PopulateError, Push, Step

STEEL, RUBBER = Finish("Steel", 0x56606B, 0.4), Finish("Rubber", 0xD9482B)
EVENT = 60  # the frame of the push, and of the ball's arrival
RUNG_SPACING, LADDER_HEIGHT = 0.3, 3.0  # metres
TOWARDS_WALL = (0, 9, 1)

Shot = tuple[Cast, range]  # with the frames to show


def _stands(y: float) -> tuple[Person]:
    return (Person("Visitor", (Step("stand", seconds=8, at=(0, y, 0), face=TOWARDS_WALL),)),)


def stumble() -> Shot:
    walker = Person("Visitor", (Step("stand", seconds=0.5, at=(0, -4.5, 0)), Step("stand", at=(0, 2.5, 0))))
    push = Push(EVENT + 24, (-0.5, 1, 0), force=170, person="Visitor")
    return Cast((walker,), events=Events(pushes=(push,))), range(EVENT + 22, EVENT + 70, 4)


def wall() -> Shot:
    push = Push(EVENT, (0, 1, 0), force=230, person="Visitor")
    return Cast(_stands(3.3), events=Events(pushes=(push,))), range(EVENT - 1, EVENT + 47, 4)


def dodge() -> Shot:
    with Piece("Ball") as piece:
        piece.egg(RUBBER, (0, 0, -0.11), (0.22, 0.22, 0.22))
    ball = bpy.data.objects["Ball"]
    for frame in range(EVENT - 14, EVENT + 11):
        seconds = (frame - EVENT) / bpy.context.scene.render.fps
        ball.location = (0, -6 * seconds, 1.45 - 0.8 * seconds - 4.9 * seconds**2)
        ball.keyframe_insert("location", frame=frame)
    return Cast(_stands(0), events=Events(hazards=(Hazard("Ball"),))), range(EVENT - 18, EVENT + 30, 4)


def climb() -> Shot:
    """The rungs are children of the rails, each an object of its own."""
    with Piece("Ladder", (0, 3.78)) as piece:
        for side in (-1, 1):
            piece.box(STEEL, (0.27 * side, 0, 0), (0.03, 0.06, LADDER_HEIGHT + 0.1))
    for number in range(1, round(LADDER_HEIGHT / RUNG_SPACING) + 1):
        with Piece(name := f"Rung {number}", (0, 0, number * RUNG_SPACING)) as piece:
            piece.cone(STEEL, (-0.26, 0, -0.015), (0.015, 0.015), 0.52, (0, 90, 0))
        bpy.data.objects[name].parent = bpy.data.objects["Ladder"]
    steps = (Step("stand", seconds=0.5, at=(0, 2, 0)), Step("climb", object="Ladder"), Step("stand", at=(1, 2, 0)))
    return Cast((Person("Visitor", steps),)), range(100, 400, 25)


SHOTS: dict[str, Callable[[], Shot]] = {shot.__name__: shot for shot in (stumble, wall, dodge, climb)}


def build(name: str) -> Shot:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with Piece("Hall") as piece:
        piece.box(BOARDS[0], (0, -0.5, -0.1), (6, 10, 0.1), 0.001)
        piece.box(PLASTER, (0, 4.06, 0), (1.6, 0.12, 3.6))
    return SHOTS[name]()


def render(frames: range, height: float, path: Path) -> None:
    """From the side, following the person."""
    scene, rig = bpy.context.scene, bpy.data.objects["Visitor.rig"]
    camera = scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.data.type, camera.data.ortho_scale, back = "ORTHO", height, Vector((6, -2.2, 0.8))
    camera.rotation_euler = back.to_track_quat("Z", "Y").to_euler()
    scene.render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "FXAA"
    scene.render.resolution_x, scene.render.resolution_y = 250, 350
    scene.world, scene.view_settings.exposure = bpy.data.worlds.new("Backdrop"), 1.0
    scene.world.color = (0.3, 0.33, 0.38)
    scene.view_settings.view_transform, pictures = "Standard", []
    with tempfile.TemporaryDirectory() as folder:
        for frame in frames:
            scene.frame_set(frame)
            pelvis = rig.matrix_world @ rig.pose.bones["pelvis"].head
            camera.location = Vector((pelvis.x, pelvis.y, height / 2 - 0.15)) + back
            pictures.append(snapshot(scene, Path(folder) / "picture.png"))
    save_sheet(pictures, 6, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("out"), help="the folder for the files")
    parser.add_argument("--only", choices=SHOTS, nargs="+", default=list(SHOTS), help="which to make")
    parser.add_argument("--seed", type=int, default=1, help="picks the body")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for name in args.only:
        cast, frames = build(name)
        try:
            mammos_blender.populate(cast, seed=args.seed)
        except PopulateError as error:
            sys.exit(str(error))
        bpy.ops.wm.save_as_mainfile(filepath=str((args.out / f"{name}.blend").absolute()), compress=True)
        render(frames, 3.7 if name == "climb" else 2.3, args.out / f"{name}.png")
        print(f"Wrote {args.out / name}.blend and .png.", flush=True)


if __name__ == "__main__":
    main()
