"""How near a filled cast comes to its mix and its duration, measured on the planner's timeline.

python -m benchmarks.fill SCENE.blend --people 4 50 --seconds 60 --seeds 3
"""

import argparse
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mammos_blender.behavior.directing import direct
from mammos_blender.behavior.story import prepare
from mammos_blender.cast import Cast
from mammos_blender.crowd.wish import ACTIVITIES, Crowd, parse_mix
from mammos_blender.crowd.writing import write_cast
from mammos_blender.errors import PopulateError
from mammos_blender.figures import cast_figures
from mammos_blender.motion.style.people import styled_body
from mammos_blender.numeric import FPS, frames
from mammos_blender.plan.types import Plan
from mammos_blender.scene.memory import surveyed
from mammos_blender.scene.types import Geometry
from mammos_blender.settings import Settings

from .survey import _read

KINDS = (*ACTIVITIES, "idle")


@dataclass(frozen=True)
class Played:
    plan: Plan
    doing: np.ndarray  # (people, frames) indices of KINDS

    @property
    def seconds(self) -> float:
        return self.doing.shape[1] / FPS

    @property
    def shares(self) -> dict[str, float]:
        return {kind: float((self.doing == index).mean()) for index, kind in enumerate(KINDS)}


def play(geometry: Geometry, cast: Cast, settings: Settings) -> Played:
    """A seated talk is talking, sitting down and getting up are sitting, and standing alone or waiting is idle."""
    story, figures = prepare(geometry, cast), cast_figures(cast, settings)
    bodies = [
        styled_body(figure.body, person, settings.random("gait", person.name))
        for figure, person in zip(figures, cast.people, strict=True)
    ]
    plan, script = direct(story, surveyed(story.geometry), bodies, settings)
    doing = np.full((len(bodies), len(plan.itineraries[0].heading)), KINDS.index("walk"))
    for who, itinerary in enumerate(plan.itineraries):
        for visit in itinerary.visits:
            doing[who, visit.arrive : visit.leave + 1] = KINDS.index("sit" if visit.anchor.action == "sit" else "idle")
        for step, (start, end) in zip(cast.people[who].steps, script.holds(plan, who), strict=True):
            if step.action == "use":
                doing[who, frames(start) : frames(end) + 1] = KINDS.index("use")
    for meeting in plan.meetings:
        doing[list(meeting.members), meeting.start : meeting.end + 1] = KINDS.index("talk")
    return Played(plan, doing)


def row(geometry: Geometry, crowd: Crowd, seeds: int) -> str:
    """Each cast is planned as first written, without the further tries that Fill This Place would make."""
    writing, played, refused = [], [], Counter[str]()
    for seed in range(seeds):
        started = time.process_time()
        cast = write_cast(geometry, crowd, Settings(seed)).cast
        writing.append(time.process_time() - started)
        try:
            played.append(play(geometry, cast, Settings(seed)))
        except PopulateError as error:
            refused[str(error)] += 1
    shares = [f"{np.mean([each.shares[kind] for each in played]):.0%}" if played else "-" for kind in KINDS]
    longest = f"{max((each.seconds for each in played), default=0):.1f}"
    cells = (
        crowd.people,
        f"{crowd.seconds:g}",
        f"{len(played)} of {seeds}",
        longest,
        *shares,
        f"{np.median(writing):.1f}",
    )
    return " | ".join(map(str, (*cells, *refused)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--people", type=int, nargs="+", default=[4])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--mix")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    print(" | ".join(("scene", "people", "seconds", "planned", "longest story", *KINDS, "CPU seconds to write")))
    for path in args.scenes:
        surveyed(geometry := _read(path))
        for people in args.people:
            try:
                print(path.stem, "|", row(geometry, Crowd(people, args.seconds, parse_mix(args.mix)), args.seeds))
            except PopulateError as error:
                print(path.stem, "|", error)


if __name__ == "__main__":
    main()
