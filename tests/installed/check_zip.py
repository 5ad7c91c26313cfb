"""The full Linux zip, installed offline into a clean profile of the oldest bpy, which has no torch and no pip."""

import json
import os
import subprocess
import warnings
from pathlib import Path

HERE = Path(__file__).parent
PYTHON = HERE.parents[1] / "build/oldest/bin/python"


def without_network():
    if os.geteuid() == 0:
        return ["unshare", "--net"]
    prefix = ["unshare", "--map-current-user", "--net"]
    if subprocess.run([*prefix, "true"]).returncode == 0:
        return prefix
    warnings.warn("This user may not turn the network off, so the install was not shown to be offline.", stacklevel=1)
    return []


def test_the_zip_installs_offline_and_populates_after_a_restart(home):
    home.build("--system=linux-x64", "--python=3.11")
    for step in ("install", "populate", "import_everything"):
        home.run(*without_network(), PYTHON, "-I", HERE / "inside.py", step)
    standing, seated = json.loads((home.folder / "heights.json").read_text())
    assert 0.75 < standing < 1.15
    assert 0.45 < seated < 0.7
    assert not [*home.folder.rglob("*.nbi")], "a loop was compiled, although the zip has them all"
    assert not (home.folder / ".cache/mammos_blender").exists()
