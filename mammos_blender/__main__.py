"""The command line: `python -m mammos_blender populate SCENE.blend --out OUT.blend`, and `batch` for many."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from . import export, fill, populate
from .cast.appearance import DRESS_CODES
from .cast.json_files import cast_text, read_cast
from .cast.rules import MAX_IDLE_AMOUNT, check_options
from .core.errors import PopulateError
from .core.outputs import check_outputs, written_whole
from .crowd.wish import MOST_CHILDREN, Crowd, check_crowd, parse_mix
from .worker import jobs

BAD_INPUT = 2  # the exit code, as argparse's own
INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m mammos_blender", description="Populate interiors with people.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary, add_options, run in (
        ("populate", "play a cast in a scene and save it with keyframes", _populate_options, _populate),
        ("batch", "populate many scenes and seeds, going on from where the last run ended", _batch_options, _batch),
        ("export", "write a populated scene's people, and all that moves, as one animation", _export_options, _export),
    ):
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        command.set_defaults(run=run)
        add_options(command)
    return parser


def _story_options(command: argparse.ArgumentParser, cast_note: str = "") -> None:
    add, who = command.add_argument, command.add_mutually_exclusive_group().add_argument
    cast = f"who does what{cast_note} (default: the scene's character empties)"
    who("--cast", type=Path, metavar="CAST.json", help=cast)
    who("--fill", type=int, metavar="N", help="write a cast of N people that suits the scene")
    add("--duration", type=float, metavar="S", help=f"with --fill: how long it lasts (default: {Crowd.seconds:g})")
    add("--mix", metavar="MIX", help="with --fill: what people do, in shares such as sit=3,talk=3,walk=3,use=1")
    add("--area", metavar="NAME", help="with --fill: an object, within whose bounds people stay")
    add("--characters", metavar="NAME", help="with --fill: a collection of your own rigged characters to play them")
    add(
        "--children", type=float, metavar="SHARE", help=f"with --fill: their share of the people, up to {MOST_CHILDREN}"
    )
    add("--dress-code", metavar="CODE", help=f"with --fill: one of {', '.join(DRESS_CODES)}")
    idle = f"0 only breathes, {MAX_IDLE_AMOUNT:g} is restless (default: the scene's, or 1)"
    add("--idle-amount", type=float, metavar="X", help=idle)


def _populate_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("scene", type=Path, metavar="SCENE.blend", help="the interior; it is not changed")
    add("--out", type=Path, metavar="OUT.blend", required=True, help="the populated file")
    add("--report", type=Path, metavar="REPORT.json", help="the frames in which each step is held")
    add("--seed", type=int, metavar="N", help="picks bodies, places and routes (default: the scene's, or 0)")
    _story_options(command)
    add("--write-cast", type=Path, metavar="CAST.json", help="with --fill: where to write the cast")


def _batch_options(command: argparse.ArgumentParser) -> None:
    add, where = command.add_argument, command.add_mutually_exclusive_group().add_argument
    add("scenes", type=Path, nargs="+", metavar="SCENE", help=".blend files, or folders of them; they are not changed")
    add("--out", type=Path, metavar="FOLDER", required=True, help="gets a folder of results for each scene")
    seeds = "which seeds, not how many: numbers and ranges, such as 0-9,20 (default: 0)"
    add("--seeds", nargs="+", action="extend", metavar="SEEDS", help=seeds)
    formats = "a populated file, SMPL-X motion for each person, or both (default: blend)"
    add("--format", nargs="+", action="extend", choices=("blend", "npz"), help=formats)
    _story_options(command, "; {folder} and {name} stand for each scene's")
    where("--jobs", type=int, metavar="N", help="processes on this machine (default: one a core, if memory allows)")
    where("--dask", metavar="ADDRESS", help="a Dask scheduler, whose workers must share this machine's files")
    add("--timeout", type=float, metavar="S", help="give up on a result after this many seconds (default: never)")


def _export_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("scene", type=Path, metavar="SCENE.blend", help="a populated file; it is not changed")
    command.add_argument("--out", type=Path, metavar="FILE", required=True, help="a .glb, .fbx or .usdc")


def _crowd(args: argparse.Namespace) -> Crowd | None:
    if args.fill is None:
        for option in ("duration", "mix", "area", "characters", "children", "dress_code", "write_cast"):
            if vars(args).get(option) is not None:
                raise PopulateError(f"--{option.replace('_', '-')} goes with --fill. Add --fill N, or leave it out.")
        return None
    seconds = Crowd.seconds if args.duration is None else args.duration
    crowd = Crowd(
        args.fill, seconds, parse_mix(args.mix), args.area, args.characters, args.children or 0.0, args.dress_code
    )
    check_crowd(crowd)
    return crowd


def _populate(args: argparse.Namespace) -> int:
    """Check all that is quick to check before Blender loads, then populate."""
    outputs = [path for path in (args.out, args.report, args.write_cast) if path]
    check_options(args.seed, args.idle_amount)
    crowd = _crowd(args)
    check_outputs(outputs, [path for path in (args.scene, args.cast) if path])
    cast = read_cast(args.cast) if args.cast else None

    jobs.warm_up()  # the worker loads torch while Blender opens the file
    from .blender import blend_files

    _warn(notes := blend_files.open_scene(args.scene))
    if crowd:
        cast, report = fill(crowd, seed=args.seed, idle_amount=args.idle_amount)
    else:
        report = populate(cast, seed=args.seed, idle_amount=args.idle_amount)
    with written_whole(outputs) as drafts:
        blend_files.save_copy(drafts[args.out])
        if args.report:
            facts = asdict(replace(report, warnings=(*notes, *report.warnings)))
            drafts[args.report].write_text(json.dumps(facts, indent=2) + "\n", encoding="utf-8")
        if cast and args.write_cast:
            drafts[args.write_cast].write_text(cast_text(cast), encoding="utf-8")
    _warn(report.warnings)
    print(f"Wrote {args.out}: a cast of {len(report.people)}, frames {report.frame_start} to {report.frame_end}.")
    return 0


def _export(args: argparse.Namespace) -> int:
    check_outputs([args.out], [args.scene])
    from .blender import blend_files

    _warn(blend_files.open_scene(args.scene))
    export(args.out)
    print(f"Wrote {args.out}.")
    return 0


def _warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def _batch(args: argparse.Namespace) -> int:
    from .batch.command import batch
    from .batch.types import Order

    check_options(None, args.idle_amount)
    return batch(args, Order(None, _crowd(args), args.idle_amount, tuple(args.format or ["blend"])))


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = _parser().parse_args(argv)
        return args.run(args)
    except PopulateError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # a Windows pipe lacks most letters
    sys.exit(main())
