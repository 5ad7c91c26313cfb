"""How long an artist waits: enabling the add-on, and each part of a first and a second populate.

python -m benchmarks.extension SCENE.blend CAST.json

Only reading and baking take Blender's own time. The solve, with the worker's start, runs beside it.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy


@contextmanager
def _timed(label: str) -> Iterator[None]:
    wall, own = time.perf_counter(), time.process_time()
    yield
    print(f"{label}: {time.perf_counter() - wall:.2f} s, {time.process_time() - own:.2f} s of Blender's own CPU time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=Path)
    parser.add_argument("cast", type=Path)
    args = parser.parse_args()
    bpy.ops.wm.open_mainfile(filepath=str(args.scene.absolute()))

    with _timed("Enabling"):
        import mammos_blender

        mammos_blender.register()
    from mammos_blender.blender.populate import bake_scene, read_scene
    from mammos_blender.core.work import finished
    from mammos_blender.worker import jobs

    try:
        for run in ("First", "Second"):
            with _timed(f"{run} read"):
                reading = read_scene(mammos_blender.read_cast(args.cast))
            with _timed(f"{run} solve"):
                performance = jobs.call(*reading.problem)
            with _timed(f"{run} bake"):
                finished(bake_scene(reading, performance))
        print("Torch was loaded into Blender." if "torch" in sys.modules else "Torch stayed out of Blender.")
    finally:
        mammos_blender.unregister()


if __name__ == "__main__":
    main()
