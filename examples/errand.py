"""One command builds, populates and renders the story of five objects: a light, a TV, a postcard, a door, a mailbox.

    python examples/errand.py --out out
    python examples/errand.py --out out --appliance Fan --last Bin

The steps name objects only. What is done with each is the object's own knowledge.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import bpy
import furniture
import props
from demo import set_up_render
from filmstrip import save_sheet, snapshot
from flat import BOARDS, PLASTER, SAND
from mathutils import Vector
from modelling import Piece

import mammos_blender
from mammos_blender import Cast, Person, PopulateError, Report, Step

START = (1.2, 1.0, 0.0)
MOMENT = 0.57  # of each act, for its picture


def cast_for(appliance: str = "TV", last: str = "Mailbox") -> Cast:
    uses = [Step("use", object=name) for name in ("Switch", appliance, "Postcard", "Door", last)]
    return Cast((Person("Sender", (Step("stand", seconds=1, at=START), *uses)),))


def build() -> None:
    """A room, and a porch beyond its door. The add-on must be registered."""
    with Piece("Floor") as piece:
        piece.box(BOARDS[0], (2.5, 2, -0.1), (5, 4, 0.1), 0.001)
        piece.box(SAND, (6.6, 2, -0.1), (3.2, 4, 0.1), 0.001)
    with Piece("Walls") as piece:
        piece.box(PLASTER, (2.5, 4.06, 0), (5.12, 0.12, 2.5))
        piece.box(PLASTER, (-0.06, 2.06, 0), (0.12, 4.12, 2.5))
        piece.box(PLASTER, (5, 3.375, 0), (0.12, 1.25, 2.15))
        piece.box(PLASTER, (5, 2.3, 2.05), (0.12, 0.9, 0.1))
        piece.box(PLASTER, (5, 1.775, 0), (0.12, 0.15, 2.15))
        piece.box(PLASTER, (5, 0.85, 0), (0.12, 1.7, 0.5))
    furniture.chest("Sideboard", (2.3, 3.77), 0, (1.4, 0.42, 0.7), 2)
    furniture.chest("Table", (3.5, 0.75), 180, (0.8, 0.45, 0.76), 2)
    furniture.plant((7.7, 0.5), 1.0)
    props.lamp("Lamp", (0.4, 3.6))
    props.switch("Switch", (0, 2.3, 1.15), 90, "Lamp")
    props.tv("TV", (2.3, 3.68, 0.7))
    props.fan("Fan", (3.7, 3.6))
    props.postcard("Postcard", (3.5, 0.85, 0.76), 8)
    props.door("Door", (5, 2.3), -90)
    props.mailbox("Mailbox", (6.7, 3.7))
    props.waste_bin("Bin", (7.7, 2.6))
    _light_and_camera()


def _light_and_camera() -> None:
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("Dusk")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.4, 0.45, 0.58, 1.0)
    camera = scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.location, camera.data.lens = (3.7, -4.6, 3.9), 28
    camera.rotation_euler = (camera.location - Vector((3.9, 2.2, 0.7))).to_track_quat("Z", "Y").to_euler()
    scene.collection.objects.link(camera)


def render(report: Report, path: Path) -> None:
    """The start, and then each act."""
    scene, (first, *uses) = bpy.context.scene, report.people[0].steps
    frames = [step.start + round(MOMENT * (step.end - step.start)) for step in uses]
    scene.render.resolution_x, scene.render.resolution_y, scene.render.use_persistent_data = 640, 340, True
    pictures = []
    with tempfile.TemporaryDirectory() as folder:
        for frame in (first.start, *frames):
            scene.frame_set(frame)
            pictures.append(snapshot(scene, Path(folder) / "picture.png"))
    save_sheet(pictures, 2, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("out"), help="the folder for errand.blend and errand.png")
    parser.add_argument("--appliance", choices=("TV", "Fan"), default="TV", help="the object of the second use")
    parser.add_argument("--last", choices=("Mailbox", "Bin"), default="Mailbox", help="and of the last")
    parser.add_argument("--seed", type=int, default=1, help="picks the body and the routes")
    parser.add_argument("--no-picture", action="store_true", help="skip the render, which takes most of the time")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    blend, picture = args.out / "errand.blend", args.out / "errand.png"

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    mammos_blender.register()
    try:
        build()
        set_up_render(bpy.context.scene)
        report = mammos_blender.populate(cast_for(args.appliance, args.last), seed=args.seed)
    except PopulateError as error:
        sys.exit(str(error))
    finally:
        mammos_blender.unregister()
    bpy.ops.wm.save_as_mainfile(filepath=str(blend.absolute()), compress=True)
    print(f"Wrote {blend}. It plays in Blender without the add-on.", flush=True)
    if not args.no_picture:
        render(report, picture)
        print(f"Wrote {picture}.")


if __name__ == "__main__":
    main()
