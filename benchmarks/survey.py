"""What is found in a scene, and the CPU time of reading it and of asking its distance field.

python -m benchmarks.survey SCENE.blend
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import bpy
import numpy as np

from mammos_blender.blender.files import open_scene
from mammos_blender.blender.read import read_geometry
from mammos_blender.numeric import unit
from mammos_blender.scene.floor import walkable
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import CELL

T = TypeVar("T")


def timed(name: str, work: Callable[[], T]) -> T:
    start = time.process_time()
    result = work()
    print(f"{name}: {time.process_time() - start:.1f} s")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    open_scene(parser.parse_args().scene)
    geometry, _ = read_geometry(bpy.context.evaluated_depsgraph_get(), set())
    scene = timed(f"survey of {len(geometry.triangles)} triangles", lambda: survey(geometry))
    floor, field, rng = scene.floor, scene.field, np.random.default_rng(0)
    print(f"{walkable(floor).sum() * CELL**2:.0f} m² walkable in {floor.region.max() + 1} regions")
    print(f"{len(scene.seats)} seats on {len({seat.piece for seat in scene.seats})} pieces of furniture")
    print(f"{sum(not bed.sofa for bed in scene.beds)} beds and {sum(bed.sofa for bed in scene.beds)} sofas to lie on")

    spots = rng.choice(floor.positions[walkable(floor)], (500, 1))
    bodies = spots + rng.uniform((-0.5, -0.5, 0), (0.5, 0.5, 1.8), (500, 1000, 3))
    timed("500,000 distances, all over the floor", lambda: field.distance(bodies))
    if scene.seats:
        edges = rng.choice(np.array([seat.edge for seat in scene.seats]), (10, 1))
        near = edges + rng.uniform((-0.4, -0.4, -0.1), (0.4, 0.4, 0.3), (10, 20_000, 3))
        ends = near + 0.25 * unit(rng.normal(size=near.shape))
        timed("200,000 nearest points, round seats", lambda: field.nearest(near, 0.15))
        timed("200,000 rays of 25 cm, round seats", lambda: field.cast(near, ends))


if __name__ == "__main__":
    main()
