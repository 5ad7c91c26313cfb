"""Keeping within Windows' limit on paths. For one file beyond it, Blender drops the whole wheel."""

import base64
import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from zipfile import ZIP_DEFLATED, ZipFile

MAX_PATH, MAX_FOLDER = 259, 247  # characters, unless long paths have been turned on
_USER = "u" * 20  # the longest name that Windows gives an account
EXTENSIONS = PureWindowsPath("C:/Users", _USER, "AppData/Roaming/Blender Foundation/Blender/4.5/extensions")
WHEELS = EXTENSIONS / ".local/lib/python3.11/site-packages"


def too_long(folder: PureWindowsPath, names: Iterable[str]) -> list[str]:
    return [
        name for name in names if len(str(folder / name)) > MAX_PATH or len(str((folder / name).parent)) > MAX_FOLDER
    ]


def gather_licences(wheel: Path) -> None:
    """Put the licences that lie too deep into one file, each under its path. All else stays as it is."""
    draft = wheel.with_suffix(".draft")
    with ZipFile(wheel) as old:
        deep = [name for name in too_long(WHEELS, old.namelist()) if ".dist-info/licenses/" in name]
        if not deep:
            return
        info = deep[0].partition("/")[0]
        gathered, record = f"{info}/licenses/GATHERED.txt", f"{info}/RECORD"
        text = b"".join(f"\n==== {name}\n\n".encode() + old.read(name) for name in deep if not name.endswith("/"))
        digest = base64.urlsafe_b64encode(hashlib.sha256(text).digest()).decode().rstrip("=")
        rows = [row for row in old.read(record).decode().splitlines() if row.rsplit(",", 2)[0] not in deep]
        with ZipFile(draft, "w", ZIP_DEFLATED) as new:
            for name in old.namelist():
                if name not in (*deep, record) and not name.endswith("/"):
                    with old.open(name) as source, new.open(name, "w") as target:
                        shutil.copyfileobj(source, target)
            new.writestr(gathered, text)
            new.writestr(record, "\n".join([*rows, f"{gathered},sha256={digest},{len(text)}", ""]))
    draft.replace(wheel)


def check_paths(stage: Path, name: str) -> None:
    """Of the extension of that name, and of its wheels."""
    own = (path.relative_to(stage).as_posix() for path in stage.rglob("*"))
    found = too_long(EXTENSIONS / "user_default" / name, own)
    for wheel in stage.glob("wheels/*.whl"):
        with ZipFile(wheel) as file:
            found += too_long(WHEELS, file.namelist())
    if found:
        raise SystemExit(f"Windows cannot unpack {len(found)} of the zip's paths, which are too long: {found[0]}")
