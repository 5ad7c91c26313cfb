"""File names for scenes and people that every file system takes, and keeps apart."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import PureWindowsPath

LONGEST = 100  # bytes
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff]')


def folded(name: str) -> str:
    """The same for two names that Windows or macOS would take for one file."""
    return unicodedata.normalize("NFC", name).casefold()


def free_name(wish: str, taken: Callable[[str], bool]) -> str:
    """As near to the wish as may be, and numbered if need be."""
    name = _FORBIDDEN.sub("_", wish).encode()[:LONGEST].decode(errors="ignore").strip(". ") or "_"
    name = f"_{name}" if PureWindowsPath(name).is_reserved() else name
    return next(each for number in count(1) if not taken(each := f"{name}-{number}" if number > 1 else name))


def free_names(wishes: Iterable[str]) -> list[str]:
    names: dict[str, str] = {}
    for wish in wishes:
        name = free_name(wish, lambda each: folded(each) in names)
        names[folded(name)] = name
    return list(names.values())
