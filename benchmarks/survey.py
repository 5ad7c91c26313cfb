"""The time and memory of reading a scene, as it is and made larger; and the CPU time of asking its distance field.

python -m benchmarks.survey SCENE.blend [--rows NUMBER ...]

Each row is read in a fresh process, whose peak memory is given. That needs Linux or macOS.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from mammos_blender.core.compiled import load_kernels
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import UP, unit
from mammos_blender.scene.floor.walkable import walkable
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import CELL, Geometry

from .enlarge import copied, refined

DENSE = 500_000  # triangles


def _in_rows(geometry: Geometry, places: list[tuple[float, float]]) -> Geometry:
    """Copies side by side, at places counted in the scene's own length and width."""
    size = np.ptp(geometry.vertices, axis=0) * (1 - UP) + 0.5
    return copied(geometry, np.pad(places, ((0, 0), (0, 1))) * size)


ROWS: dict[str, Callable[[Geometry], Geometry]] = {
    "as it is": lambda scene: scene,
    "meshed more finely": lambda scene: refined(scene, DENSE),
    "ten times those triangles": lambda scene: refined(scene, 10 * DENSE),
    "ten copies in a block": lambda scene: _in_rows(scene, [(i % 2, i // 2) for i in range(10)]),
    "ten copies along a diagonal": lambda scene: _in_rows(scene, [(i, i) for i in range(10)]),
    "two copies 300 m apart on 10 km of ground": lambda scene: copied(
        scene, np.array([(0.0, 0, 0), (212, 212, 0)]), 1e4
    ),
    "past the limit: stretched, and nine storeys high": lambda scene: copied(
        Geometry(scene.vertices * (3, 3, 1), scene.triangles), np.arange(9.0)[:, None] * 4 * UP
    ),
}


def _peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def _read(path: Path) -> Geometry:
    import bpy

    from mammos_blender.blender.blend_files import open_scene
    from mammos_blender.blender.read.scene_geometry import read_geometry

    open_scene(path)
    start = time.perf_counter()
    geometry, _ = read_geometry(bpy.context.evaluated_depsgraph_get(), set())
    print(f"{len(geometry.triangles):,} triangles from Blender: {time.perf_counter() - start:.1f} s", flush=True)
    return geometry


def _row(name: str, original: Geometry) -> str:
    geometry = ROWS[name](original)
    load_kernels()
    wall, cpu = time.perf_counter(), time.process_time()
    try:
        scene = survey(geometry)
        found = f"{walkable(scene.floor).sum() * CELL**2:,.0f} m² walkable, {len(scene.seats)} seats"
    except PopulateError as error:
        found = f"refused: {error}"
    cost = f"{time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} CPU s, {_peak_gigabytes():.2f} GB"
    return f"{name}: {len(geometry.triangles):,} triangles, {cost}; {found}"


def _timed(name: str, work: Callable[[], object]) -> None:
    start = time.process_time()
    work()
    print(f"{name}: {time.process_time() - start:.2f} CPU s")


def _ask_field(geometry: Geometry) -> None:
    scene = survey(geometry)
    floor, field, rng = scene.floor, scene.field, np.random.default_rng(0)
    spots = rng.choice(floor.positions[walkable(floor)], (500, 1))
    bodies = spots + rng.uniform((-0.5, -0.5, 0), (0.5, 0.5, 1.8), (500, 1000, 3))
    _timed("500,000 distances, all over the floor", lambda: field.distance(bodies))
    if scene.seats:
        edges = rng.choice(np.array([seat.edge for seat in scene.seats]), (10, 1))
        near = edges + rng.uniform((-0.4, -0.4, -0.1), (0.4, 0.4, 0.3), (10, 20_000, 3))
        ends = near + 0.25 * unit(rng.normal(size=near.shape))
        _timed("200,000 nearest points, round seats", lambda: field.nearest(near, 0.15))
        _timed("200,000 rays of 25 cm, round seats", lambda: field.cast(near, ends))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", choices=range(len(ROWS)), help="only these, and no queries")
    options = parser.parse_args()
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        geometry = fresh.submit(_read, options.scene).result()
        for number, name in enumerate(ROWS):
            if options.rows is None or number in options.rows:
                print(number, fresh.submit(_row, name, geometry).result(), flush=True)
    if options.rows is None:
        _ask_field(geometry)


if __name__ == "__main__":
    main()
