"""Output files, where the system refuses as Windows does."""

import os
from pathlib import Path

import pytest

from mammos_blender import PopulateError
from mammos_blender.core.outputs import check_outputs, written_whole


def test_a_folder_that_may_not_be_written_is_tried_once(tmp_path, monkeypatch):
    """Windows' `os.access` says yes all the same, and `tempfile` then tries two thousand million names."""
    tries = []

    def forbidden(path, *_):
        tries.append(path)
        assert len(tries) == 1
        raise PermissionError(13, "Access is denied")

    with monkeypatch.context() as patch, pytest.raises(PopulateError, match=r"film\.mp4: Access is denied"):
        patch.setattr(os, "open", forbidden)
        patch.setattr("tempfile._os", type("Windows", (), vars(os) | {"name": "nt", "O_TEMPORARY": 0}))
        check_outputs([tmp_path / "film.mp4"], [])


def test_a_file_that_is_held_open_stays_and_the_new_one_is_kept_beside_it(tmp_path, monkeypatch):
    film, report, replace = tmp_path / "film.mp4", tmp_path / "report.json", os.replace

    def as_on_windows(source, target):
        if Path(target) == film:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    if os.name != "nt":
        monkeypatch.setattr(os, "replace", as_on_windows)
    film.write_text("old")
    for name in ("film.new.mp4", "film.new-2.mp4"):
        with film.open(), pytest.raises(PopulateError, match=f"{name}. Close"), written_whole([film, report]) as drafts:
            for draft in drafts.values():
                draft.write_text(name)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "film.mp4": "old",
        "film.new.mp4": "film.new.mp4",
        "film.new-2.mp4": "film.new-2.mp4",
        "report.json": "film.new-2.mp4",
    }
