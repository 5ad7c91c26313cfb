"""Lists of seeds as people write them: `0-9,20`."""

import re
from collections.abc import Iterable
from itertools import groupby

from ..core.errors import PopulateError

MAX_SEED = 2**31 - 1  # the largest whole number that Blender stores
MAX_RESULTS = 100_000  # scenes times seeds
_RANGE = re.compile(r"([0-9]{1,30})(?:-([0-9]{1,30}))?")


def parse_seeds(text: str) -> list[int]:
    """Each once, in rising order. A range includes both of its ends."""
    seeds: set[int] = set()
    for part in text.replace(",", " ").split() or [text]:
        if not (match := _RANGE.fullmatch(part)):
            raise PopulateError(f'"{part}" is no seed. Give whole numbers from 0 up, or ranges: --seeds 0-9,20.')
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise PopulateError(f"The seeds {part} run backwards. Write {last}-{first}.")
        if last > MAX_SEED:
            raise PopulateError(f"The seed {last} is too large. Give one from 0 to {MAX_SEED}.")
        check_size(last - first + 1)
        seeds.update(range(first, last + 1))
        check_size(len(seeds))
    return sorted(seeds)


def check_size(results: int) -> None:
    if results > MAX_RESULTS:
        raise PopulateError(f"That asks for {results:,} results, and the limit is {MAX_RESULTS:,}. Split the batch.")


def seeds_text(seeds: Iterable[int]) -> str:
    """What `parse_seeds` reads, as short as it can be."""
    runs = ([seed for _, seed in run] for _, run in groupby(enumerate(sorted(seeds)), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
