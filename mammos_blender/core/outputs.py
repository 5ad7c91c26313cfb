"""Output files that appear whole or not at all."""

import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from .errors import PopulateError


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Refuse a path that cannot be written, or that is in use, before any time is spent on the result."""
    for index, path in enumerate(outputs):
        try:
            if any(_same(path, other) for other in (*inputs, *outputs[:index])):
                raise PopulateError(f"{path} is named twice and would be overwritten. Give each file its own path.")
            if path.exists() and not path.is_file():
                raise PopulateError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
            (trial := _draft(path)).touch()  # where Windows forbids this, `tempfile` would try for ever
            trial.unlink()
        except OSError as error:
            cure = "Choose a folder that exists and that you may write to"
            raise PopulateError(f"Cannot write {path}: {error.strerror}. {cure}.") from error


@contextmanager
def written_whole(outputs: Sequence[Path]) -> Iterator[dict[Path, Path]]:
    """Gives a draft path for each output, and moves the drafts into place once all of them are written.

    A draft lies beside its output, so that the move is atomic and relative paths inside the file hold. Windows does
    not replace a file that a program has open. The new one then gets another name, which the error gives.
    """
    drafts, refusals = {path: _draft(path) for path in outputs}, []
    try:
        yield drafts
        for path, draft in drafts.items():
            try:
                draft.replace(_target(path))
            except OSError as error:
                spare = draft.replace(name_beside(_target(path), "new"))
                refusals.append(f"Cannot replace {path}: {error.strerror}. The new file is kept as {spare}.")
    except OSError as error:
        names = " and ".join(map(str, outputs))
        raise PopulateError(
            f"Cannot write {names}: {error.strerror or error}. Check the folder's free space."
        ) from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    if refusals:
        raise PopulateError(f"{' '.join(refusals)} Close any program that has the old one open, and rename the new.")


def name_beside(path: Path, word: str) -> Path:
    """The first that is free of `film.word.mp4`, `film.word-2.mp4` and so on."""
    names = (path.with_stem(f"{path.stem}.{word}" + f"-{number}" * (number > 1)) for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _draft(path: Path) -> Path:
    return _target(path).with_name(f".{uuid.uuid4().hex[:12]}{path.suffix}")


def _target(path: Path) -> Path:
    """Where a path leads. Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def _same(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else _target(first) == _target(second)
