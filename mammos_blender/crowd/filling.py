"""The worker's job for Fill This Place: write a cast, mend it where the planner finds fault, and play it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from ..actions.directing import Holds
from ..body.figure.dressing import cast_figures
from ..cast.types import Cast, Step
from ..core.errors import PopulateError, StepError
from ..core.numeric import FPS
from ..core.threads import repeatable
from ..job.performance import Performance
from ..job.settings import Settings
from ..pipeline import Progress, perform
from ..scene.types import Geometry
from .terms import Filled, Terms
from .trimming import trimmed
from .wish import Crowd
from .writing import Written, plain_terms, write_cast

TRIES = 4  # casts that are written
TRIMS = 2  # of each
IN_HAND = 2.0  # seconds left by a trim, since the walks are planned anew
WRITTEN = 0.2  # the share of the work that is done by then

Played = TypeVar("Played")
Vet = Callable[[Sequence[Holds]], None]
Play = Callable[[Cast, Vet], Played]  # which shows its plan to the second argument before spending more time


class _TooLongError(Exception):
    def __init__(self, shorter: Cast) -> None:
        self.shorter = shorter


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

    def play(cast: Cast, vet: Vet) -> Performance:
        tell("Dressing people", 0.0)
        return perform(geometry, cast, settings, progress=tell, vet=vet, figures=figures())

    progress("Reading the room and writing the cast", 0.0)
    written, performance = write_and_play(geometry, crowd, settings, terms, play)
    stories = {
        person.name: tuple(replace(step, at=step.at and terms.grid.in_world(step.at)) for step in person.steps)
        for person in written.cast.people
        if person.name in terms.newcomers
    }
    return Filled(stories, replace(performance, warnings=(*written.warnings, *performance.warnings)))


def write_and_play(
    geometry: Geometry, crowd: Crowd, settings: Settings, terms: Terms, play: Play[Played]
) -> tuple[Written, Played]:
    """Where a step is refused, another cast is written without that place or thing."""
    while True:
        written = write_cast(geometry, crowd, settings, terms)
        try:
            return _play_in_time(written, terms, settings, play)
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


def _play_in_time(written: Written, terms: Terms, settings: Settings, play: Play[Played]) -> tuple[Written, Played]:
    end = settings.constraints.last_frame(terms.cast.shot.frames or 0) / FPS

    def vet(cast: Cast, holds: Sequence[Holds]) -> None:
        late = max(own[-1][1] for own in holds) > end + 0.5 / FPS
        if late and (shorter := trimmed(cast, holds, terms.newcomers, end - IN_HAND)) != cast:
            raise _TooLongError(shorter)

    for _ in range(TRIMS):
        try:
            return written, play(written.cast, partial(vet, written.cast))
        except _TooLongError as error:
            written = replace(written, cast=error.shorter)
    return written, play(written.cast, lambda _: None)
