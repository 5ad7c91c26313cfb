"""Bake one solved cast with a key on every frame and with reduced keys, and compare what Blender plays.

python -m benchmarks.keys SCENE.blend CAST.json [--tolerances MM ...]
"""

import argparse
import time
from pathlib import Path

import bpy
import numpy as np

from mammos_blender.blender import addon
from mammos_blender.blender.bake.keyframes import curves_of
from mammos_blender.blender.bake.tweak_layer import motion_of
from mammos_blender.blender.blend_files import open_scene
from mammos_blender.blender.populate import Snapshot, bake_scene, read_scene
from mammos_blender.blender.rigs.rig_reading import read_bones
from mammos_blender.body.skeleton import JOINTS, pair
from mammos_blender.cast.json_files import read_cast
from mammos_blender.core.numeric import Floats, length
from mammos_blender.core.work import finished
from mammos_blender.job.performance import Performance
from mammos_blender.pipeline import perform

STILL = 0.01  # metres a second; an ankle or a toe that is slower with every key counts as planted


def play(reading: Snapshot, performance: Performance, tolerance: float) -> tuple[int, Floats, float]:
    """The number of keys on bones, the joints as (frames, people, 55, 3), and the CPU seconds of the bake."""
    stored, began = bpy.context.scene.mammos_bodies, time.process_time()
    stored.reduce_keys, stored.key_tolerance = tolerance > 0, tolerance
    report = finished(bake_scene(reading, performance))
    seconds, frames = time.process_time() - began, range(report.frame_start, report.frame_end + 1)
    rigs = [bpy.data.objects[person.armature] for person in report.people]
    keys = sum(len(curve.keyframe_points) for rig in rigs for curve in curves_of(motion_of(rig)))
    joints = np.array([[*read_bones(rig, list(JOINTS), frames).values()] for rig in rigs])[..., :3, 3]
    return keys, np.moveaxis(joints, 2, 0), seconds


def compare(reading: Snapshot, performance: Performance, tolerances: list[float]) -> None:
    render, (all_keys, exact, seconds) = bpy.context.scene.render, play(reading, performance, 0)

    def speeds(joints: Floats) -> Floats:
        return length(np.diff(joints[:, :, pair("ankle") + pair("foot")], axis=0)) * render.fps / render.fps_base

    def row(label: str, keys: int, joints: Floats, seconds: float) -> None:
        slide, error = 100 * speeds(joints)[speeds(exact) < STILL], 1000 * length(joints - exact).max()
        figures = f"{all_keys / keys:.1f} | {error:.1f} | {slide.mean():.2f}, {slide.max():.1f} | {seconds:.1f}"
        print(f"| {label} | {keys:,} | {figures} |")

    print(f"{exact.shape[1]} people, {len(exact)} frames\n")
    print("| Tolerance | Keys | Times fewer | Worst joint, mm | Planted feet, mean and worst cm/s | Bake, CPU s |")
    print("| --- " * 6 + "|")
    row("Off", all_keys, exact, seconds)
    for tolerance in tolerances:
        row(f"{tolerance:g} mm", *play(reading, performance, tolerance))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("cast", type=Path)
    parser.add_argument("--tolerances", type=float, nargs="+", default=[2, 5, 10])
    arguments = parser.parse_args()
    open_scene(arguments.scene)
    with addon.registered():
        reading = read_scene(read_cast(arguments.cast))
        compare(reading, perform(reading.geometry, reading.cast, reading.settings), arguments.tolerances)


if __name__ == "__main__":
    main()
