"""Batches in real processes that are killed, and on a real Dask cluster on this machine."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from mammos_blender.__main__ import main
from mammos_blender.batch import cluster
from mammos_blender.batch.folder import DRAFT
from mammos_blender.blender import blend_files
from mammos_blender.worker import child, jobs
from tests.support import rooms
from tests.support.stage import add_mesh

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
BATCH = ["batch", "room.blend", "--cast", "cast.json", "--out", "out"]
PATIENCE = 300  # seconds; the first populate on a machine compiles its loops


@pytest.fixture
def folder(scene, tmp_path, monkeypatch):
    jobs.stop()  # another test's worker would be taken for one of the batch's
    monkeypatch.chdir(tmp_path)
    add_mesh(rooms.room(3, 3))
    blend_files.save_copy(Path("room.blend"))
    cast = {"people": [{"name": "Ada", "steps": [{"action": "stand", "seconds": 0.5}]}]}
    Path("cast.json").write_text(json.dumps(cast))
    return tmp_path


@pytest.fixture
def start(folder):
    """Starts the command in a process group of its own, as a shell does."""
    started = []

    def run(*options):
        command = [sys.executable, "-m", "mammos_blender", *BATCH, *options]
        started.append(psutil.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True))
        return started[-1]

    yield run
    for process in started:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.stderr.close()
        process.wait()


@pytest.fixture
def dask(folder):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "processes": False}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # for its health check; the dashboard is off
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as running:
        yield running.scheduler_address


def wait_for(condition):
    end = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < end
        time.sleep(0.02)
    return value


def working(parent):
    """The batch's processes under another."""
    found = []
    for process in parent.children(recursive=True):
        with suppress(psutil.Error):
            found += [process] * (child.__file__ in process.cmdline())
    return found


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def reports():
    return {path.name: path.stat().st_mtime_ns for path in Path("out/room").glob("*.json")}


def drafts():
    return [path for path in Path("out").glob(f"{DRAFT}*") if path.is_dir()]


def test_a_crash_fails_one_job_and_a_killed_batch_goes_on_later(start, capsys):
    batch = start("--seeds", "0-99", "--jobs", "1")
    wait_for(lambda: working(batch))[0].kill()
    wait_for(lambda: "seed_0001.json" in reports())
    (second,) = working(batch)
    wait_for(lambda: "seed_0002.json" in reports())
    assert working(batch) == [second]
    batch.kill()
    assert "seed 0 failed: Blender crashed or was killed" in batch.communicate()[1]
    wait_for(lambda: gone(second))
    before = reports()
    assert "seed_0000.json" not in before

    (left := Path("out", f"{DRAFT}left")).mkdir()  # as when the processes are killed with the batch
    (left / "0.part").write_text("half")
    assert main([*BATCH, "--seeds", "0-2"]) == 0
    assert "1 written, 2 already done, 0 failed" in capsys.readouterr().out
    assert reports().items() > before.items()
    assert not list(Path("out").glob(f"{DRAFT}*")) and not working(psutil.Process())
    for name in reports():
        blend_files.open_scene(Path("out/room", name).with_suffix(".blend"))


def test_ctrl_c_ends_every_process_and_leaves_no_draft(start):
    batch = start("--seeds", "0-99", "--jobs", "2")
    processes = wait_for(lambda: len(found := working(batch)) == 2 and found)
    os.killpg(batch.pid, signal.SIGINT)
    said = batch.communicate()[1]
    assert batch.returncode == 130
    assert "Run the same command" in said and "Traceback" not in said
    assert all(map(gone, processes))
    assert not list(Path("out").glob(f"{DRAFT}*"))


def test_a_job_that_takes_too_long_is_given_up(folder, capsys):
    assert main([*BATCH, "--timeout", "0.1"]) == 1
    assert "more than 0.1 seconds" in capsys.readouterr().err
    assert not working(psutil.Process())


def test_a_cluster_does_the_work_and_drops_that_of_a_killed_batch(dask, start, capsys):
    batch = start("--dask", dask, "--seeds", "0-99")
    (process,) = wait_for(lambda: working(psutil.Process()))
    batch.kill()
    wait_for(lambda: gone(process) and not drafts())
    assert not reports()

    Path("bad.blend").write_text("not a scene")
    assert main(["batch", "bad.blend", *BATCH[1:], "--dask", dask, "--seeds", "4-5", "--format", "npz"]) == 1
    assert "2 written, 0 already done, 2 failed" in capsys.readouterr().out
    assert sorted(path.parent.name for path in Path("out").rglob("Ada.npz")) == ["seed_0004", "seed_0005"]
    cluster._processes().close()


def test_workers_that_do_not_share_the_folder_are_refused(dask, monkeypatch, capsys):
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: DRAFT not in str(path) and access(path, mode))
    assert main([*BATCH, "--dask", dask]) == 2
    assert "cannot see the output folder" in capsys.readouterr().err


def test_a_workers_bad_thread_count_is_named(dask, monkeypatch, capsys):
    monkeypatch.setenv("MAMMOS_THREADS", "two")
    cluster._processes.cache_clear()
    assert main([*BATCH, "--dask", dask]) == 1
    assert 'On a Dask worker, MAMMOS_THREADS is "two"' in capsys.readouterr().err


def test_an_address_that_does_not_answer_is_refused(folder, monkeypatch, capsys):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert main([*BATCH, "--dask", f"tcp://127.0.0.1:{deaf.getsockname()[1]}"]) == 2
    assert "No Dask scheduler answers" in capsys.readouterr().err
    assert not Path("out").exists()
