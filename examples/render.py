"""Populate a scene, give it a camera and light if it has none, and render a film or stills.

    blender -b scene.blend --python render.py -- --cast cast.json --out film.mp4

The exit code is 0 on success, 2 for input that cannot be used and 1 for any other failure.
"""

import argparse
import importlib
import importlib.util
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

import bpy

PACKAGE = "mammos_blender"


def parse() -> argparse.Namespace:
    prog = "blender -b SCENE.blend --python render.py --"
    parser = argparse.ArgumentParser(prog, description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--out", type=Path, required=True, help="an .mp4 for a film; a .png, .jpg or .exr for stills")
    add("--cast", type=Path, help="who does what (default: the scene's character empties)")
    add("--fill", type=int, metavar="N", help="instead, write a cast of N people that suits the scene")
    add("--duration", type=float, help="with --fill: how long it lasts (default: 60)")
    add("--mix", help="with --fill: what people do, in shares such as sit=3,talk=3,walk=3,use=1")
    add("--seed", type=int, help="picks bodies, places and routes (default: the scene's)")
    add("--as-baked", action="store_true", help="do not populate: render the keys that the file has, tweaks and all")
    frames = "a film's first and last (default: all), or stills' (default: the middle)"
    add("--frames", "--f", type=int, nargs="+", help=frames)  # which is not short for --fill
    add("--engine", choices=("workbench", "eevee", "cycles"), help="default: the scene's. workbench is a quick draft")
    add("--size", type=int, nargs=2, metavar=("WIDTH", "HEIGHT"), help="in pixels (default: the scene's)")
    add("--new-camera", action="store_true", help="frame the action even if the scene has a camera")
    args = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
    if args.as_baked and (args.cast or args.seed is not None):
        parser.error("--as-baked does not populate, so it takes no --cast or --seed")
    if args.fill is not None and (args.cast or args.as_baked):
        parser.error("--fill writes the cast, so it takes no --cast or --as-baked")
    if args.fill is None and (args.duration is not None or args.mix is not None):
        parser.error("--duration and --mix go with --fill")
    if not bpy.data.filepath:
        parser.error("no scene is open. Name the .blend file before --python")
    return args


def find_addon() -> ModuleType:
    """Blender puts an extension's repository into its name."""
    enabled = [name for name in bpy.context.preferences.addons.keys() if name.endswith(f".{PACKAGE}")]  # noqa: SIM118
    if not (enabled or importlib.util.find_spec(PACKAGE)):
        sys.exit("error: MAMMOS for Blender is not enabled. Install its zip, and leave out --factory-startup.")
    return importlib.import_module(enabled[0] if enabled else PACKAGE)


def populate(args: argparse.Namespace, mammos: ModuleType) -> Any:
    if args.fill is None:
        return mammos.populate(args.cast and mammos.read_cast(args.cast), seed=args.seed)
    seconds = mammos.Crowd.seconds if args.duration is None else args.duration
    return mammos.fill(mammos.Crowd(args.fill, seconds, mammos.crowd.wish.parse_mix(args.mix)), seed=args.seed)[1]


def main() -> None:
    args, mammos = parse(), find_addon()
    try:
        mammos.check_render(args.out, engine=args.engine, size=args.size)
        if not args.as_baked:
            report = populate(args, mammos)
            for warning in report.warnings:
                print(f"warning: {warning}", file=sys.stderr)
        paths = mammos.render(args.out, args.frames, engine=args.engine, size=args.size, new_camera=args.new_camera)
    except mammos.PopulateError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    print("Wrote", *paths)


if __name__ == "__main__":
    try:
        main()
    except Exception:  # which Blender would print, and then exit with 0
        traceback.print_exc()
        sys.exit(1)
