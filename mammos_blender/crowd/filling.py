"""The worker's job for Fill This Place: write a cast, mend it where the planner finds fault, and play it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from ..body.figure.dressing import cast_figures
from ..cast.activity_table import ACTIVITIES
from ..cast.types import Cast, Step
from ..core.errors import PopulateError, StepError
from ..core.threads import repeatable
from ..job.performance import Performance
from ..job.settings import Settings
from ..pipeline import Progress, perform
from ..scene.types import Geometry
from .terms import Filled, Terms
from .wish import Crowd
from .writing import Written, plain_terms, write_cast

TRIES = 4  # casts that are written
MENDS = 12  # steps of each that may lose their activity
WRITTEN = 0.2  # the share of the work that is done by then

Played = TypeVar("Played")


@repeatable()
def fill(
    geometry: Geometry,
    crowd: Crowd,
    settings: Settings,
    terms: Terms | None = None,
    *,
    progress: Progress = lambda *_: None,
) -> Filled:
    """Without terms, the crowd is the whole cast."""

    terms = terms or plain_terms(crowd, settings)
    figures = cache(partial(cast_figures, terms.cast.people, settings.casting, settings.seeds))

    def tell(stage: str, done: float) -> None:
        progress(stage, max(done, WRITTEN))

    def play(cast: Cast) -> Performance:
        tell("Dressing people", 0.0)
        return perform(geometry, cast, settings, progress=tell, figures=figures())

    def in_world(step: Step) -> Step:
        face = terms.grid.in_world(step.face) if isinstance(step.face, tuple) else step.face
        return replace(step, at=step.at and terms.grid.in_world(step.at), face=face)

    progress("Reading the room and writing the cast", 0.0)
    written, performance = write_and_play(geometry, crowd, settings, terms, play)
    newcomers = (person for person in written.cast.people if person.name in terms.newcomers)
    stories = {person.name: tuple(map(in_world, person.steps)) for person in newcomers}
    ours = tuple(f"{name}, step " for name in terms.newcomers)  # wishes that the artist never made
    warnings = (warning for warning in performance.warnings if not warning.startswith(ours))
    return Filled(stories, replace(performance, warnings=(*written.warnings, *warnings)))


def write_and_play(
    geometry: Geometry, crowd: Crowd, settings: Settings, terms: Terms, play: Callable[[Cast], Played]
) -> tuple[Written, Played]:
    """Where a step is refused, another cast is written without that place or thing."""
    while True:
        written = write_cast(geometry, crowd, settings, terms)
        try:
            return _play_mending(written, terms, play)
        except StepError as error:
            steps = {person.name: person.steps for person in written.cast.people if person.name in terms.newcomers}
            failed = steps[error.person][error.step] if error.person in steps else Step("stand")
            terms = replace(terms, failed=(*terms.failed, failed))
            if steps and len(terms.failed) < TRIES:
                continue
            if error.person not in steps:
                raise
            raise PopulateError(
                f"No cast of {crowd.people} could be played here in {TRIES} tries. In the last, {error.problem}. "
                "Ask for fewer people, or try another seed."
            ) from error


def _play_mending(written: Written, terms: Terms, play: Callable[[Cast], Played]) -> tuple[Written, Played]:
    """Somebody who finds no room on a table after all looks at their phone."""
    for _ in range(MENDS):
        try:
            return written, play(written.cast)
        except StepError as error:
            people = {person.name: person for person in written.cast.people}
            person, activity = people[error.person], people[error.person].steps[error.step].activity
            if person.name not in terms.newcomers or not (activity and ACTIVITIES[activity].at_table):
                raise
            steps = (
                replace(step, activity=None if step.interaction else "phone") if step.activity == activity else step
                for step in person.steps
            )
            people[person.name] = replace(person, steps=tuple(steps))
            written = replace(written, cast=replace(written.cast, people=tuple(people.values())))
    return written, play(written.cast)
