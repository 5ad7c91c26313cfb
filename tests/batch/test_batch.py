"""The batch command: names, seeds, refusals, and which work is done again. Jobs run in this process."""

import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest

from mammos_blender import PopulateError, Report, read_cast
from mammos_blender.__main__ import main
from mammos_blender.batch import command, making
from mammos_blender.batch.folder import held
from mammos_blender.batch.names import free_names
from mammos_blender.batch.seeds import parse_seeds, seeds_text
from mammos_blender.batch.types import Failed
from mammos_blender.blender import blend_files
from mammos_blender.blender.rigs.rig_reading import recognise
from mammos_blender.body.figure.amass import read_sequence
from mammos_blender.body.figure.smplx_builds import guessed_build
from tests.support import rooms
from tests.support.newer_files import as_if_from_blender_9
from tests.support.stage import add_mesh, joint_positions


def write_cast(path, *names):
    people = [{"name": name, "steps": [{"action": "stand", "seconds": 0.5}]} for name in names]
    Path(path).write_text(json.dumps({"people": people}))


def listing(folder="out"):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).glob("*/**/*") if path.is_file())


@pytest.fixture
def ran(scene, tmp_path, monkeypatch):
    """The scene's name and the seed of each job that has been run."""
    monkeypatch.chdir(tmp_path)
    add_mesh(rooms.room(3, 3))
    blend_files.save_copy(Path("room.blend"))
    write_cast("cast.json", "Ada")
    done = []

    def run_here(count, jobs):
        for job in jobs:
            done.append((job.folder.name, job.seed))
            try:
                yield job, making.make(job, job.marker.with_name(f"{job.marker.name}-{len(done)}"))
            except PopulateError as error:
                yield job, Failed(str(error))

    monkeypatch.setattr(command, "run_here", run_here)
    return done


@pytest.fixture
def batch(ran, monkeypatch):
    """Gives the jobs that a command ran. Nobody is put into the scenes, which is quick."""
    monkeypatch.setattr(making, "populate", lambda cast, seed, idle_amount: Report((), 1, 2, 24.0, seed))

    def run(arguments, code=0):
        ran.clear()
        assert main(["batch", "--out", "out", "--cast", "cast.json", *arguments.split()]) == code
        return list(ran)

    return run


def test_seeds_are_numbers_and_ranges_and_count_once():
    assert parse_seeds("7, 0-2,1 007,20-21,") == [0, 1, 2, 7, 20, 21]
    assert seeds_text([21, 0, 1, 2, 7, 20]) == "0-2,7,20-21"


