"""Work that is shared among processes."""

import os
import sys
import time

import pytest

from mammos_blender.core.lanes import in_lanes
from mammos_blender.core.seeds import Seeds

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the lanes are threads")


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setenv("MAMMOS_THREADS", "2")
    monkeypatch.delenv("MAMMOS_DEVICE", raising=False)


def slowly(value):
    time.sleep(0.03)
    return value


def test_results_come_in_order_from_two_processes_and_our_objects_stay_themselves():
    seeds = [Seeds(number) for number in range(20)]
    results = in_lanes(lambda each: slowly((each, os.getpid())), seeds)
    assert all(got is given for (got, _), given in zip(results, seeds, strict=True))
    assert len({process for _, process in results}) == 2


def test_the_calls_of_a_lane_that_dies_are_made_again():
    parent = os.getpid()
    assert in_lanes(lambda number: slowly(number) if os.getpid() == parent else os._exit(1), range(8)) == [*range(8)]


def test_an_error_is_raised_and_no_process_is_left():
    with pytest.raises(ZeroDivisionError):
        in_lanes(lambda number: 1 / slowly(number - 5), range(8))
    parent = os.getpid()
    for process in {*in_lanes(lambda _: slowly(os.getpid()), range(8))} - {parent}:
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)
