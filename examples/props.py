"""Props to try the behaviours on. Each is given its behaviours by the same button that an artist presses.

    python examples/props.py --out out/props.blend

writes all of them as assets, for the Asset Browser or for Append.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
from furniture import BLACK, BRASS, CLAY, LINEN, MUSTARD, OAK, RUST, SHADE, SLATE, STEEL, TEAL, WALNUT, WHITE
from modelling import Finish, Piece, Vec

import mammos_blender

RED = Finish("Pillar box red", 0xB8322A, 0.35)
SCREEN = Finish("Screen", 0x5FA8E8, 0.2, glow=3.0)


def give(name: str, kind: str, *wired: str, **options: object) -> bpy.types.Object:
    obj = bpy.context.view_layer.objects.active = bpy.data.objects[name]
    for other in bpy.context.view_layer.objects:
        other.select_set(other.name in (name, *wired))
    bpy.ops.mammos.behavior_add(kind=kind, **options)
    return obj


@contextmanager
def part_of(parent: str, name: str, at: Vec = (0, 0, 0)) -> Iterator[Piece]:
    with Piece(name, at) as piece:
        yield piece
    bpy.data.objects[name].parent = bpy.data.objects[parent]


def lamp(name: str, at: Vec) -> None:
    """A floor lamp, for a switch to be wired to."""
    with Piece(name, at) as piece:
        piece.cone(BLACK, (0, 0, 0), (0.15, 0.14), 0.025)
        piece.cone(BRASS, (0, 0, 0), (0.012, 0.012), 1.35)
        piece.cone(SHADE, (0, 0, 1.33), (0.2, 0.13), 0.28)
    bulb = bpy.data.objects.new(f"{name} bulb", bpy.data.lights.new(f"{name} bulb", "POINT"))
    bulb.data.energy, bulb.data.color, bulb.data.shadow_soft_size = 70, (1.0, 0.78, 0.5), 0.1
    bulb.parent, bulb.location = bpy.data.objects[name], (0, -0.02, 1.75)
    bpy.context.collection.objects.link(bulb)


def switch(name: str, at: Vec, turn: float = 0, *wired: str) -> None:
    """`at` is on the wall."""
    with Piece(name, at, turn) as piece:
        piece.box(WHITE, (0, -0.005, -0.043), (0.086, 0.01, 0.086), 0.003)
        piece.box(BRASS, (0, -0.012, -0.02), (0.028, 0.008, 0.04), 0.002)
    give(name, "switch", *wired)


def tv(name: str, at: Vec, turn: float = 0) -> None:
    with Piece(name, at, turn) as piece:
        piece.box(BLACK, (0, 0, 0), (0.4, 0.16, 0.012))
        piece.box(BLACK, (0, 0.02, 0), (0.06, 0.03, 0.12))
        piece.box(BLACK, (0, 0, 0.07), (0.92, 0.035, 0.56))
        piece.box(SCREEN, (0, -0.017, 0.145), (0.88, 0.004, 0.465), 0.001)
    SCREEN.material().node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (0.01, 0.01, 0.012, 1)
    give(name, "switch")


def fan(name: str, at: Vec, turn: float = 0) -> None:
    with Piece(name, at, turn) as piece:
        piece.cone(WHITE, (0, 0, 0), (0.16, 0.15), 0.04)
        piece.cone(WHITE, (0, 0, 0), (0.022, 0.018), 1.05)
        piece.box(TEAL, (0, -0.02, 0.62), (0.06, 0.05, 0.14), 0.012)
        piece.egg(WHITE, (0, 0.01, 1.02), (0.13, 0.18, 0.13))
    with part_of(name, f"{name} blades", (0, -0.1, 1.085)) as piece:
        for angle in (0, 120, 240):
            piece.egg(TEAL, (0, 0, 0), (0.11, 0.012, 0.21), (0, angle, 0))
    give(name, "fan")


def door(name: str, at: Vec, turn: float = 0, kind: str = "hinged", **options: object) -> None:
    """`at` is the middle of the threshold, and the handles are at the right."""
    with Piece(name, at, turn) as piece:
        piece.box(TEAL, (0, 0, 0.005), (0.88, 0.04, 2.03), 0.003)
        for z, height in ((0.18, 0.68), (1.12, 0.72)):
            piece.box(SLATE, (0, 0, z), (0.6, 0.046, height), 0.002)
        piece.cone(BRASS, (0.385, 0.06, 1.02), (0.011, 0.011), 0.12, (90, 0, 0))
        for side in (-1, 1):
            piece.cone(BRASS, (0.397, 0.06 * side, 1.02), (0.01, 0.01), 0.12, (0, -90, 0))
    give(name, kind, **options)


def drawer(name: str, at: Vec, turn: float = 0) -> None:
    """With the chest that it is in."""
    with Piece(f"{name} chest", at, turn) as piece:
        piece.box(WALNUT, (0, 0, 0), (0.6, 0.45, 0.66))
        piece.box(WALNUT, (0, 0, 0.83), (0.62, 0.47, 0.025))
        for side in (-1, 1):
            piece.box(WALNUT, (0.29 * side, 0, 0.66), (0.02, 0.45, 0.17))
    with part_of(f"{name} chest", name, (0, 0, 0.665)) as piece:
        piece.box(OAK, (0, -0.23, 0), (0.56, 0.02, 0.16))
        piece.box(OAK, (0, -0.01, 0), (0.54, 0.42, 0.01))
        for side in (-1, 1):
            piece.box(OAK, (0.265 * side, -0.01, 0), (0.012, 0.42, 0.13))
            piece.cone(BRASS, (0.055 * side, -0.24, 0.09), (0.005, 0.005), 0.035, (90, 0, 0))
        piece.cone(BRASS, (-0.07, -0.275, 0.09), (0.007, 0.007), 0.14, (0, 90, 0))
    give(name, "drawer")


def cup(name: str, at: Vec) -> None:
    with Piece(name, at) as piece:
        piece.cone(RUST, (0, 0, 0), (0.03, 0.039), 0.11)
        piece.cone(LINEN, (0, 0, 0.11), (0.04, 0.038), 0.008)
    give(name, "cup")


def postcard(name: str, at: Vec, turn: float = 0) -> None:
    with Piece(name, at, turn) as piece:
        piece.box(MUSTARD, (0, 0, 0), (0.105, 0.148, 0.0015), 0.0004)
        piece.box(RED, (0.033, 0.055, 0.0012), (0.022, 0.026, 0.0006), 0.0002)
    give(name, "card")


def phone(name: str, at: Vec, turn: float = 0) -> None:
    with Piece(name, at, turn) as piece:
        piece.box(BLACK, (0, 0, 0), (0.145, 0.068, 0.009), 0.004)
    give(name, "phone")


def hammer(name: str, at: Vec, turn: float = 0) -> None:
    with Piece(name, at, turn) as piece:
        piece.cone(OAK, (0.17, 0, 0.015), (0.015, 0.012), 0.3, (0, -90, 0))
        piece.box(STEEL, (-0.14, 0.005, 0), (0.032, 0.11, 0.03), 0.004)
    give(name, "hammer")


def wood(name: str, at: Vec, turn: float = 0) -> None:
    with Piece(name, at, turn) as piece:
        piece.box(OAK, (0, 0, 0), (0.45, 0.14, 0.07))
        piece.cone(STEEL, (0, 0, 0.07), (0.002, 0.005), 0.025)
    give(name, "workpiece")


def keyboard(name: str, at: Vec, turn: float = 0) -> None:
    with Piece(name, at, turn) as piece:
        piece.box(STEEL, (0, 0, 0), (0.36, 0.13, 0.012))
        for row in range(4):
            piece.box(BLACK, (0, 0.028 * row - 0.042, 0.01), (0.335, 0.023, 0.007), 0.002)
    give(name, "keyboard")


def mailbox(name: str, at: Vec, turn: float = 0) -> None:
    with Piece(name, at, turn) as piece:
        piece.box(BLACK, (0, 0, 0), (0.1, 0.1, 0.7))
        piece.box(RED, (0, 0, 0.68), (0.42, 0.34, 0.67), 0.04)
        piece.box(BLACK, (0, -0.168, 1.133), (0.26, 0.008, 0.028), 0.002)
        piece.box(WHITE, (0, -0.168, 0.87), (0.16, 0.008, 0.14), 0.002)
    give(name, "mailbox")


def waste_bin(name: str, at: Vec) -> None:
    with Piece(name, at) as piece:
        piece.box(BLACK, (0, 0, 0), (0.3, 0.3, 0.02))
        for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            piece.box(CLAY, (0.16 * x, 0.16 * y, 0), (0.02 + 0.32 * abs(y), 0.02 + 0.32 * abs(x), 0.55))
    give(name, "bin")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("out/props.blend"))
    args = parser.parse_args()
    args.out.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    makers = (switch, tv, fan, door, drawer, cup, postcard, phone, hammer, wood, keyboard, mailbox, waste_bin)
    mammos_blender.register()
    try:
        for number, make in enumerate(makers):
            make(name := make.__name__.replace("_", " ").capitalize(), (3.0 * number, 0, 0))
            bpy.data.objects[name].asset_mark()
    finally:
        mammos_blender.unregister()
    bpy.ops.wm.save_as_mainfile(filepath=str(args.out.absolute()), compress=True)
    print(f"Wrote {args.out}.")


if __name__ == "__main__":
    main()
