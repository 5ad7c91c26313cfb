"""Nothing counts on NumPy's default integer having 64 bits, which it has not on Windows before NumPy 2."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import short_integers


@pytest.mark.parametrize(
    ("line", "overflows"),
    [
        ("(1 << 21) ** np.arange(3)", True),
        ("np.ones(2).astype(int) << 40", True),
        ("np.arange(5000) * 5000 + 1", True),
        ("np.array([[4000, 1]]) @ [1 << 20, 1]", True),
        ("np.arange(5000, dtype=np.int64) * 5000", False),
        ("np.flatnonzero(np.ones(5000)) * 5000", False),
        ("np.arange(3) @ [1, 1 << 21, 1 << 42]", False),
    ],
)
def test_the_check_tells_short_products_from_long_ones(monkeypatch, line, overflows):
    monkeypatch.setattr(short_integers, "found", {})
    exec(short_integers.rewritten(line, "line"), {"np": np})
    assert bool(short_integers.overflows()) == overflows


def test_the_solver_makes_no_large_product_in_32_bits():
    command = [sys.executable, "-m", short_integers.__name__]
    count, *overflows = subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True).splitlines()
    assert int(count.split()[0]) > 0
    assert overflows == []
