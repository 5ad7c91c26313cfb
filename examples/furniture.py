"""The demo's furniture. Each piece stands with its middle at `at`, and looks along -Y until it is turned."""

import random
from itertools import product

from modelling import Finish, Piece, Vec

OAK = Finish("Oak", 0xC49A68, 0.45)
WALNUT = Finish("Walnut", 0x6B462C, 0.4)
WHITE = Finish("White paint", 0xF1EEE8, 0.45)
LINEN = Finish("Linen", 0xEEE8DD, 0.95)
TEAL = Finish("Teal wool", 0x3F7078, 0.95)
MUSTARD = Finish("Mustard wool", 0xD39A36, 0.95)
RUST = Finish("Rust wool", 0xB25A3C, 0.95)
SLATE = Finish("Slate wool", 0x7C8FA6, 0.95)
SAGE = Finish("Sage paint", 0x7F9680, 0.5)
STONE = Finish("Stone", 0xE6E3DD, 0.25)
STEEL = Finish("Steel", 0xC4C7CA, 0.35, metallic=0.8)
BRASS = Finish("Brass", 0xC9A35A, 0.35, metallic=1)
BLACK = Finish("Black", 0x222326, 0.35)
CLAY = Finish("Clay", 0xB9714E, 0.8)
LEAF = Finish("Leaf", 0x3F7538, 0.45)
SHADE = Finish("Lit shade", 0xFFDCA8, 0.9, glow=2.0)


def _legs(piece: Piece, x: float, y: float, height: float) -> None:
    for across, along in product((-x, x), (-y, y)):
        piece.cone(WALNUT, (across, along, 0), (0.015, 0.025), height)


def sofa(name: str, at: Vec, turn: float, places: int, cloth: Finish) -> None:
    """With one place, an armchair. The seat is 0.45 m high."""
    each = 0.68
    width = places * each
    with Piece(name, at, turn) as piece:
        _legs(piece, width / 2 + 0.05, 0.32, 0.15)
        piece.box(cloth, (0, 0, 0.14), (width + 0.1, 0.76, 0.17), 0.025)
        piece.box(cloth, (0, 0.33, 0.14), (width + 0.24, 0.15, 0.64), 0.05)
        for side in (-1, 1):
            piece.box(cloth, (side * (width / 2 + 0.065), 0, 0.14), (0.13, 0.8, 0.47), 0.05)
        for place in range(places):
            x = (place + 0.5) * each - width / 2
            piece.box(cloth, (x, -0.08, 0.3), (each, 0.66, 0.15), 0.045)
            piece.box(cloth, (x, 0.16, 0.44), (each - 0.01, 0.16, 0.44), 0.065, (-13, 0, 0))


def bed(at: Vec) -> None:
    with Piece("Bed", at) as piece:
        _legs(piece, 0.68, 0.95, 0.14)
        piece.box(OAK, (0, 0, 0.13), (1.52, 2.1, 0.16), 0.02)
        piece.box(OAK, (0, 1.07, 0.13), (1.62, 0.06, 0.95), 0.025)
        piece.box(LINEN, (0, 0, 0.27), (1.5, 2.06, 0.23), 0.06)
        piece.box(SLATE, (0, -0.3, 0.3), (1.54, 1.52, 0.21), 0.06)
        piece.box(RUST, (0, -0.68, 0.26), (1.56, 0.45, 0.257), 0.06)
        for x in (-0.36, 0.36):
            piece.box(LINEN, (x, 0.8, 0.47), (0.66, 0.42, 0.11), 0.055, (6, 0, 0))


def chest(name: str, at: Vec, turn: float, size: Vec, drawers: int) -> None:
    width, depth, height = size
    each = (height - 0.18) / drawers
    with Piece(name, at, turn) as piece:
        _legs(piece, width / 2 - 0.05, depth / 2 - 0.05, 0.15)
        piece.box(WALNUT, (0, 0, 0.14), (width, depth, height - 0.14), 0.012)
        for drawer in range(drawers):
            z = 0.165 + drawer * each
            piece.box(OAK, (0, -depth / 2, z), (width - 0.05, 0.02, each - 0.012))
            piece.egg(BRASS, (0, -depth / 2 - 0.02, z + each / 2 - 0.015), (0.03, 0.03, 0.03))


