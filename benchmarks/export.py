"""How long a populated scene takes to export in each format.

python -m benchmarks.export POPULATED.blend
"""

import argparse
import tempfile
import time
from pathlib import Path

import bpy

import mammos_blender
from mammos_blender.blender.blend_files import open_scene


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    open_scene(parser.parse_args().scene)
    scene = bpy.context.scene
    print(f"{sum(bool(obj.pose) for obj in scene.objects)} people, {scene.frame_end - scene.frame_start + 1} frames")
    for suffix in (".glb", ".fbx", ".usdc"):
        with tempfile.TemporaryDirectory() as folder:
            began, cpu = time.perf_counter(), time.process_time()
            mammos_blender.export(path := Path(folder, f"take{suffix}"))
            seconds = f"{time.perf_counter() - began:.1f} s, {time.process_time() - cpu:.1f} s of CPU"
            print(f"{suffix}: {seconds}, {path.stat().st_size / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
