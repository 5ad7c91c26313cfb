"""The worker's job for Fill This Place: write a cast, and play it."""

from dataclasses import replace

from ..cast import Step
from ..errors import PopulateError, StepError
from ..pipeline import Progress, perform
from ..scene.types import Geometry
from ..settings import Settings
from .terms import Filled, Terms
from .wish import Crowd
from .writing import write_cast

TRIES = 4
WRITTEN = 0.2  # the share of the work that is done by then


def fill(
    geometry: Geometry, crowd: Crowd, settings: Settings, terms: Terms, *, progress: Progress = lambda *_: None
) -> Filled:
    """Where the planner refuses a step, another cast is written without that place or thing."""
    while True:
        progress("Reading the room and writing the cast", 0.0)
        written = write_cast(geometry, crowd, settings, terms)
        steps = {person.name: person.steps for person in written.cast.people if person.name in terms.newcomers}
        try:
            performance = perform(
                geometry, written.cast, settings, progress=lambda stage, share: progress(stage, max(share, WRITTEN))
            )
        except StepError as error:
            ours = error.person in steps
            terms = replace(terms, failed=(*terms.failed, steps[error.person][error.step] if ours else Step("stand")))
            if steps and len(terms.failed) < TRIES:
                continue
            if not ours:
                raise
            raise PopulateError(
                f"No cast of {crowd.people} could be played here in {TRIES} tries. In the last, {error.problem}. "
                "Ask for fewer people, or try another seed."
            ) from error
        stories = {
            name: tuple(replace(step, at=step.at and terms.grid.in_world(step.at)) for step in own)
            for name, own in steps.items()
        }
        return Filled(stories, replace(performance, warnings=(*written.warnings, *performance.warnings)))
