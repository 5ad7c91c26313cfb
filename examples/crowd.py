"""Build a lobby, fill it with a crowd in one call, and render a picture."""

import argparse
import sys
from pathlib import Path

import bpy
import flat
import furniture
from demo import set_up_render
from furniture import LINEN, MUSTARD, RUST, SLATE, TEAL

import mammos_blender

WIDTH, DEPTH = 23.0, 13.0  # metres inside the walls
CLOTHS = (TEAL, RUST, SLATE, MUSTARD)


def build_lobby() -> None:
    flat.floor(WIDTH, DEPTH)
    half = flat.THICKNESS / 2
    corners = [(-half, -half), (-half, DEPTH + half), (WIDTH + half, DEPTH + half), (WIDTH + half, -half)]
    for side, height in enumerate((3.2, 3.2, 0.22, 0.22)):
        flat.wall(corners[side], corners[(side + 1) % 4], height)
    for bay, cloth in enumerate(CLOTHS):
        x = (bay + 0.5) * WIDTH / len(CLOTHS)
        flat.window((x, DEPTH, 0.3), 0, 4, cloth)
        furniture.rug((x, DEPTH - 2.0), (3.8, 2.8), flat.SAND, LINEN)
        furniture.sofa("Sofa", (x, DEPTH - 0.6), 0, 3, cloth)
        furniture.sofa("Armchair", (x - 1.7, DEPTH - 2.3), 75, 1, CLOTHS[bay - 1])
        furniture.sofa("Armchair", (x + 1.7, DEPTH - 2.3), -75, 1, CLOTHS[bay - 2])
        furniture.plant((x + 2.6, DEPTH - 0.5), 1.5)
    for y, cloth in zip((2.5, 6.5), CLOTHS, strict=False):
        furniture.sofa("Sofa", (0.6, y), 90, 3, cloth)
        furniture.picture((0, y, 1.4), 90, (1.4, 1.0), cloth, MUSTARD)
    for x, cloth in zip((8.0, 15.0), CLOTHS[1:], strict=False):
        furniture.sofa("Sofa", (x, 4.6), 0, 3, cloth)
        furniture.plant((x, 5.5), 1.3)
    flat.daylight()
    flat.aim_camera(eye=(17.5, -12.0, 9.5), target=(11.3, 5.6, 0.2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out"), help="the folder for crowd.blend and crowd.png")
    parser.add_argument("--people", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    build_lobby()
    set_up_render(bpy.context.scene)
    try:
        mammos_blender.fill(mammos_blender.Crowd(args.people, 30, mammos_blender.Mix(3, 4, 3)), seed=args.seed)
        bpy.ops.wm.save_as_mainfile(filepath=str((args.out / "crowd.blend").absolute()), compress=True)
        print("Wrote", *mammos_blender.render(args.out / "crowd.png"))
    except mammos_blender.PopulateError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
