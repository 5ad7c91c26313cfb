"""Materials and images that people share. They are nobody's, so each carries its own record."""

import zlib

import bpy

from .fingerprints import SHARED, fingerprints
from .journal import Journal

_AS_MADE = "mammos_as_made"


def found() -> dict[str, bpy.types.ID]:
    """By their keys. Of a block and the artist's copies of it, that with the shortest name."""
    blocks = sorted(_blocks(), key=lambda block: -len(block.name))
    return {block[SHARED]: block for block in blocks}


def mark(block: bpy.types.ID, key: str) -> None:
    block[SHARED] = key
    block[_AS_MADE] = _print(block)


def tidy(journal: Journal) -> None:
    """Those that nobody uses afterwards will go, unless the artist has changed them."""
    made = {*journal.made()}
    journal.discard([block for block in _blocks() if block not in made and block.get(_AS_MADE) == _print(block)])


def _blocks() -> list[bpy.types.ID]:
    return [block for block in (*bpy.data.materials, *bpy.data.images) if SHARED in block and not block.library]


def _print(block: bpy.types.ID) -> str:
    if not isinstance(block, bpy.types.Image):
        return fingerprints([block])[block]
    return f"{block.is_dirty}{block.packed_file and zlib.crc32(block.packed_file.data)}"
