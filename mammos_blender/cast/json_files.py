"""Cast files."""

from os import PathLike
from pathlib import Path

from ..core.errors import PopulateError
from .clip_paths import read_from
from .json_values import decode, encode
from .rules import check_cast
from .types import Cast

VERSION = 1


def read_cast(path: str | PathLike[str]) -> Cast:
    """The valid cast in a JSON file, or PopulateError."""
    try:
        cast = decode(Path(path).read_bytes(), Cast, VERSION)
    except OSError as error:
        raise PopulateError(f"Cannot read the cast {path}: {error.strerror}. Check the path.") from error
    except PopulateError as error:
        raise PopulateError(f"{path}: {error}") from error
    check_cast(cast)
    return read_from(cast, Path(path).parent)


def cast_text(cast: Cast) -> str:
    """What `read_cast` reads. Extras store a digest of it, so the text of a given cast must not change."""
    return encode(cast, VERSION, indent=2) + "\n"
