"""A furnished flat, cut open like an architect's model: bedroom, living room and kitchen from left to right."""

import math
import random

import bpy
import furniture
from furniture import BRASS, LINEN, MUSTARD, OAK, RUST, SLATE, TEAL, WHITE
from mathutils import Vector
from modelling import Finish, Piece, Vec

WIDTH, DEPTH, HEIGHT = 11.0, 5.6, 2.6  # metres inside the walls, from the origin
PARTITION = 3.6  # x of the bedroom's wall
THICKNESS, BOARD = 0.14, 0.175  # of a wall, and across a floorboard

PLASTER = Finish("Plaster", 0xEDE6DB, 0.9)
BLUSH = Finish("Blush plaster", 0xD5AE98, 0.9)
CUT = Finish("Cut wall", 0x3A3A3E, 0.9)
DAYLIGHT = Finish("Daylight", 0xCFE6FA, glow=1.2)
SAND = Finish("Sand wool", 0xCFC3B0, 1.0)
BOARDS = [Finish(f"Board {number}", colour, 0.4) for number, colour in enumerate((0xB98F62, 0xC29A6C, 0xB1865A))]


def build() -> None:
    """Add the flat, its lights and a camera to the current scene."""
    floor(WIDTH, DEPTH)
    _walls()
    _bedroom()
    _living_room()
    _kitchen()
    daylight()
    aim_camera(eye=(7.9, -8.2, 5.2), target=(5.7, 2.9, 0.62))


def floor(width: float, depth: float) -> None:
    rng, rows = random.Random(0), round(depth / BOARD)
    with Piece("Floor") as piece:
        piece.box(CUT, (width / 2, depth / 2, -0.2), (width + 2 * THICKNESS, depth + 2 * THICKNESS, 0.197))
        for row in range(rows):
            x = -rng.uniform(0, 1.5)
            while x < width:
                start, end = max(x, 0), min(x + 1.8, width)
                base = ((start + end) / 2, (row + 0.5) * depth / rows, -0.02)
                piece.box(rng.choice(BOARDS), base, (end - start, depth / rows, 0.02), 0.002)
                x += 1.8


def wall(start: Vec, end: Vec, height: float, finish: Finish = PLASTER) -> None:
    span = Vector(end) - Vector(start)
    with Piece("Wall", Vector(start) + span / 2, math.degrees(math.atan2(span.y, span.x))) as piece:
        piece.box(finish, (0, 0, 0), (span.length, THICKNESS, height), 0.001)
        piece.box(CUT, (0, 0, height), (span.length, THICKNESS, 0.004), 0.001)
        piece.box(WHITE, (0, 0, 0), (span.length - 0.002, THICKNESS + 0.024, 0.09), 0.002)


def _walls() -> None:
    half = THICKNESS / 2
    wall((-THICKNESS, DEPTH + half), (PARTITION, DEPTH + half), HEIGHT, BLUSH)
    wall((PARTITION, DEPTH + half), (WIDTH + THICKNESS, DEPTH + half), HEIGHT)
    wall((-half, 0), (-half, DEPTH), HEIGHT)
    wall((WIDTH + half, 0), (WIDTH + half, DEPTH), 0.22)
    wall((-THICKNESS, -half), (WIDTH + THICKNESS, -half), 0.22)
    wall((PARTITION, 0), (PARTITION, 0.9), 0.85)
    wall((PARTITION, 2.1), (PARTITION, DEPTH), 0.85)


def window(at: Vec, turn: float, panes: int, curtain: Finish) -> None:
    width = 0.62 * panes
    with Piece("Window", at, turn) as piece:
        piece.box(WHITE, (0, 0, 1.0), (width + 0.06, 0.05, 1.3))
        for pane in range(panes):
            for z, height in ((1.06, 0.8), (1.9, 0.34)):
                piece.box(DAYLIGHT, (0.62 * (pane + 0.5) - width / 2, -0.02, z), (0.56, 0.014, height))
        piece.cone(BRASS, (-width / 2 - 0.45, -0.06, 2.42), (0.012, 0.012), width + 0.9, (0, 90, 0))
        for side in (-1, 1):
            for fold in range(6):
                piece.cone(curtain, (side * (width / 2 + 0.04 + 0.065 * fold), -0.05, 0.1), (0.042, 0.035), 2.3)


def _bedroom() -> None:
    furniture.bed((1.8, 4.48))
    furniture.rug((1.8, 3.3), (2.6, 2.0), LINEN, SAND)
    for x in (0.68, 2.92):
        furniture.chest("Bedside table", (x, 5.38), 0, (0.44, 0.36, 0.56), 2)
        furniture.lamp((x, 5.4, 0.56), 0.42)
    furniture.picture((1.8, DEPTH, 1.35), 0, (0.7, 0.85), TEAL, MUSTARD)
    furniture.chest("Chest of drawers", (0.25, 0.85), 90, (1.2, 0.45, 0.95), 4)
    furniture.plant((0.25, 0.6, 0.95), 0.5)
    window((0, 3.1), 90, 2, LINEN)


def _living_room() -> None:
    furniture.rug((5.75, 3.7), (3.3, 2.5), SAND, LINEN)
    furniture.sofa("Sofa", (5.9, 5.05), 0, 3, TEAL)
    furniture.sofa("Armchair", (4.3, 3.3), 70, 1, MUSTARD)
    furniture.sofa("Armchair", (7.35, 3.3), -95, 1, RUST)
    furniture.coffee_table((5.85, 3.3))
    furniture.bookcase((4.15, 5.42), 0)
    furniture.lamp((7.42, 5.25), 1.6)
    furniture.plant((4.05, 0.4), 1.15)
    window((6.0, DEPTH), 0, 3, SLATE)


def _kitchen() -> None:
    furniture.counter((9.1, 5.29))
    furniture.fridge((10.66, 5.26))
    furniture.island((9.55, 3.45))
    furniture.table("Dining table", (9.5, 1.3), 0, (0.95, 0.9))
    furniture.chair((8.82, 1.3), 90, RUST)
    furniture.chair((10.18, 1.3), -90, MUSTARD)
    with Piece("Tray", (9.05, 5.38, 0.92)) as piece:
        piece.box(OAK, (0, 0, 0), (0.3, 0.2, 0.015))
        piece.cone(TEAL, (0, 0, 0.015), (0.07, 0.05), 0.18)


def daylight() -> None:
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.use_nodes = True
    inputs = scene.world.node_tree.nodes["Background"].inputs
    inputs["Color"].default_value, inputs["Strength"].default_value = (0.86, 0.9, 1.0, 1.0), 0.7
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.color, sun.data.angle = 2.2, (1.0, 0.93, 0.82), math.radians(12)
    sun.location, sun.rotation_euler = (WIDTH, 0, 4), (math.radians(48), 0, math.radians(55))
    scene.collection.objects.link(sun)


def aim_camera(eye: Vec, target: Vec) -> None:
    camera = bpy.context.scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.location, camera.rotation_euler = eye, (Vector(eye) - Vector(target)).to_track_quat("Z", "Y").to_euler()
    camera.data.lens = 36
    bpy.context.scene.collection.objects.link(camera)
