"""The worker process: `python child.py FOLDER PACKAGE SYS_PATH...`.

Each line of its input says that the folder holds a request, and it leaves its progress and its reply there. Files
never block the other side, as a full pipe would, so Blender needs no thread. Its input ends when its parent does,
however that comes about, and it then cleans up and ends at once.
"""

import gc
import importlib
import importlib.util
import inspect
import json
import os
import pickle
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import IO, Any

PERFORM = "pipeline.perform"  # importing it loads all that is slow to load
REQUEST, PROGRESS, REPLY = "request", "progress", "reply"  # file names
DONE, REFUSED, UNFIT, BROKEN = "done", "refused", "unfit", "broken"  # the kinds of reply
CANNOT_WRITE = 74  # the exit code when there is no room for a reply
COMPILING, HANDING_OVER = "Compiling, once only", "Handing over"  # the stages before and after a function's own
_NEEDS = {  # torch's, of which Blender checks neither
    "darwin": " It needs macOS 14 or later.",
    "win32": " It needs Microsoft's Visual C++ Redistributable.",
}
_leaving = threading.Lock()  # taken by the thread that ends the process


def find(package: str, function: str) -> Callable:
    """A function by its path within the package, such as `pipeline.perform`."""
    module, _, name = function.rpartition(".")
    return getattr(importlib.import_module(f"{package}.{module}"), name)


def take(path: Path) -> Any:
    """A request or a reply, which is then gone."""
    file = path.open("rb")
    try:
        with file:
            return pickle.load(file)
    finally:
        path.unlink()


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


def record(stage: str | None, share: float) -> str:
    """A line of the progress file. None ends the last stage."""
    return json.dumps([stage, share, time.time(), _peak_memory()]) + "\n"


def _tell(folder: Path, stage: str | None, share: float) -> None:
    with suppress(OSError), (folder / PROGRESS).open("a", encoding="utf-8") as file:
        file.write(record(stage, share))


def _prepare(package: str) -> Any:
    """The loading of the compiled loops, under way; or else why the solver cannot load."""
    gc.disable()  # what the imports make is there to stay, and is not worth searching for garbage
    try:
        find(package, PERFORM)
        loading = find(package, "worker.warming.Loading")
        find(package, "core.lanes.freeze")()
        return loading()
    except (ImportError, OSError) as error:
        python = "{}.{}".format(*sys.version_info)
        needs = _NEEDS.get(sys.platform, "")
        return f"The solver cannot load: {error}. Install the zip for this system and Python {python}.{needs}"
    finally:
        gc.enable()


def _answer(package: str, folder: Path) -> tuple[str, Any]:
    try:
        name, args = take(folder / REQUEST)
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
        _leaving.acquire()  # the folder may be gone because the listener is cleaning up
        os._exit(CANNOT_WRITE)
    except Exception:
        _reply(folder, (BROKEN, traceback.format_exc()))


def _listen(pipe: IO[str], requests: threading.Semaphore, folder: Path) -> None:
    drafts: list[str] = []
    with suppress(OSError):
        for line in pipe:
            drafts = json.loads(line)
            requests.release()
    _leaving.acquire()
    for path in (*map(Path, drafts), folder):
        with suppress(OSError):  # renamed first, or the main thread could write on while it is being emptied
            path = path.replace(f"{path}-dropped")
        shutil.rmtree(path, ignore_errors=True)
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the parent too, which decides
    folder, pipe, requests = Path(sys.argv[1]), os.fdopen(os.dup(0)), threading.Semaphore(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # on Windows, libraries hang in loading while the input is being read
    threading.Thread(target=_listen, args=(pipe, requests, folder), daemon=True).start()
    package, *sys.path[:] = sys.argv[2:]
    _load_package(package)
    loading = _prepare(package)
    while requests.acquire():
        if isinstance(loading, str):
            _reply(folder, (UNFIT, loading))
        else:
            loading.wait(partial(_tell, folder, COMPILING, 0.0))
            _reply(folder, _answer(package, folder), find(package, "worker.handover.dump"))


if __name__ == "__main__":
    main()
