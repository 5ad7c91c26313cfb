"""The zip without wheels in a real Blender executable: in batch, and in a window."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

HERE = Path(__file__).parent
BLENDER = HERE.parents[1] / "build/debian/blender"
BATCH = (BLENDER, "-b", "room.blend", "--python", "render.py", "--")


@pytest.fixture(scope="module", autouse=True)
def installed(home):
    path = home.build("--no-wheels")
    home.run(BLENDER, "--offline-mode", "--command", "extension", "install-file", "-r", "user_default", "-e", path)
    home.run(BLENDER, "-b", "--python-exit-code", "1", "--python", HERE / "inside.py", "--", "save_room")


def test_the_batch_script_populates_and_renders_a_frame_with_people_in_it(home):
    home.run(*BATCH, "--cast", "cast.json", "--out", "frame.png", "--engine", "workbench", "--size", "320", "180")
    pixels = np.asarray(Image.open(home.folder / "frame.png").convert("RGB"), float)
    assert pixels.shape == (180, 320, 3)
    assert (np.ptp(pixels, axis=-1) > 15).mean() > 0.005  # the room is grey


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("--out none.png", "The scene has no characters"), ("--cast cast.json --out none.gif", "Cannot tell what")],
)
def test_the_batch_script_exits_2_on_bad_input(home, arguments, message):
    assert message in home.run(*BATCH, *arguments.split(), code=2)
    assert not list(home.folder.glob("none.*"))


def in_a_window(home, script, size):
    screen = ("xvfb-run", "--auto-servernum", f"--server-args=-screen 0 {size[0]}x{size[1]}x24 -fbdir .")
    geometry = ("--window-geometry", "0", "0", *map(str, size))
    output = home.run(*screen, BLENDER, *geometry, "--enable-event-simulate", "room.blend", "--python", HERE / script)
    assert "Every step passed" in output, output
    return output


def test_a_window_stays_alive_and_cancels_and_undoes(home):
    in_a_window(home, "window.py", (800, 600))


def test_the_sidebar_follows_a_click_and_every_panel_draws(home):
    assert "Traceback" not in in_a_window(home, "sidebar.py", (1920, 1080))
    for dump in home.folder.glob("*.xwd"):
        pixels = dump.read_bytes()[-4 * 1920 * 1080 :]
        Image.frombytes("RGB", (1920, 1080), pixels, "raw", "BGRX").save(dump.with_suffix(".png"))
    timeline = np.asarray(Image.open(home.folder / "result.png"), int)[-100:-25, :1400]
    assert (timeline[..., 0] - timeline[..., 2] > 80).sum() > 1000  # Ada's orange bars
