"""One command builds, populates and films a beat: Ada works, Ben comes in and greets her, and they leave together.

    python examples/beat.py --out out

The door is the only pin.
"""

import argparse
import sys
from pathlib import Path

import bpy
import flat
import furniture
from furniture import MUSTARD, SLATE, TEAL

import mammos_blender
from mammos_blender import Appearance, Cast, Person, PopulateError, Step

WIDTH, DEPTH = 8.4, 4.6  # metres
DOOR = (9.9, 1.5, 0.0)
WORK, ENTER = Step("sit", seconds=5, activity="type"), Step("stand", at=DOOR, offstage=True)
LEAVE = Step("stand", at=DOOR, offstage=True, together=1)
CAST = Cast(
    (
        Person("Ada", (WORK, Step("stand", 1, 7, greeting="handshake"), LEAVE), appearance=Appearance("female")),
        Person("Ben", (ENTER, Step("stand", 1), LEAVE), appearance=Appearance("male")),
    )
)


def build() -> None:
    """A study, and the hall beyond its doorway."""
    flat.floor(WIDTH + 2.4, DEPTH)
    flat.wall((0, DEPTH + 0.07), (WIDTH + 2.4, DEPTH + 0.07), flat.HEIGHT)
    flat.wall((-0.07, 0), (-0.07, DEPTH), flat.HEIGHT, flat.BLUSH)
    flat.wall((WIDTH, 0), (WIDTH, 0.6), flat.HEIGHT)
    flat.wall((WIDTH, 2.4), (WIDTH, DEPTH), flat.HEIGHT)
    furniture.table("Desk", (2.3, 2.75), 90, (1.5, 0.75))
    furniture.chair((1.72, 2.75), 90, SLATE)
    furniture.bookcase((3.9, DEPTH - 0.18), 0)
    furniture.plant((0.5, 4.1), 1.2)
    furniture.picture((0, 2.4, 1.3), 90, (0.7, 0.85), TEAL, MUSTARD)
    flat.window((6.2, DEPTH), 0, 3, SLATE)
    flat.daylight()
    flat.aim_camera(eye=(3.6, -5.6, 2.3), target=(4.5, 2.3, 0.95))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("out"), help="the folder for beat.blend and beat.mp4")
    parser.add_argument("--seed", type=int, default=1, help="picks the bodies, places and routes")
    parser.add_argument("--no-film", action="store_true", help="skip the render, which takes most of the time")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    blend, film = args.out / "beat.blend", args.out / "beat.mp4"

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    build()
    try:
        report = mammos_blender.populate(CAST, seed=args.seed)
        bpy.ops.wm.save_as_mainfile(filepath=str(blend.absolute()), compress=True)
        print(*report.warnings, f"Wrote {blend}. It plays in Blender without the add-on.", sep="\n", flush=True)
        if not args.no_film:
            mammos_blender.render(film, engine="workbench", size=(800, 450))
            print(f"Wrote {film}.")
    except PopulateError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
