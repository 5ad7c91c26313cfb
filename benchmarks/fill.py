"""How near a filled cast comes to its mix within its shot, measured on the planner's timeline.

python -m benchmarks.fill SCENE.blend --people 4 50 --seconds 60 --seeds 3
"""

import argparse
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mammos_blender.actions.action import Production
from mammos_blender.actions.directing import direct
from mammos_blender.actions.use.story import prepare
from mammos_blender.body.figure.dressing import cast_figures
from mammos_blender.cast.action_table import Posture
from mammos_blender.cast.types import Cast
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import FPS, frames
from mammos_blender.crowd.filling import write_and_play
from mammos_blender.crowd.wish import ACTIVITIES, Crowd, parse_mix
from mammos_blender.crowd.writing import plain_terms, write_cast
from mammos_blender.job.settings import Settings
from mammos_blender.motion.style.people import styled_body
from mammos_blender.pipeline import Vet
from mammos_blender.plan.types import Plan, PlanOptions
from mammos_blender.scene.site import surveyed
from mammos_blender.scene.types import Geometry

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


def play(geometry: Geometry, cast: Cast, settings: Settings, vet: Vet = lambda _: None) -> Played:
    """A seated talk is talking, sitting down and getting up are sitting, and standing alone or waiting is idle."""
    settings = replace(settings, constraints=replace(settings.constraints, least=cast.shot.story_frames or 0))
    story, figures = prepare(geometry, cast), cast_figures(cast.people, settings.casting, settings.seeds)
    bodies = [
        styled_body(figure.body, person, settings.seeds.random("gait", person.name))
        for figure, person in zip(figures, cast.people, strict=True)
    ]
    production = Production(surveyed(story.geometry), story, bodies, settings.constraints)
    directed = direct(production, PlanOptions(settings.seeds, settings.constraints))
    plan, holds = directed.plan, directed.holds
    vet(plan)
    doing = np.full((len(bodies), len(plan.itineraries[0].heading)), KINDS.index("walk"))
    for who, itinerary in enumerate(plan.itineraries):
        for visit in itinerary.visits:
            doing[who, visit.arrive : visit.leave + 1] = KINDS.index(
                "sit" if visit.anchor.posture is Posture.SEATED else "idle"
            )
        for step, (start, end) in zip(cast.people[who].steps, holds[who], strict=True):
            if step.posture is not Posture.SEATED and (
                step.object or step.activity or step.face or step.action == "lean"
            ):
                doing[who, frames(start) : frames(end) + 1] = KINDS.index("use")
    for meeting in plan.meetings:
        doing[list(meeting.members), meeting.start : meeting.end + 1] = KINDS.index("talk")
    first, last = (
        round(frame * FPS / settings.constraints.fps) for frame in (cast.shot.lead_in, cast.shot.story_frames or 0)
    )
    return Played(plan, doing[:, first : last or None])


def fill_and_play(geometry: Geometry, crowd: Crowd, settings: Settings) -> tuple[Played, int]:
    """As Fill This Place does, up to the plan. Also gives how many casts it had planned."""
    planned = []

    def counted(cast: Cast, vet: Vet) -> Played:
        planned.append(cast)
        return play(geometry, cast, settings, vet)

    return write_and_play(geometry, crowd, settings, plain_terms(crowd, settings), counted)[1], len(planned)


def row(geometry: Geometry, crowd: Crowd, seeds: int) -> str:
    writing, results = [], []
    for seed in range(seeds):
        started = time.process_time()
        write_cast(geometry, crowd, Settings(seed))
        writing.append(time.process_time() - started)
        results.append(fill_and_play(geometry, crowd, Settings(seed)))
    shares = [f"{np.mean([played.shares[kind] for played, _ in results]):.0%}" for kind in KINDS]
    longest, plans = max(played.seconds for played, _ in results), " ".join(str(count) for _, count in results)
    return " | ".join((str(crowd.people), f"{longest:.1f}", *shares, plans, f"{np.median(writing):.1f}"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--people", type=int, nargs="+", default=[4])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--mix")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    print(" | ".join(("scene", "people", "longest story", *KINDS, "plans", "CPU seconds to write")))
    for path in args.scenes:
        surveyed(geometry := _read(path))
        for people in args.people:
            try:
                print(path.stem, "|", row(geometry, Crowd(people, args.seconds, parse_mix(args.mix)), args.seeds))
            except PopulateError as error:
                print(path.stem, "|", error)


if __name__ == "__main__":
    main()
