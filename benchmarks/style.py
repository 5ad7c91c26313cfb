"""Does a transfer give the style that was asked for, and how quickly? python -m benchmarks.style [MOCAP]

Without the capture, only the time is measured.
"""

import argparse
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from mammos_blender.body.kinematics import Pose
from mammos_blender.cast.style_names import PARTS, STYLES
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.numeric import FPS, Floats, frames
from mammos_blender.job.settings import Settings
from mammos_blender.motion.style import transfer
from mammos_blender.motion.style.example import Style, shipped, style_of
from mammos_blender.motion.style.restriding import retime
from mammos_blender.motion.style.restyle import Keep, restyle
from mammos_blender.pipeline import perform
from mammos_blender.scene.types import Geometry
from training import capture, style_clips
from training.reference import REST
from training.styles import RECIPES

from . import style_classifier

Motion = tuple[Floats, Pose]  # a skeleton and its motion
Labelled = list[tuple[str, Motion]]
FLOOR = Geometry(np.array([(x, y, 0.0) for x in (-7, 7) for y in (-3, 3)]), np.array([[0, 1, 2], [1, 2, 3]]))
SEEDS = (11, 12, 13)
TIMED_FRAMES = 120
WALKS, SHORTEST_WALK = 6, frames(4)


def planned(style: str | None, seed: int) -> Motion:
    """A populated person's walk of 9 m."""
    person = Person("Walker", (Step("stand", at=(-4.5, 0, 0)), Step("stand", at=(4.5, 0, 0))), style)
    role = perform(FLOOR, Cast((person,)), Settings(seed=seed)).roles[0]
    (_, start), (end, _) = role.holds
    return role.figure.body.rest, role.motion[round(start * FPS) : round(end * FPS)]


def transferred(motion: Motion, style: Style, seed: int) -> Motion:
    """As the operator does it."""
    rest, pose = motion
    pose = retime(rest, pose, style.timing, 1, pace=True)
    stylings = dict.fromkeys(PARTS, transfer.Styling(style))
    return rest, restyle(rest, pose, stylings, Keep(), np.random.default_rng(seed))


def plain_walks(folder: Path) -> list[Motion]:
    """The longest walks of some performers who are in none of the classifier's clips and none of the examples."""
    used = {number.split("_")[0] for numbers in style_clips.CLIPS.values() for number in numbers.split()}
    clips = [clip for clip in capture.load(folder, ["walk"]) if clip.subject not in used]
    lengths = {clip: int(style_clips.walking(clip.pose).sum()) for clip in clips}
    longest = {clip.subject: clip for clip in sorted(clips, key=lengths.__getitem__)}
    chosen = [clip for clip in longest.values() if lengths[clip] >= SHORTEST_WALK]
    chosen = sorted(chosen, key=lambda clip: clip.name)[:: max(len(chosen) // WALKS, 1)][:WALKS]
    print("Plain walks:", ", ".join(Path(clip.name).name.split(".")[0] for clip in chosen))
    return [
        (REST, Pose(clip.pose.pelvis.astype(float), clip.pose.rotations.astype(float))[: frames(8)]) for clip in chosen
    ]


def in_each(styles: Mapping[str, Style], walks: Iterable[Motion]) -> Labelled:
    return [(name, transferred(walk, styles[name], seed)) for seed, walk in enumerate(walks) for name in STYLES]


def report(judges: list[style_classifier.Classifier], title: str, clips: Labelled) -> None:
    poses = [(name, style_classifier.on_reference(*motion)) for name, motion in clips]
    misses = [[name for name, pose in poses if judge.name(pose) != name] for judge in judges]
    shares = " | ".join(f"{1 - len(missed) / len(clips):.0%}" for missed in misses)
    print(f"| {title} | {len(clips)} | {shares} | {' '.join(sorted(misses[0]))[:100]} |", flush=True)


def accuracy(folder: Path) -> None:
    clips, walks = style_clips.load(folder), plain_walks(folder)
    styled = [clip for clip in clips if clip.style != style_clips.PLAIN]
    row = partial(report, [style_classifier.train(styled), style_classifier.train(clips)])
    ready = {name: shipped(name) for name in STYLES}
    examples = {clip.number: clip.example for clip in clips}
    print('| Clips | Count | Named as intended | With "plain" as a class | Missed |\n| --- | --: | --: | --: | --- |')
    row("Real, held out", [(clip.style, (REST, clip.held_out)) for clip in styled])
    unstyled = [*walks, *(planned(None, seed) for seed in SEEDS)]
    row("Unstyled input", [(name, walk) for walk in unstyled for name in STYLES])
    row("Populated people", [(name, planned(name, seed)) for seed in SEEDS for name in STYLES])
    row("Captured walks, shipped styles", in_each(ready, walks))
    raw = {name: style_of(REST, examples[recipe.clip]) for name, recipe in RECIPES.items()}
    row("Captured walks, examples as captured", in_each(raw, walks))
    with patch.object(transfer, "synthesise", lambda content, *_: content):
        row("Baseline: shipped posture, wandering and timing, no network", in_each(ready, walks))


def best_of(work: Callable[[], object], tries: int = 5) -> tuple[float, float]:
    """Wall and CPU seconds."""
    times = []
    for _ in range(tries):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return min(times)


def speed() -> None:
    rest, pose = planned(None, SEEDS[0])
    content, example = pose[frames(1.5) :][:TIMED_FRAMES], planned("happy", SEEDS[0])
    example = example[0], example[1][frames(1.5) :][:TIMED_FRAMES]
    wall, cpu = best_of(lambda: transferred((rest, content), style_of(*example), 0))
    print(f"{TIMED_FRAMES} frames from an example of {TIMED_FRAMES}: {wall:.2f} s, {cpu:.2f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, nargs="?")
    folder = parser.parse_args().mocap
    speed()
    if folder:
        accuracy(folder)


if __name__ == "__main__":
    main()
