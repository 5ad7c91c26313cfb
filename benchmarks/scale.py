"""Time and peak memory by stage, from a few people to a full building, beside Blender's own bake and ORCA.

python -m benchmarks.scale SCENE.blend [--cases 4x60 50x60 CAST.json ...] [--swaps SEEDS]
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from mammos_blender import PopulateError, read_cast
from mammos_blender.crowd.wish import Crowd
from mammos_blender.worker import jobs

CASES = ("4x60", "20x60", "50x60", "200x60", "4x600", "50x600", "200x600")
BAKED_BY_BLENDER = 4 * 120  # person-seconds up to which nla.bake is timed; it takes minutes on more
STEPPED = 480  # frames of playback
GB = 2**30
READING = "reading the room, and writing any cast"


@dataclass
class Run:
    stages: dict[str, tuple[float, float]] = field(default_factory=dict)  # seconds, and bytes by their end
    totals: dict[str, str] = field(default_factory=dict)

    def note(self, stage: str, seconds: float, peak: float | None) -> None:
        """A stage comes twice where a late story is planned again."""
        self.stages[stage] = self.stages.get(stage, (0, 0))[0] + seconds, peak or 0

    def stage_cells(self) -> dict[str, str]:
        return {name: f"{seconds:.1f} s, {peak / GB:.1f} GB" for name, (seconds, peak) in self.stages.items()}

    @contextmanager
    def timing(self, stage: str, began: float | None = None) -> Iterator[None]:
        began = began or time.time()
        yield
        self.note(stage, time.time() - began, _peak())


def _peak() -> int:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _stretches(work: Iterator[float]) -> list[float]:
    """The seconds from each of its pauses to the next, for which a window would stand still."""
    times = [time.perf_counter(), *(time.perf_counter() for _ in work), time.perf_counter()]
    return [end - start for start, end in pairwise(times)]


def measure(scene: Path, case: str, began: float) -> Run:
    """What the command line does, in a process that was started at `began`; then the same again, and the baselines."""
    run, cast = Run(), read_cast(case) if case.endswith(".json") else None
    with run.timing("Starting Blender and opening the file", began):
        jobs.warm_up()
        from mammos_blender.blender import addon, blend_files, fill_scene, populate

        from . import playback

        blend_files.open_scene(scene)
    with addon.registered(), tempfile.TemporaryDirectory() as folder:
        with run.timing("Reading Blender's data"):
            people, _, seconds = case.partition("x")
            reading = populate.read_scene(cast) if cast else fill_scene.read_filling(Crowd(int(people), float(seconds)))
        solved = jobs.call(*reading.problem)
        solver = jobs.last_stages()
        for stage in solver:
            name = READING if stage.name.startswith("Reading") else stage.name.lower()
            run.note(f"Solver: {name}", stage.seconds, stage.peak_memory)
        with run.timing("Baking"):
            bake = fill_scene.bake_filling if isinstance(reading, fill_scene.Filling) else populate.bake_scene
            stretches = _stretches(bake(reading, solved))  # type: ignore[arg-type]
            del solved
        with run.timing("Saving"):
            blend_files.save_copy(Path(folder) / "populated.blend")
        story, peak = playback.shot_seconds(), solver[-1].peak_memory or 0
        run.totals["**From command to saved file**"] = (
            f"**{time.time() - began:.1f} s, {max(_peak(), peak) / GB:.1f} GB**"
        )
        run.totals["Length of the story"] = f"{story:.0f} s"
        run.totals["Longest stretches of the bake"] = (
            ", ".join(f"{each:.2f}" for each in sorted(stretches)[:-4:-1]) + " s"
        )
        run.totals["Size of the file"] = f"{(Path(folder) / 'populated.blend').stat().st_size / 1e6:.0f} MB"
        run.totals["Playback"] = f"{playback.frames_per_second(STEPPED):.0f} fps"
        if (len(cast.people) if cast else int(people)) * story <= BAKED_BY_BLENDER:
            began = time.time()
            populate.populate_scene(cast)
            run.totals["Populating again"] = f"{time.time() - began:.1f} s"
            run.totals["`nla.bake` of the result"] = f"{playback.nla_bake_seconds():.1f} s"
    return run


def _measure_and_stop(scene: Path, case: str, began: float) -> Run:
    try:
        return measure(scene, case, began)
    finally:
        jobs.stop()


def table(runs: dict[str, Run]) -> str:
    lines = [f"| | {' | '.join(runs)} |", f"| --- |{' --: |' * len(runs)}"]
    for cells in ([run.stage_cells() for run in runs.values()], [run.totals for run in runs.values()]):
        for name in dict.fromkeys(name for column in cells for name in column):
            lines.append(f"| {name} | {' | '.join(column.get(name, '') for column in cells)} |")
    return "\n".join(lines)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument(
        "--cases", nargs="+", default=CASES, help="PEOPLExSECONDS to fill the scene with, or cast files"
    )
    parser.add_argument("--swaps", type=int, default=20, metavar="SEEDS", help="of each swap; 0 leaves them out")
    args, runs = parser.parse_args(argv), dict[str, Run]()
    for case in args.cases:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            try:
                runs[Path(case).stem] = fresh.submit(_measure_and_stop, args.scene, case, time.time()).result()
            except PopulateError as error:
                print(f"{case} is refused: {error}")
    print(table(runs))
    if args.swaps:
        from . import swaps  # only now, since the memory of this process counts towards those that it starts

        print(f"\n{swaps.table(swaps.swap_rows(args.swaps))}")


if __name__ == "__main__":
    main()
