"""The output folder: holding it for one batch, and which of its folders is whose."""

import json
import re
import shutil
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..core.errors import PopulateError
from ..core.outputs import check_outputs
from .names import folded, free_name
from .results import write_json

INDEX = "mammos-batch.json"  # the scene of each folder
LOCK = ".mammos-batch.lock"
DRAFT = ".mammos-draft-"  # begins the name of all that is unfinished
_RESULT = re.compile(r"seed_[0-9]{4,}\.(blend|json|cast\.json)")


@contextmanager
def held(out: Path) -> Iterator[Path]:
    """Gives the marker. The system frees the lock however the batch ends."""
    lock, marker = FileLock(out / LOCK, timeout=0), out / f"{DRAFT}{uuid.uuid4().hex}"
    try:
        try:
            out.mkdir(parents=True, exist_ok=True)
            check_outputs([out / INDEX], [])  # on Windows, a lock that may not be written passes for one that is held
            lock.acquire()
            _sweep(out)
            marker.touch()
        except Timeout as error:
            raise PopulateError(f"Another batch is writing to {out}. Wait for it, or choose another folder.") from error
        except OSError as error:
            raise _unwritable(out, error) from error
        yield marker
    finally:
        if lock.is_locked:
            _sweep(out)
            lock.release()


def _sweep(out: Path) -> None:
    for path in out.glob(f"{DRAFT}*"):
        with suppress(OSError):  # a process that has just been told to stop may be removing it too
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _unwritable(out: Path, error: OSError) -> PopulateError:
    return PopulateError(f"Cannot write to the folder {out}: {error.strerror}. Give a folder that you may write to.")


def check_inputs(out: Path, inputs: Iterable[Path]) -> None:
    """Inputs may lie in the output folder, but not where a result goes. All paths are real ones."""
    for path in inputs:
        if path == out / INDEX or (path.parent.parent == out and _RESULT.fullmatch(path.name)):
            cure = "Copy it elsewhere, leave it out, or choose another folder"
            raise PopulateError(f"{path} is an input, but lies where batches write their results. {cure}.")


def scene_folders(digests: Mapping[Path, str], marker: Path) -> dict[Path, Path]:
    """A scene keeps its folder from batch to batch, also when it is moved, and never gets another scene's."""
    out = marker.parent
    index = _read_index(out / INDEX)
    names = {Path(entry["scene"]): name for name, entry in index.items()}
    moved = {(path.name, index[name]["digest"]): name for path, name in names.items() if not path.exists()}
    stems, taken = Counter(folded(scene.stem) for scene in digests), {*map(folded, index), INDEX}
    for scene, digest in digests.items():
        if not (name := names.get(scene) or moved.pop((scene.name, digest), None)):
            shared = stems[folded(scene.stem)] > 1 or folded(scene.stem) in taken
            wish = f"{scene.parent.name}-{scene.stem}" if shared else scene.stem
            name = free_name(wish, lambda each: folded(each) in taken or (out / each).is_file())
        names[scene], index[name] = name, {"scene": str(scene), "digest": digest}
        taken.add(folded(name))
    try:
        write_json(out / INDEX, index, marker)
    except OSError as error:
        raise _unwritable(out, error) from error
    return {scene: out / names[scene] for scene in digests}


def _read_index(path: Path) -> dict[str, dict[str, str]]:
    try:
        entries = json.loads(path.read_bytes()).items()
        return {Path(name).name: {key: str(entry[key]) for key in ("scene", "digest")} for name, entry in entries}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        cure = "Delete it, and give all of the folder's scenes again"
        raise PopulateError(f"Cannot read {path}, which says whose results each folder holds. {cure}.") from error
