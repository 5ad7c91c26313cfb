"""The worker process: `python child.py PACKAGE SYS_PATH...`.

Each line of its input names a folder that holds a request, and it leaves its progress and its reply there. Files
never block the other side, as a full pipe would, so neither process needs a thread. It ends when its input does.
"""

import importlib
import importlib.util
import inspect
import json
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType

PERFORM = "pipeline.perform"  # importing it loads all that is slow to load
REQUEST, PROGRESS, REPLY = "request", "progress", "reply"  # file names
DONE, REFUSED, UNFIT, BROKEN = "done", "refused", "unfit", "broken"  # the kinds of reply
CANNOT_WRITE = 74  # the exit code when there is no room for a reply


def find(package: str, function: str) -> Callable:
    """A function by its path within the package, such as `pipeline.perform`."""
    module, _, name = function.rpartition(".")
    return getattr(importlib.import_module(f"{package}.{module}"), name)


def _load_package(name: str) -> None:
    """Under the name that the parent knows it by, such as `bl_ext.user_default.mammos_blender`, as pickles use that."""
    parent = name
    while parent := parent.rpartition(".")[0]:
        sys.modules[parent] = ModuleType(parent)
    spec = importlib.util.spec_from_file_location(name, Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


def _tell(folder: Path, stage: str, share: float) -> None:
    with suppress(OSError), (folder / PROGRESS).open("a", encoding="utf-8") as file:
        print(json.dumps([stage, share]), file=file)


def _answer(package: str, folder: Path) -> bytes:
    try:
        find(package, PERFORM)
    except (ImportError, OSError) as error:
        return pickle.dumps((UNFIT, str(error)))
    try:
        name, args = pickle.loads((folder / REQUEST).read_bytes())
        function = find(package, name)
        options = {"progress": partial(_tell, folder)} if "progress" in inspect.signature(function).parameters else {}
        return pickle.dumps((DONE, function(*args, **options)))
    except sys.modules[package].PopulateError as error:
        return pickle.dumps((REFUSED, (type(error), error.args, vars(error))))
    except Exception:
        return pickle.dumps((BROKEN, traceback.format_exc()))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the parent too, which decides
    package, *sys.path[:] = sys.argv[1:]
    _load_package(package)
    with suppress(ImportError, OSError):  # the first request reports it
        find(package, PERFORM)
    for line in sys.stdin:
        folder = Path(json.loads(line))
        reply, draft = _answer(package, folder), folder / f"{REPLY}.draft"
        try:
            draft.write_bytes(reply)
            draft.replace(folder / REPLY)
        except OSError:
            sys.exit(CANNOT_WRITE)


if __name__ == "__main__":
    main()