def coffee_table(at: Vec) -> None:
    with Piece("Coffee table", at) as piece:
        _legs(piece, 0.2, 0.2, 0.33)
        piece.cone(WALNUT, (0, 0, 0.32), (0.35, 0.38), 0.03)
        piece.box(RUST, (-0.12, -0.05, 0.35), (0.17, 0.24, 0.025), tilt=(0, 0, 25))
        piece.box(LINEN, (-0.12, -0.05, 0.375), (0.14, 0.2, 0.02), tilt=(0, 0, 10))
        piece.cone(WHITE, (0.16, -0.1, 0.35), (0.03, 0.04), 0.08)


def table(name: str, at: Vec, turn: float, size: Vec) -> None:
    with Piece(name, at, turn) as piece:
        _legs(piece, size[0] / 2 - 0.06, size[1] / 2 - 0.06, 0.715)
        piece.box(OAK, (0, 0, 0.715), (*size, 0.035), 0.01)


def chair(at: Vec, turn: float, cloth: Finish) -> None:
    with Piece("Chair", at, turn) as piece:
        _legs(piece, 0.19, 0.19, 0.41)
        piece.box(cloth, (0, 0, 0.41), (0.45, 0.45, 0.05), 0.02)
        piece.box(cloth, (0, 0.21, 0.44), (0.43, 0.04, 0.42), 0.018, (-7, 0, 0))


def bookcase(at: Vec, turn: float) -> None:
    rng = random.Random(0)
    with Piece("Bookcase", at, turn) as piece:
        for x in (-0.45, 0.45):
            piece.box(OAK, (x, 0, 0), (0.025, 0.3, 1.88))
        for shelf in range(6):
            piece.box(OAK, (0, 0, 0.06 + 0.36 * shelf), (0.9, 0.3, 0.025))
        for shelf in range(5):
            x = rng.uniform(-0.42, -0.2)
            for _ in range(rng.randint(8, 13)):
                cover, size = rng.choice((TEAL, RUST, LINEN, MUSTARD, SLATE)), (0.04, 0.2, rng.uniform(0.19, 0.28))
                piece.box(cover, (x + 0.02, 0, 0.085 + 0.36 * shelf), size, 0.003)
                x += 0.044


def lamp(at: Vec, height: float) -> None:
    radius = 0.08 + 0.08 * height
    with Piece("Lamp", at) as piece:
        piece.cone(BRASS, (0, 0, 0), (0.65 * radius, 0.6 * radius), 0.02)
        piece.cone(BRASS, (0, 0, 0), (0.01, 0.01), height - radius)
        piece.cone(SHADE, (0, 0, height - 1.4 * radius), (radius, 0.7 * radius), 1.4 * radius)


def plant(at: Vec, height: float) -> None:
    with Piece("Plant", at) as piece:
        piece.cone(CLAY, (0, 0, 0), (0.1 * height, 0.135 * height), 0.27 * height)
        piece.cone(WALNUT, (0, 0, 0.27 * height), (0.012 * height, 0.004 * height), 0.52 * height)
        for leaf in range(22):
            share = leaf / 21
            base, size = (0, 0, (0.34 + 0.42 * share) * height), (0.11 * height, 0.012 * height, 0.27 * height)
            piece.egg(LEAF, base, size, (72 - 55 * share, 0, 137.5 * leaf))


def picture(at: Vec, turn: float, size: Vec, first: Finish, second: Finish) -> None:
    """`at` is the middle of its lower edge, on the wall."""
    width, height = size
    with Piece("Picture", at, turn) as piece:
        piece.box(WALNUT, (0, -0.015, 0), (width, 0.03, height))
        piece.box(LINEN, (0, -0.03, 0.025), (width - 0.05, 0.006, height - 0.05))
        piece.box(first, (-0.1 * width, -0.033, 0.15 * height), (0.45 * width, 0.004, 0.42 * height))
        piece.cone(second, (0.1 * width, -0.033, 0.6 * height), (0.25 * width,) * 2, 0.004, (90, 0, 0))


