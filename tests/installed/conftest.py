"""Checks of the built zips in other Blenders. They need downloads, so pytest runs them only when named."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import rooms

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
CAST = {
    "people": [
        {"name": "Ada", "steps": [{"action": "stand", "seconds": 0.5}, {"action": "sit", "interaction": 1}]},
        {"name": "Bo", "steps": [{"action": "sit", "interaction": 1, "seconds": 2}]},
    ]
}


class Home:
    """A newcomer's folder: an empty profile and cache, a room, a cast, and what `make extension` gives them."""

    def __init__(self, folder):
        self.folder = folder
        room = rooms.lounge()
        (folder / "room.json").write_text(json.dumps([room.vertices.tolist(), room.triangles.tolist()]))
        (folder / "cast.json").write_text(json.dumps(CAST))
        (folder / "profile").mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "BLENDER_USER_RESOURCES": str(folder / "profile")}

    def build(self, *options):
        index = ["--index", os.environ["TORCH_INDEX"]] if os.environ.get("TORCH_INDEX") else []
        command = [sys.executable, "-m", "tools.extension", "--out", self.folder, *options, *index]
        subprocess.run(command, check=True, cwd=ROOT)
        [path] = self.folder.glob("*.zip")
        return path

    def run(self, *command, code=0):
        """Gives all that it printed."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(command, cwd=self.folder, env=self.env, timeout=600, **pipes)
        assert done.returncode == code, done.stdout
        return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("home"))
