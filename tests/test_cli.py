"""Bad input on the command line, and the files that it writes."""

import json
import os
from pathlib import Path

import bpy
import pytest

from mammos_blender import PopulateError
from mammos_blender.__main__ import main
from mammos_blender.blender import blend_files
from mammos_blender.core.outputs import written_whole
from tests.support import rooms
from tests.support.newer_files import as_if_from_blender_9
from tests.support.stage import add_mesh


@pytest.fixture
def folder(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    add_mesh(rooms.room())
    blend_files.save_copy(Path("room.blend"))
    Path("cast.json").write_text(json.dumps({"people": [{"name": "Ada", "steps": [{"action": "stand"}]}]}))
    Path("cut.blend").write_bytes(Path("room.blend").read_bytes()[:5000])
    (os.link if os.name == "nt" else os.symlink)("room.blend", "link.blend")
    Path("old.blend").write_text("an earlier result")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("none.blend --cast cast.json", "Cannot read the scene none.blend: there is no such file"),
        ("cast.json", "Cannot read the scene cast.json"),
        ("cut.blend --cast cast.json", "Cannot read the scene cut.blend"),
        ("room.blend --cast none.json", "Cannot read the cast none.json"),
        ("room.blend --cast .", "Cannot read the cast ."),
        ("room.blend --cast cut.blend", "cut.blend: not UTF-8 text"),
        ("room.blend", "The scene has no characters"),
        ("room.blend --out old.blend", "The scene has no characters"),
        ("room.blend --out room.blend", "room.blend is named twice"),
        ("room.blend --out link.blend", "link.blend is named twice"),
        ("room.blend --report out.blend", "out.blend is named twice"),
        ("room.blend --cast cast.json --report cast.json", "cast.json is named twice"),
        ("room.blend --out none/out.blend", "Cannot write none/out.blend"),
        ("room.blend --report cast.json/report.json", "Cannot write cast.json/report.json"),
        ("room.blend --out .", "it is a folder"),
        ("room.blend --fill 0", "The head count is 0"),
        ("room.blend --fill 2 --mix dance=1", "dance"),
        ("room.blend --fill 2 --write-cast report.json", "report.json is named twice"),
        ("room.blend --cast cast.json --duration 20", "--duration goes with --fill"),
        ("room.blend --write-cast new.json", "--write-cast goes with --fill"),
        ("room.blend --seed -1", "The seed is -1"),
        ("room.blend --idle-amount 3", "The idle amount is 3"),
        ("room.blend --idle-amount nan", "The idle amount is nan"),
    ],
)
def test_bad_input_exits_2_with_a_message_and_writes_nothing(folder, capsys, arguments, message):
    before = contents(folder)
    assert main(["populate", "--out", "out.blend", "--report", "report.json", *arguments.split()]) == 2
    assert message in capsys.readouterr().err.replace(os.sep, "/")
    assert contents(folder) == before


def test_a_file_from_a_newer_blender_is_populated_with_a_warning(folder, capsys):
    as_if_from_blender_9("new.blend")
    for scene, newer in (("room.blend", False), ("new.blend", True)):
        assert main(["populate", scene, "--cast", "cast.json", "--out", "out.blend", "--report", "report.json"]) == 0
        assert ("new.blend was saved by Blender 9.1" in capsys.readouterr().err) == newer
        assert ("Blender 9.1" in Path("report.json").read_text()) == newer


def test_a_write_that_fails_late_leaves_no_output(folder):
    before, outputs = contents(folder), [Path("old.blend"), Path("report.json")]
    with pytest.raises(PopulateError, match="No space left"), written_whole(outputs) as drafts:
        blend_files.save_copy(drafts[outputs[0]])
        raise OSError(28, "No space left on device")
    assert contents(folder) == before


def test_relative_paths_still_lead_to_their_files(folder):
    blend_files.open_scene(Path("room.blend"))
    image = bpy.data.images.new("Wood", 1, 1)
    image.source, image.filepath, image.use_fake_user = "FILE", "//textures/wood.png", True
    out = Path("shots/one/out.blend")
    out.parent.mkdir(parents=True)
    with written_whole([out]) as drafts:
        blend_files.save_copy(drafts[out])
    blend_files.open_scene(out)
    assert bpy.data.images["Wood"].filepath.replace(os.sep, "/") == "//../../textures/wood.png"
    assert list(out.parent.iterdir()) == [out]
