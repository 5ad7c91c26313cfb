"""The Windows zip's paths fit under Blender's extension folder."""

from importlib.metadata import Distribution
from zipfile import ZipFile

import pytest

from tools.wheel_paths import check_paths, gather_licences

DEEP = "lib-1.dist-info/licenses/" + "third_party/" * 10


def wheel_of(stage, files):
    (stage / "wheels").mkdir()
    with ZipFile(path := stage / "wheels/lib-1-py3-none-win_amd64.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
        wheel.writestr("lib-1.dist-info/RECORD", "".join(f"{name},,\n" for name in files) + "lib-1.dist-info/RECORD,,")
    return path


def test_deep_licences_are_gathered_and_none_is_lost(tmp_path):
    kept = {"lib/__init__.py": "code", "lib-1.dist-info/licenses/LICENSE": "own"}
    wheel = wheel_of(tmp_path, kept | {f"{DEEP}a/LICENSE": "terms of a", f"{DEEP}b/LICENSE": "terms of b"})
    with pytest.raises(SystemExit, match="cannot unpack 2 of"):
        check_paths(tmp_path, "mammos_blender")
    gather_licences(wheel)
    check_paths(tmp_path, "mammos_blender")
    with ZipFile(wheel) as file:
        file.extractall(tmp_path / "site")
        files = {str(each): each.read_text() for each in Distribution.at(tmp_path / "site/lib-1.dist-info").files}
        assert sorted(files) == sorted(file.namelist())
    assert files.items() > kept.items()
    assert all(f"{each}/LICENSE\n\nterms of {each}" in files["lib-1.dist-info/licenses/GATHERED.txt"] for each in "ab")


def test_code_that_lies_too_deep_stops_the_build(tmp_path):
    gather_licences(wheel_of(tmp_path, {f"lib/{'a' * 140}.py": ""}))
    with pytest.raises(SystemExit, match="lib/aaa"):
        check_paths(tmp_path, "mammos_blender")
