"""A script that uses the bpy module ends, whatever it leaves behind."""

import subprocess
import sys
from pathlib import Path

import bpy
import pytest

import mammos_blender
from mammos_blender import Cast, Person, Step
from mammos_blender.blender import blend_files
from tests.support import rooms
from tests.support.stage import add_mesh

SCRIPT = """if True:
    import atexit, os, bpy, mammos_blender
    atexit.register(lambda: print("At exit the script has", *bpy.data.objects.keys()))
    bpy.ops.wm.open_mainfile(filepath=os.path.abspath("driven.blend"))
    mammos_blender.register()
    bpy.context.scene.frame_set(2)
"""
EXPORT = """if True:
    import os, bpy, mammos_blender
    bpy.ops.wm.open_mainfile(filepath=os.path.abspath("populated.blend"))
    mammos_blender.export("take.glb")
"""
COMMAND_LINE = "import runpy; runpy.run_module('mammos_blender', run_name='__main__')"


@pytest.fixture
def python(scene, tmp_path):
    """Runs in a folder with a scene whose driver needs Python."""
    scene.collection.objects.link(lamp := bpy.data.objects.new("Lamp", None))
    lamp.driver_add("location", 2).driver.expression = "noise.random()"
    blend_files.save_copy(tmp_path / "driven.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)

    def run(script, *arguments):
        script = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r})\n{script}"
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return run


@pytest.mark.parametrize(
    ("ending", "code"), [("", 0), ("raise SystemExit(3)", 3), ("atexit.register(mammos_blender.unregister)", 0)]
)
def test_a_script_ends_with_its_own_code_and_its_handlers_find_the_scene(python, ending, code):
    done = python(SCRIPT + ending)
    assert done.returncode == code
    assert "At exit the script has Lamp" in done.stdout
    assert "Traceback" not in done.stderr


def test_the_command_line_ends(python):
    done = python(COMMAND_LINE, "populate", "driven.blend", "--out", "out.blend")
    assert done.returncode == 2
    assert "The scene has no characters" in done.stderr


@pytest.mark.parametrize("script", [COMMAND_LINE, EXPORT], ids=["command", "script"])
def test_an_export_as_gltf_ends(python, tmp_path, script):
    add_mesh(rooms.room(4, 4))
    mammos_blender.populate(Cast((Person("Ann", (Step("stand", seconds=1),)),)))
    blend_files.save_copy(tmp_path / "populated.blend")
    done = python(script, "export", "populated.blend", "--out", "take.glb")
    assert done.returncode == 0
    assert "Traceback" not in done.stderr
    assert (tmp_path / "take.glb").read_bytes().startswith(b"glTF")
