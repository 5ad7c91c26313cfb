"""How near hands come to switches and cups at random places and heights, and what a `use` step costs.

python -m benchmarks.reach [--rounds 8]

Distances are read from the baked file, after it has been saved and opened again.
"""

import argparse
import tempfile
import time
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Vector

import mammos_blender
from mammos_blender import Cast, Person, Step
from mammos_blender.cast.appearance import Appearance
from mammos_blender.job.report import StepReport

HALF = 2.0  # metres from the middle of the room to its walls
RADIUS, TALL = 0.036, 0.11  # of a cup
PLATE = (0.08, 0.016, 0.08)  # a switch
HEIGHTS = (0.3, 1.8)
STATURES = (1.55, 1.95)


@dataclass(frozen=True)
class Errors:
    """Metres."""

    press: float  # from the tip of the index finger to the middle of the switch's face, as it goes on
    grasp: float  # from the cup's side to the furthest of the tips of thumb, index and middle finger, as it first moves
    drift: float  # of any corner of the cup's box in the wrist's space, at whole and half frames
    jump: float  # of the cup, in the first frame in which it moves
    landing: float  # from its base to the pin, once it is put down


def _box(name: str, place: Matrix, size: tuple[float, float, float]) -> bpy.types.Object:
    bpy.ops.mesh.primitive_cube_add(size=1)
    obj = bpy.context.object
    obj.name, obj.matrix_world = name, place @ Matrix.Diagonal((*size, 1))
    return obj