def test_names_are_safe_and_distinct_on_every_system():
    names = free_names(["../up", "a/b", "a:b", "A?B", "CON", "..", "Zoë", "Zoe\u0308", "é" * 300])
    assert names == ["_up", "a_b", "a_b-2", "A_B-3", "_CON", "_", "Zoë", "Zoe\u0308-2", "é" * 50]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--seeds -1", '"-1" is no seed'),
        ("--seeds 1.5", '"1.5" is no seed'),
        ("--seeds 9-3", "Write 3-9"),
        ("--seeds 0-2000000000", "the limit is 100,000"),
        ("other.blend --seeds 1-60000", "120,000 results"),
        ("--seeds 2147483648", "too large"),
        ("--jobs 0", "--jobs is 0"),
        ("--timeout nan", "--timeout is nan"),
        ("--idle-amount 3", "The idle amount is 3"),
        ("--cast none.json", "Cannot read the cast none.json"),
        ("--fill 0", "The head count is 0"),
        ("--mix sit=1", "--mix goes with --fill"),
        ("--out cast.json", "Cannot write to the folder"),
        ("out/room/seed_0003.blend", "lies where batches write their results"),
        ("--cast out/room/seed_0003.cast.json", "lies where batches write their results"),
        ("--dask=", "The Dask address is empty"),
    ],
)
def test_bad_options_are_refused_before_anything_is_made(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_cast("cast.json", "Ada")
    assert main(["batch", "--out", "out", "room.blend", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["cast.json"]


def test_without_dask_the_extra_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(["batch", "room.blend", "--out", str(tmp_path), "--dask", "unused"]) == 2
    assert "'.[dask]'" in capsys.readouterr().err


def test_a_folder_takes_one_batch_at_a_time(batch, capsys):
    with held(Path("out")) as marker:
        assert batch("room.blend", code=2) == []
        assert marker.exists()
    assert "Another batch is writing" in capsys.readouterr().err
    assert batch("room.blend") == [("room", 0)]


def test_work_is_done_again_only_when_its_inputs_change(batch):
    assert batch("room.blend ./room.blend --seeds 0 1 0-1") == [("room", 0), ("room", 1)]
    Path("room.blend").touch()
    Path("cast.json").write_text(Path("cast.json").read_text() + "\n")
    assert batch("room.blend --seeds 0-2 --jobs 2") == [("room", 2)]
    Path("out/room/seed_0001.blend").unlink()
    Path("out/room/seed_0002.json").write_text("{")
    assert batch("room.blend --seeds 0-2") == [("room", 1), ("room", 2)]
    write_cast("cast.json", "Bo")
    assert batch("room.blend") and not batch("room.blend")
    assert batch("room.blend --idle-amount 0") and batch("room.blend")
    add_mesh(rooms.table(), "Table")
    blend_files.save_copy(Path("room.blend"))
    assert batch("room.blend")


def test_a_linked_library_is_an_input(batch):
    shutil.copy("room.blend", "library.blend")
    with bpy.data.libraries.load(str(Path("library.blend").absolute()), link=True) as (there, here):
        here.objects = there.objects
    bpy.context.scene.collection.objects.link(here.objects[0])
    blend_files.save_copy(Path("linking.blend"))
    assert batch("linking.blend") and not batch("linking.blend")
    blend_files.open_scene(Path("room.blend"))
    bpy.data.objects["Room"].location.x = 1
    blend_files.save_copy(Path("library.blend"))
    assert batch("linking.blend")


def test_an_edited_result_is_kept_and_named(batch, capsys):
    batch("room.blend")
    Path("out/room/seed_0000.blend").write_text("my edits")
    assert batch("room.blend") == []
    assert "seed_0000.blend has changed" in capsys.readouterr().err
    assert batch("room.blend --format blend npz")
    assert Path("out/room/seed_0000.blend").read_text() == "my edits"


def touch_up(name):
    """An edit that changes neither the size nor the time."""
    path = Path("out/room", name)
    before = path.stat()
    path.write_bytes(edited := path.read_bytes()[:-1] + b"!")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    return edited


@pytest.mark.parametrize("formats", ["blend", "npz"])
def test_an_edited_result_outlives_new_inputs_and_an_untouched_one_does_not(batch, capsys, formats):
    batch("room.blend --seeds 0-1")
    edited = touch_up("seed_0000.blend")
    Path("out/room/seed_0000.edited.blend").write_text("earlier edits")
    Path("out/room/seed_0000").mkdir()
    Path("out/room/seed_0000/mine.npz").write_text("my own")
    batch(f"room.blend --seeds 0-1 --idle-amount 0 --format {formats}")
    assert "seed_0000.edited-2.blend" in capsys.readouterr().err
    assert Path("out/room/seed_0000.edited-2.blend").read_bytes() == edited
    assert Path("out/room/seed_0000.edited.blend").read_text() == "earlier edits"
    assert Path("out/room/seed_0000/mine.npz").read_text() == "my own"
    assert [path.name for path in Path("out/room").glob("seed_0001*.blend")] == ["seed_0001.blend"] * (formats != "npz")


def test_an_edit_is_still_known_after_a_format_has_been_added(batch):
    batch("room.blend")
    edited = touch_up("seed_0000.blend")
    batch("room.blend --format blend npz")
    batch("room.blend --idle-amount 0")
    assert Path("out/room/seed_0000.edited.blend").read_bytes() == edited


def test_a_file_that_no_report_vouches_for_is_kept(batch):
    batch("room.blend")
    edited = touch_up("seed_0000.blend")
    Path("out/room/seed_0000.json").unlink()
    batch("room.blend")
    assert Path("out/room/seed_0000.edited.blend").read_bytes() == edited


def test_results_of_the_first_release_are_judged_by_their_times(batch):
    batch("room.blend --seeds 0-1")
    for report in Path("out/room").glob("*.json"):
        facts = json.loads(report.read_text())
        del facts["digests"]
        report.write_text(json.dumps(facts))
    os.utime("out/room/seed_0001.blend", (0, report.stat().st_mtime + 60))
    batch("room.blend --seeds 0-1 --idle-amount 0")
    assert [path.name for path in Path("out/room").glob("*edited*")] == ["seed_0001.edited.blend"]


def test_a_scene_from_a_newer_blender_is_named_once_and_in_each_report(batch, capsys):
    as_if_from_blender_9("room.blend")
    batch("room.blend --seeds 0-1")
    assert capsys.readouterr().err.count("room.blend was saved by Blender 9.1") == 1
    assert "Blender 9.1" in json.loads(Path("out/room/seed_0001.json").read_text())["warnings"][0]


def test_scenes_of_one_name_keep_their_own_folders(batch):
    for folder in "ab":
        Path(folder).mkdir()
        shutil.copy("room.blend", folder)
    assert batch("a/room.blend") == [("room", 0)]
    assert batch("b") == [("b-room", 0)]
    assert batch("b a") == []
    Path("a").rename("moved")
    assert batch("moved b") == []


@pytest.mark.skipif(sys.platform == "win32", reason="ordinary users may not make symbolic links")
def test_a_linked_scene_goes_by_the_name_of_the_link(batch):
    Path("lounge.blend").symlink_to("room.blend")
    assert batch("lounge.blend") == [("lounge", 0)]


def test_the_output_folder_may_hold_the_inputs(batch):
    before = Path("room.blend").read_bytes()
    assert batch(". --out .") == [("room", 0)]
    assert batch(". --out .") == []
    assert Path("room.blend").read_bytes() == before


def test_bad_scenes_fail_alone(batch, capsys):
    Path("cut.blend").write_bytes(Path("room.blend").read_bytes()[:5000])
    shutil.copy("room.blend", "castless.blend")
    for name in ("cut", "none", "room"):
        write_cast(f"{name}.json", "Ada")
    batch("cut.blend none.blend castless.blend room.blend --seeds 0-1 --cast {folder}/{name}.json", code=1)
    said = capsys.readouterr()
    assert "2 written, 0 already done, 6 failed" in said.out
    for words in ("cut.blend, seeds 0-1: Cannot read the scene", "no such file", "Cannot read the cast"):
        assert words in said.err
    assert listing() == [f"room/seed_000{seed}.{kind}" for seed in "01" for kind in ("blend", "json")]


def test_a_scene_that_changes_during_the_batch_is_not_taken_for_the_old_one(batch, monkeypatch, capsys):
    make = making.make
    monkeypatch.setattr(making, "make", lambda job, drafts: make(replace(job, digest="earlier"), drafts))
    batch("room.blend", code=1)
    assert "no longer the one" in capsys.readouterr().err
    assert listing() == []


def test_motion_files_play_what_the_blend_does_and_leave_with_their_people(ran):
    write_cast("cast.json", "../Zoë", "..\\ZOË")
    arguments = ["batch", "room.blend", "--out", "out", "--cast", "cast.json", "--seeds", "3", "--format", "npz"]
    assert main([*arguments, "blend"]) == 0
    report = json.loads(Path("out/room/seed_0003.json").read_text())
    assert [person["motion"] for person in report["people"]] == ["seed_0003/_Zoë.npz", "seed_0003/_ZOË-2.npz"]
    blend_files.open_scene(Path("out/room/seed_0003.blend"))
    for person in report["people"]:
        motion = read_sequence(Path("out/room", person["motion"]))
        rig, frames = bpy.data.objects[person["armature"]], 1 + np.arange(len(motion.trans)) * report["fps"] / 30
        assert motion.fps == 30 and report["frame_end"] - 1 < frames[-1] <= report["frame_end"]
        pose = motion.pose(guessed_build(motion.betas, motion.gender, True), recognise(rig).rest)
        np.testing.assert_allclose(pose.pelvis, joint_positions(rig, frames)[:, 0], atol=1e-4)
    assert main(arguments) == 0 and len(ran) == 1
    write_cast("cast.json", "Ada")
    assert main(arguments) == 0
    assert listing() == ["room/seed_0003.json", "room/seed_0003/Ada.npz"]


def test_a_fill_is_written_with_its_cast_and_is_an_input(ran):
    arguments = ["batch", "room.blend", "--out", "out", "--fill", "2", "--mix", "talk=1", "--duration"]
    assert main([*arguments, "5"]) == main([*arguments, "5.0"]) == 0
    assert len(ran) == 1
    assert listing() == [f"room/seed_0000.{kind}" for kind in ("blend", "cast.json", "json")]
    assert len(read_cast("out/room/seed_0000.cast.json").people) == 2
    assert main([*arguments, "6"]) == 0
    assert json.loads(Path("out/room/seed_0000.json").read_text())["frame_end"] == 6 * 24
