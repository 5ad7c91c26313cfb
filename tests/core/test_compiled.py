"""Compiled loops are read from disk, unless what is there has been damaged."""

import importlib.util
import sys

import numba
import numpy as np
import pytest
from numba.core import caching, event

from mammos_blender.core import compiled

SOURCE = """
from mammos_blender.core.compiled import Floats1, kernel

@kernel
def twice_the_first(values: Floats1) -> float:
    return 2 * values[0]
"""


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Uses the loop as a new process would, and says whether it had to be compiled."""
    (path := tmp_path / "loops.py").write_text(SOURCE)
    monkeypatch.setattr(compiled, "_loaders", [])
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def use():
        spec = importlib.util.spec_from_file_location("loops", path)
        monkeypatch.setitem(sys.modules, "loops", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        with event.install_recorder("numba:compile") as recorder:
            assert module.twice_the_first(np.array([4.0])) == 8
        return bool(recorder.buffer)

    return use


def with_a_hole(data):
    """In the machine code, where unpickling notices nothing."""
    return data[:300] + bytes(200) + data[500:]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [("nbi", lambda _: b""), ("nbc", lambda data: data[:100]), ("nbc", with_a_hole), ("sha256", lambda _: b"")],
)
def test_a_damaged_file_is_made_again_once(compiles, tmp_path, suffix, damage):
    assert compiles() and not compiles()
    [path] = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert compiles() and not compiles()


def test_a_full_disk_only_costs_time(compiles, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "save", full)
    assert compiles() and compiles()
