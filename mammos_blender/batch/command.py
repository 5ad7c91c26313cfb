"""The `batch` command: its options, their checks and its summary."""

import argparse
import math
import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..cast.json_files import read_cast
from ..core.errors import PopulateError
from .cluster import connected, run_there
from .folder import check_inputs
from .processes import run_here, usual_count
from .running import find_scenes, real, run_batch
from .seeds import check_size, parse_seeds, seeds_text
from .types import Order, Summary

SOME_FAILED = 1  # the exit code
MAX_JOBS = 256


def batch(args: argparse.Namespace, order: Order) -> int:
    """Check all that is quick to check, then run. Gives the exit code."""
    seeds, scenes, out = parse_seeds(",".join(args.seeds or ["0"])), find_scenes(args.scenes), real(args.out)
    check_size(len(seeds) * len(scenes))
    if args.jobs is not None and not 1 <= args.jobs <= MAX_JOBS:
        raise PopulateError(f"--jobs is {args.jobs}. Give a number from 1 to {MAX_JOBS}.")
    if args.timeout is not None and not 0 < args.timeout < math.inf:
        raise PopulateError(f"--timeout is {args.timeout:g}. Give a number of seconds above 0.")
    casts = {scene: _cast_of(scene, args.cast) for scene in scenes if args.cast}
    check_inputs(out, map(real, [*scenes, *casts.values()]))
    if args.cast in casts.values():  # one for all, so a fault in it is no single scene's
        order, casts = replace(order, cast=read_cast(args.cast)), {}
    with ExitStack() as stack:
        if args.dask is None:
            runner = partial(run_here, args.jobs or usual_count())
        else:
            runner = partial(run_there, stack.enter_context(connected(args.dask)))
        try:
            summary = run_batch(scenes, casts, seeds, order, out, runner, args.timeout)
        except KeyboardInterrupt:
            print("Stopped. Run the same command to go on.", file=sys.stderr)
            raise
    _tell(summary, args.out)
    return SOME_FAILED if summary.failed else 0


def _cast_of(scene: Path, pattern: Path) -> Path:
    """Braces in the scene's own path stay as they are."""
    parts = (part.replace("{name}", scene.stem) for part in str(pattern).split("{folder}"))
    return Path(str(scene.parent).join(parts))


def _tell(summary: Summary, out: Path) -> None:
    for note in dict.fromkeys(summary.notes):
        print(f"warning: {note}", file=sys.stderr)
    if summary.warned:
        print(f"warning: {summary.warned} of the new reports list wishes that are not met.", file=sys.stderr)
    for (scene, reason), seeds in summary.failures.items():
        print(f"error: {scene}, seed{'s' * (len(seeds) > 1)} {seeds_text(seeds)}: {reason}", file=sys.stderr)
    print(f"{out}: {summary.made} written, {summary.skipped} already done, {summary.failed} failed.")
