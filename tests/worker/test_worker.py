"""Solving in the worker process: it stays warm, and no mishap there touches the scene."""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import bpy
import numba
import numpy as np
import pytest

import mammos_blender
from mammos_blender import Cast, Person, PopulateError, Step, pipeline
from mammos_blender.blender.populate import bake_scene, read_scene
from mammos_blender.body.packing import packed
from mammos_blender.core.errors import StepError
from mammos_blender.core.work import finished
from mammos_blender.job.performance import Movement, Performance
from mammos_blender.job.settings import Settings
from mammos_blender.worker import jobs, warming
from tests.support import rooms
from tests.support.stage import add_mesh, inventory

CAST = Cast((Person("Ada", (Step("stand", seconds=0.5),)),))
PROBLEM = ("pipeline.perform", rooms.room(3, 3), CAST, Settings())


@pytest.fixture(autouse=True, scope="module")
def scratch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scratch")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(jobs.IN_PROCESS, raising=False)
        patch.setattr(tempfile, "tempdir", str(folder))
        jobs.stop()
        yield folder
    jobs.stop()
    assert not list(folder.glob("mammos-*"))


@pytest.fixture
def room(scene, scratch):
    """A scene that must be left as it is, with no scratch files behind but a living worker's progress."""
    add_mesh(PROBLEM[1])
    before = inventory(), scene.frame_end
    yield
    assert (inventory(), bpy.context.scene.frame_end) == before
    assert [path.name for path in scratch.glob("mammos-*/*")] in ([], ["progress"])
    assert jobs.running() is None


def test_the_worker_tells_its_stages_and_gives_what_the_pipeline_gives():
    began, job, told = time.time(), jobs.Job(*PROBLEM), []
    while (performance := job.poll()) is None:
        told.append(job.progress)
        time.sleep(0.002)
    seconds = time.time() - began
    assert len(set(told)) >= 3
    assert [share for _, share in told] == sorted(share for _, share in told)
    expected = pipeline.perform(*PROBLEM[1:]).roles[0].motion
    np.testing.assert_array_equal(performance.roles[0].motion.turns, packed(expected).turns)
    np.testing.assert_allclose(performance.roles[0].motion.rotations, expected.rotations, atol=1e-6)
    stages = jobs.last_stages()
    assert {stage for stage, _ in told} <= {stage.name for stage in stages}
    assert 0.5 * seconds < sum(stage.seconds for stage in stages) < seconds
    assert sys.platform != "linux" or 1e8 < stages[-1].peak_memory < 2e9


def test_a_first_run_says_that_it_compiles(monkeypatch):
    said = threading.Event()
    monkeypatch.setattr(warming, "load_kernels", lambda _: None)
    warming.Loading().wait(said.set)
    assert not said.is_set()
    monkeypatch.setattr(warming, "load_kernels", lambda _: (numba.njit(lambda: 1)(), said.wait(5)))
    warming.Loading().wait(said.set)
    assert said.is_set()


def test_a_refusal_keeps_its_type_and_the_worker_stays_warm(room):
    worker = jobs.start()
    with pytest.raises(StepError, match=r"Ada, step 1 \(lie\)"):
        mammos_blender.populate(Cast((Person("Ada", (Step("lie"),)),)))
    assert jobs.start() is worker