def build(rng: np.random.Generator, switch_height: float, cup_height: float) -> Cast:
    """A room at any angle, with a switch on one wall and a shelf on each of two others."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    turn = rng.uniform(0, 2 * np.pi)
    walls = [Matrix.Rotation(turn + side * np.pi / 2, 4, "Z") @ Matrix.Translation((0, HALF, 0)) for side in range(4)]
    _box("Floor", Matrix.Rotation(turn, 4, "Z") @ Matrix.Translation((0, 0, -0.05)), (2 * HALF, 2 * HALF, 0.1))
    for wall in walls:
        _box("Wall", wall @ Matrix.Translation((0, 0.05, 1.3)), (2 * HALF, 0.1, 2.6))
    spots = []
    for wall, height in zip(walls[1:], (cup_height - TALL / 2, rng.uniform(0.4, 1.4)), strict=False):
        shelf = wall @ Matrix.Translation((rng.uniform(-1, 1), -0.15, height))
        _box("Shelf", shelf @ Matrix.Translation((0, 0, -0.01)), (0.7, 0.3, 0.02))
        spots.append(shelf @ Vector((rng.uniform(-0.2, 0.2), rng.uniform(-0.09, -0.03), 0)))
    _box("Switch", walls[0] @ Matrix.Translation((rng.uniform(-1.4, 1.4), -PLATE[1] / 2, switch_height)), PLATE)
    bpy.ops.mammos.behavior_add(kind="switch")
    bpy.ops.mesh.primitive_cylinder_add(radius=RADIUS, depth=TALL, location=spots[0] + Vector((0, 0, TALL / 2)))
    bpy.context.object.name, bpy.context.object.rotation_euler.z = "Cup", rng.uniform(0, 2 * np.pi)
    bpy.ops.mammos.behavior_add(kind="cup")
    uses = Step("use", object="Switch"), Step("use", object="Cup")
    down = Step("use", object="Cup", behavior="put down", at=spots[1].to_tuple())
    return Cast((Person("User", (Step("stand", seconds=0, at=(0, 0, 0)), *uses, down)),))


def measure(rng: np.random.Generator, stature: float, switch_height: float, cup_height: float) -> Errors:
    """The add-on must be registered."""
    (person,) = build(rng, switch_height, cup_height).people
    person = replace(person, appearance=Appearance(height=stature))
    (baked,) = mammos_blender.populate(Cast((person,)), seed=int(rng.integers(1000))).people
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=(path := str(Path(folder) / "baked.blend")))
        bpy.ops.wm.open_mainfile(filepath=path)
    return _read(bpy.data.objects[baked.armature], baked.steps, Vector(person.steps[-1].at))


def _read(rig: bpy.types.Object, steps: tuple[StepReport, ...], pin: Vector) -> Errors:
    scene, switch, cup = bpy.context.scene, bpy.data.objects["Switch"], bpy.data.objects["Cup"]
    for mesh in rig.children:
        mesh.hide_viewport = True

    def tip(finger: str) -> Vector:
        return rig.matrix_world @ rig.pose.bones[f"right_{finger}3"].tail

    for frame in range(steps[1].start, steps[1].end):
        scene.frame_set(frame)
        if switch["mammos_state"]:
            break
    press = (tip("index") - switch.matrix_world @ Vector((0, -0.5, 0))).length

    corners, places, in_hand, gaps = (
        list(product((-RADIUS, RADIUS), (-RADIUS, RADIUS), (-TALL / 2, TALL / 2))),
        [],
        [],
        [],
    )
    for half in range(2 * steps[2].start, 2 * steps[3].end + 1):
        scene.frame_set(half // 2, subframe=half % 2 / 2)
        places.append(cup.matrix_world.translation.copy())
        held = (rig.matrix_world @ rig.pose.bones["right_wrist"].matrix).inverted() @ cup.matrix_world
        in_hand.append([held @ Vector(corner) for corner in corners])
        tips = np.array([cup.matrix_world.inverted() @ tip(finger) for finger in ("thumb", "index", "middle")])
        gaps.append(np.hypot(np.hypot(*tips.T[:2]) - RADIUS, (np.abs(tips[:, 2]) - TALL / 2).clip(0)).max())
    moves = np.linalg.norm(np.diff(places, axis=0), axis=1)
    first, last = np.flatnonzero(moves > 1e-4)[[0, -1]]
    carried = np.array(in_hand[first : last + 1])
    drift = np.linalg.norm(carried - carried[0], axis=-1).max()
    landing = (places[-1] - Vector((0, 0, TALL / 2)) - pin).length
    return Errors(press, float(gaps[first]), float(drift), float(moves[first : first + 2].sum()), landing)


def seconds_per_use(rng: np.random.Generator) -> tuple[float, float]:
    """Wall and CPU seconds that each `use` adds to a run: against the same cast without it, and its walk."""
    whole = build(rng, *rng.uniform(*HEIGHTS, 2))
    (person,) = whole.people
    bare, times = Cast((replace(person, steps=person.steps[:1]),)), []
    for cast in (bare, bare, whole):  # the first warms up
        start = time.perf_counter(), time.process_time()
        mammos_blender.populate(cast)
        times.append(np.subtract((time.perf_counter(), time.process_time()), start))
    return tuple((times[2] - times[1]) / (len(person.steps) - 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=8, help="rooms, half with a short body and half with a tall one")
    rounds, rng = parser.parse_args().rounds, np.random.default_rng(0)
    heights = np.linspace(*HEIGHTS, (rounds + 1) // 2).repeat(2)
    mammos_blender.register()
    try:
        print("stature  switch   cup | mm: press  grasp  drift   jump  landing")
        for stature, height in zip(STATURES * rounds, heights, strict=False):
            errors = measure(rng, stature, other := sum(HEIGHTS) - height, height)
            figures = "".join(f"{1000 * value:7.1f}" for value in vars(errors).values())
            print(f"{stature:7.2f} {other:7.2f} {height:5.2f} |   {figures}", flush=True)
        wall, cpu = np.median([seconds_per_use(rng) for _ in range(3)], axis=0)
        print(f"A use step, with the walk to it, adds {wall:.2f} s ({cpu:.2f} s of this process's CPU).")
    finally:
        mammos_blender.unregister()


if __name__ == "__main__":
    main()
