"""A process of a batch: `python -m mammos_blender.batch.child SCRATCH`.

It reads jobs from its input and leaves each outcome in the scratch folder. Its input ends when the batch does,
however that comes about, and it then removes its drafts and ends at once.
"""

import os
import pickle
import shutil
import signal
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

from ..core.errors import PopulateError
from .processes import REPLY
from .types import Failed, Outcome, SeededOrder


def _listen(pipe: BinaryIO, requests: SimpleQueue, scratch: Path) -> None:
    drafts = scratch
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            job, drafts = pickle.load(pipe)
            requests.put((job, drafts))
    with suppress(OSError):  # renamed first, or the main thread could write on while it is being emptied
        drafts = drafts.replace(drafts.with_name(f"{drafts.name}-dropped"))
    for folder in (drafts, scratch):
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _attempt(job: SeededOrder, drafts: Path) -> Outcome:
    try:
        from .making import make

        return make(job, drafts)
    except PopulateError as error:
        return Failed(str(error))
    except OSError as error:
        return Failed(f"Cannot read or write a file: {error}. Check the folder's free space.", unforeseen=True)
    except Exception:
        fault = "This is a fault in MAMMOS for Blender, not in the scene."
        return Failed(f"{fault}\n{traceback.format_exc().strip()}", unforeseen=True)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the batch too, which decides
    scratch, pipe = Path(sys.argv[1]), os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # on Windows, libraries hang in loading while the input is being read
    requests: SimpleQueue[tuple[SeededOrder, Path]] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests, scratch), daemon=True).start()
    while True:
        draft = scratch / f"{REPLY}.draft"
        draft.write_bytes(pickle.dumps(_attempt(*requests.get())))
        draft.replace(scratch / REPLY)


if __name__ == "__main__":
    main()
