"""Compile every loop, on two processes: into Numba's cache, or with a folder for a zip to carry.

python -m tools.kernels [FOLDER]
"""

import importlib
import multiprocessing
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROCESSES = 2
OLDEST_CPU = {"NUMBA_CPU_NAME": "x86-64-v2", "NUMBA_CPU_FEATURES": ""}  # that Blender itself runs on


def _compile(number: int, folder: Path | None) -> None:
    os.environ.update(OLDEST_CPU if folder else {})
    from mammos_blender.core import compiled

    for path in sorted((ROOT / "mammos_blender").rglob("*.py")):
        if re.search(rb"^@kernel", path.read_bytes(), re.MULTILINE):
            importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    if folder:
        compiled.precompile(folder, slice(number, None, PROCESSES))
    else:
        compiled.load_kernels(number / PROCESSES)


if __name__ == "__main__":
    with ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(_compile, range(PROCESSES), [Path(sys.argv[1]) if sys.argv[1:] else None] * PROCESSES))
