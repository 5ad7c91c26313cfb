"""The command line: `python -m mammos_blender populate SCENE.blend --out OUT.blend`."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from . import populate
from .cast_json import read_cast
from .cast_rules import MAX_IDLE_AMOUNT, check_options
from .errors import PopulateError
from .outputs import check_outputs, written_whole
from .worker import jobs

BAD_INPUT = 2  # the exit code, as argparse's own
INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m mammos_blender", description="Populate interiors with people.")
    summary = "play a cast in a scene and save it with keyframes"
    command = parser.add_subparsers(dest="command", required=True).add_parser(
        "populate", help=summary, description=f"{summary.capitalize()}."
    )
    add = command.add_argument
    add("scene", type=Path, metavar="SCENE.blend", help="the interior; it is not changed")
    add("--cast", type=Path, metavar="CAST.json", help="who does what (default: the scene's character empties)")
    add("--out", type=Path, metavar="OUT.blend", required=True, help="the populated file")
    add("--report", type=Path, metavar="REPORT.json", help="the frames in which each step is held")
    add("--seed", type=int, metavar="N", help="picks bodies, places and routes (default: the scene's, or 0)")
    idle = f"0 only breathes, {MAX_IDLE_AMOUNT:g} is restless (default: the scene's, or 1)"
    add("--idle-amount", type=float, metavar="X", help=idle)
    return parser


def _run(args: argparse.Namespace) -> str:
    """Check all that is quick to check before Blender loads, then populate. Gives a line for the user."""
    outputs = [path for path in (args.out, args.report) if path]
    check_options(args.seed, args.idle_amount)
    check_outputs(outputs, [path for path in (args.scene, args.cast) if path])
    cast = read_cast(args.cast) if args.cast else None

    jobs.warm_up()  # the worker loads torch while Blender opens the file
    from .blender import files

    files.open_scene(args.scene)
    report = populate(cast, seed=args.seed, idle_amount=args.idle_amount)
    with written_whole(outputs) as drafts:
        files.save_copy(drafts[args.out])
        if args.report:
            drafts[args.report].write_text(json.dumps(asdict(report), indent=2) + "\n", encoding="utf-8")
    for warning in report.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    return f"Wrote {args.out}: a cast of {len(report.people)}, frames {report.frame_start} to {report.frame_end}."


def main(argv: Sequence[str] | None = None) -> int:
    try:
        print(_run(_parser().parse_args(argv)))
    except PopulateError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


if __name__ == "__main__":
    sys.exit(main())
