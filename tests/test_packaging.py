"""The wheel and the extension's manifest."""

import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_module_and_the_weights(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if name.endswith((".py", ".pt", ".npz"))}
    modules = {path.relative_to(ROOT).as_posix() for path in (ROOT / "mammos_blender").rglob("*.py")}
    weights = {f"mammos_blender/models/{path.name}" for path in (ROOT / "models").iterdir() if path.suffix != ".md"}
    assert weights
    assert packed == modules | weights


def test_blender_accepts_the_manifest(tmp_path):
    for name in ("blender_manifest.toml", "mammos_blender/__init__.py"):
        shutil.copy(ROOT / name, tmp_path)
    tool = next(Path(bpy.utils.resource_path("LOCAL")).rglob("blender_ext.py"))
    done = subprocess.run([sys.executable, tool, "validate", tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    manifest, project = (
        tomllib.loads((ROOT / name).read_text()) for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]