def test_a_reply_that_windows_still_holds_is_waited_for(monkeypatch):
    refusals, usual = [PermissionError(13, "Permission denied")] * 2, Path.open

    def held(path, *arguments, **options):
        if path.name == "reply" and path.exists() and refusals:
            raise refusals.pop()
        return usual(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", held)
    assert jobs.call("core.numeric.frames", 2.0) == 60
    assert not refusals


def test_a_fault_in_the_solver_comes_with_its_traceback():
    with pytest.raises(RuntimeError, match=r"(?s)not in the scene.*Traceback.*TypeError"):
        jobs.call("pipeline.perform")


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_no_room_for_the_reply(room):
    import resource

    resource.prlimit(jobs.start().process.pid, resource.RLIMIT_FSIZE, (1000, 1000))
    with pytest.raises(PopulateError, match="Free some disk space"):
        mammos_blender.populate(CAST)


def test_no_room_for_the_request(room, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(pickle, "dump", full)
    with pytest.raises(PopulateError, match="Free some disk space"):
        mammos_blender.populate(CAST)


def test_a_killed_worker_is_an_error_and_is_replaced(room, monkeypatch):
    process = jobs.start().process
    monkeypatch.setattr(jobs.time, "sleep", lambda _: process.kill())
    with pytest.raises(PopulateError, match=r"crashed or was killed .* Free some memory"):
        mammos_blender.populate(CAST)
    assert jobs.start().usable


def test_a_worker_whose_folder_was_swept_away_is_replaced(scratch):
    worker = jobs.start()
    shutil.rmtree(next(scratch.glob("mammos-*")))
    assert jobs.start() is not worker
    assert worker.process.poll() is not None


def test_one_job_runs_at_a_time_and_cancelling_ends_the_process(room):
    process, job = jobs.start().process, jobs.Job(*PROBLEM)
    with pytest.raises(PopulateError, match="is busy"):
        mammos_blender.populate(CAST)
    job.cancel()
    assert process.poll() is not None


def test_a_chair_that_is_deleted_during_the_solve_stops_the_bake(room, addon):
    reading, pulled = read_scene(CAST), Movement("Chair", 0, 0, np.eye(4)[None])
    with pytest.raises(PopulateError, match='"Chair" was removed or renamed'):
        finished(bake_scene(reading, Performance((), (pulled,))))


def test_a_python_without_torch_is_named(room, monkeypatch):
    jobs.stop()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "path", [path for path in sys.path if "-packages" not in path])
        jobs.start()
    with pytest.raises(PopulateError, match=r"The solver cannot load: No module named .* Install the zip"):
        mammos_blender.populate(CAST)


def test_a_worker_whose_blender_has_died_ends_and_leaves_nothing(tmp_path):
    script = """if True:
        import time
        from mammos_blender import Crowd
        from mammos_blender.job.settings import Settings
        from mammos_blender.worker import jobs
        from tests.support import rooms
        job = jobs.Job("crowd.filling.fill", rooms.room(30, 30), Crowd(100, 300), Settings())
        while not job.progress[0].startswith("Reading"):
            assert job.poll() is None
            time.sleep(0.01)
        print("At work", flush=True)
        time.sleep(600)
    """
    variables = os.environ | dict.fromkeys(("TMPDIR", "TEMP"), str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=variables, text=True) as blender:
        said, files = blender.stdout.readline(), list(tmp_path.iterdir())
        blender.kill()
        blender.communicate(timeout=30)  # its output ends when the worker, which shares it, has too
    assert said == "At work\n" and files
    assert not list(tmp_path.iterdir())


def test_torch_never_loads_into_blender():
    script = """if True:
        import sys, bpy, mammos_blender as mammos
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.ops.mesh.primitive_plane_add(size=3)
        report = mammos.populate(mammos.Cast((mammos.Person("Ada", (mammos.Step("stand", seconds=0.5),)),)))
        print(report.people[0].armature, "torch" in sys.modules)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300, check=True)
    assert "Ada.rig False" in done.stdout


def test_a_crowd_is_the_same_from_the_workers_lanes_as_from_one_thread(monkeypatch):
    cast = Cast(tuple(Person(f"P{number}", (Step("stand", seconds=9),)) for number in range(8)))
    jobs.stop()
    monkeypatch.setenv("MAMMOS_THREADS", "2")
    shared = jobs.call("pipeline.perform", rooms.room(9, 9), cast, Settings())
    jobs.stop()
    monkeypatch.setenv("MAMMOS_THREADS", "1")
    for theirs, ours in zip(shared.roles, pipeline.perform(rooms.room(9, 9), cast, Settings()).roles, strict=True):
        np.testing.assert_array_equal(theirs.motion.turns, packed(ours.motion).turns)
