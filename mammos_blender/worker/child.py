"""The worker process: `python child.py PACKAGE SYS_PATH...`.

Each line of its input names a folder that holds a request, and it leaves its progress and its reply there. Files
never block the other side, as a full pipe would, so Blender needs no thread. It ends when its input does.
"""

import gc
import importlib
import importlib.util
import inspect
import json
import pickle
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

PERFORM = "pipeline.perform"  # importing it loads all that is slow to load
REQUEST, PROGRESS, REPLY = "request", "progress", "reply"  # file names
DONE, REFUSED, UNFIT, BROKEN = "done", "refused", "unfit", "broken"  # the kinds of reply
CANNOT_WRITE = 74  # the exit code when there is no room for a reply
COMPILING, HANDING_OVER = "Compiling, once only", "Handing over"  # the stages before and after a function's own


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


def _peak_memory() -> int | None:
    """Bytes, where Linux tells. `getrusage` would count those of the parent at the time that it started this."""
    with suppress(OSError, IndexError):
        return 1024 * int(Path("/proc/self/status").read_bytes().partition(b"VmHWM:")[2].split()[0])
    return None


def _tell(folder: Path, stage: str | None, share: float) -> None:
    """None ends the last stage."""
    with suppress(OSError), (folder / PROGRESS).open("a", encoding="utf-8") as file:
        print(json.dumps([stage, share, time.time(), _peak_memory()]), file=file)


def _prepare(package: str) -> Any:
    """The loading of the compiled loops, under way; or else the error that keeps the solver from loading."""
    gc.disable()  # what the imports make is there to stay, and is not worth searching for garbage
    try:
        find(package, PERFORM)
        return find(package, "worker.warming.Loading")()
    except (ImportError, OSError) as error:
        return error
    finally:
        gc.freeze()
        gc.enable()


def _answer(package: str, folder: Path) -> tuple[str, Any]:
    try:
        with (folder / REQUEST).open("rb") as file:
            name, args = pickle.load(file)
        function = find(package, name)
        options = {"progress": partial(_tell, folder)} if "progress" in inspect.signature(function).parameters else {}
        return DONE, function(*args, **options)
    except sys.modules[package].PopulateError as error:
        return REFUSED, (type(error), error.args, vars(error))
    except Exception:
        return BROKEN, traceback.format_exc()


def _reply(folder: Path, reply: tuple[str, Any], dump: Callable = pickle.dump) -> None:
    _tell(folder, HANDING_OVER, 0.9)
    draft = folder / f"{REPLY}.draft"
    try:
        with draft.open("wb") as file:
            dump(reply, file)
        _tell(folder, None, 0.9)
        draft.replace(folder / REPLY)
    except OSError:
        sys.exit(CANNOT_WRITE)
    except Exception:
        _reply(folder, (BROKEN, traceback.format_exc()))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the parent too, which decides
    package, *sys.path[:] = sys.argv[1:]
    _load_package(package)
    loading = _prepare(package)
    for line in sys.stdin:
        folder = Path(json.loads(line))
        if isinstance(loading, Exception):
            _reply(folder, (UNFIT, str(loading)))
        else:
            loading.wait(partial(_tell, folder, COMPILING, 0.0))
            _reply(folder, _answer(package, folder), find(package, "worker.handover.dump"))


if __name__ == "__main__":
    main()