def rug(at: Vec, size: Vec, border: Finish, field: Finish) -> None:
    with Piece("Rug", at) as piece:
        piece.box(border, (0, 0, 0), (*size, 0.004))
        piece.box(field, (0, 0, 0), (size[0] - 0.2, size[1] - 0.2, 0.005))


def _cabinets(piece: Piece, doors: int, depth: float) -> None:
    width = 0.6 * doors
    piece.box(BLACK, (0, 0.03, 0), (width - 0.04, depth - 0.1, 0.1))
    piece.box(SAGE, (0, 0, 0.1), (width, depth, 0.78))
    piece.box(STONE, (0, -0.01, 0.88), (width + 0.03, depth + 0.05, 0.04))
    for door in range(doors):
        x = 0.6 * (door + 0.5) - width / 2
        for z, height in ((0.11, 0.56), (0.68, 0.19)):
            piece.box(SAGE, (x, -depth / 2, z), (0.585, 0.03, height))
            piece.box(BRASS, (x, -depth / 2 - 0.025, z + height - 0.07), (0.18, 0.015, 0.015))


def counter(at: Vec) -> None:
    """Four cabinets with a sink and a hob, under a shelf and a hood."""
    with Piece("Counter", at) as piece:
        _cabinets(piece, 4, 0.6)
        piece.box(STONE, (0, 0.295, 0.92), (2.4, 0.015, 0.55))
        piece.box(STEEL, (-0.6, -0.02, 0.915), (0.55, 0.4, 0.008))
        piece.cone(BRASS, (-0.6, 0.22, 0.92), (0.014, 0.014), 0.3)
        piece.cone(BRASS, (-0.6, 0.23, 1.21), (0.012, 0.012), 0.2, (95, 0, 0))
        piece.box(BLACK, (0.6, -0.02, 0.915), (0.58, 0.48, 0.01))
        piece.cone(RUST, (0.48, -0.08, 0.925), (0.1, 0.11), 0.12)
        piece.box(STEEL, (0.6, 0.1, 1.72), (0.62, 0.4, 0.06))
        piece.box(STEEL, (0.6, 0.18, 1.78), (0.26, 0.24, 0.8))
        for z, things in ((1.55, (WHITE, WHITE, TEAL, MUSTARD, WHITE)), (1.92, (CLAY, SLATE, WHITE))):
            piece.box(OAK, (-0.52, 0.18, z), (1.2, 0.24, 0.03))
            for index, finish in enumerate(things):
                piece.cone(finish, (-0.98 + 0.21 * index, 0.18, z + 0.03), (0.05, 0.06), 0.1 + 0.06 * (index % 2))


def island(at: Vec) -> None:
    with Piece("Island", at) as piece:
        _cabinets(piece, 2, 0.7)
        piece.box(OAK, (0.25, 0, 0.92), (0.4, 0.26, 0.02), tilt=(0, 0, -15))
        piece.cone(WHITE, (-0.28, 0, 0.92), (0.07, 0.15), 0.06)
        for x, y in ((-0.33, -0.03), (-0.24, -0.04), (-0.28, 0.05)):
            piece.egg(MUSTARD, (x, y, 0.955), (0.085, 0.085, 0.08))


def fridge(at: Vec) -> None:
    with Piece("Fridge", at) as piece:
        piece.box(BLACK, (0, 0.02, 0), (0.6, 0.58, 1.8))
        for z, height in ((0.03, 0.62), (0.66, 1.16)):
            piece.box(WHITE, (0, 0, z), (0.64, 0.64, height), 0.03)
            piece.box(STEEL, (-0.24, -0.335, z + 0.2), (0.02, 0.025, 0.32))
