"""The libraries keep to one thread while we compute, and are the caller's again afterwards."""

import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.linalg  # noqa: F401  for its BLAS
import torch
from threadpoolctl import threadpool_info, threadpool_limits

from mammos_blender import PopulateError
from mammos_blender.body.wardrobe import catalogue
from mammos_blender.core.threads import THREADS, repeatable, side_by_side


def counts(*_):
    """In this thread. The libraries are asked first, since asking torch makes it set them."""
    libraries = [library for library in threadpool_info() if "stubs" not in library["filepath"]]  # which always say 1
    return {library["num_threads"] for library in libraries} | {torch.get_num_threads()}


@pytest.fixture(autouse=True)
def three_threads():
    """As a calling script may have set them."""
    before = torch.get_num_threads()
    with threadpool_limits(3):
        torch.set_num_threads(3)
        yield
        assert counts() == {3}
        torch.set_num_threads(before)


@pytest.mark.parametrize("threads", "13")
def test_each_of_our_threads_is_limited(monkeypatch, threads):
    monkeypatch.setenv(THREADS, threads)
    assert side_by_side(counts, range(6)) == [{1}] * 6


def test_the_limit_outlasts_an_inner_block_but_not_an_error():
    with pytest.raises(PopulateError), repeatable():
        side_by_side(counts, range(2))
        assert counts() == {1}
        raise PopulateError


def test_long_sums_come_out_as_on_one_thread():
    values = np.random.default_rng(0).normal(size=10**6)

    def sums():
        return float(values @ values), float(torch.from_numpy(values).sum())

    limited = repeatable()(sums)()
    with threadpool_limits(1):
        assert limited == sums()


def test_clothes_are_tailored_on_one_thread(monkeypatch):
    def stop(_):
        raise PopulateError(counts())

    monkeypatch.setattr(catalogue, "make_template", stop)
    with pytest.raises(PopulateError, match=r"^\{1\}$"):
        catalogue._tailor(True)


def test_a_blas_that_loads_inside_the_block_is_limited_too():
    script = """if True:
        from threadpoolctl import threadpool_info
        from mammos_blender.core.threads import repeatable
        with repeatable():
            import scipy.optimize
            print({library["num_threads"] for library in threadpool_info()})
    """
    variables = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", script], env=variables, text=True).strip() == "{1}"
