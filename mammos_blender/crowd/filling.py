"""The worker's job for Fill This Place: write a cast, mend it where the planner finds fault, and play it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from ..actions.directing import Vet
from ..body.figure.dressing import cast_figures
from ..cast.types import Cast, Step
from ..core.errors import PopulateError, StepError
from ..core.numeric import frames
from ..core.threads import repeatable
from ..job.performance import Performance
from ..job.settings import Settings
from ..pipeline import Progress, perform
from ..plan.types import Plan
from ..scene.types import Geometry
from .mending import without_aftermath, without_stragglers, without_table
from .terms import Filled, Terms
from .wish import Crowd
from .writing import Written, plain_terms, write_cast

TRIES = 4  # casts that are written
MENDS = 12  # of each
LONG_AFTER = frames(20.0)  # the shot; a story that goes on for longer is worth planning again
WRITTEN = 0.2  # the share of the work that is done by then

Played = TypeVar("Played")
Play = Callable[[Cast, Vet], Played]  # which shows its plan to the second argument before spending more time


class _MendedError(Exception):
    def __init__(self, cast: Cast) -> None:
        self.cast = cast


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
    geometry: Geometry, crowd: Crowd, settings: Settings, terms: Terms, play: Play[Played]
) -> tuple[Written, Played]:
    """Where a step is refused, another cast is written without that place or thing."""
    end = frames(terms.cast.shot.lead_in / settings.constraints.fps + crowd.seconds)
    while True:
        written = write_cast(geometry, crowd, settings, terms)
        try:
            return _play_mending(written, terms, end, play)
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


def _play_mending(written: Written, terms: Terms, end: int, play: Play[Played]) -> tuple[Written, Played]:
    """A story is cut down to the shot's `end` only once, and stays whole if what is left cannot be played."""
    whole: Cast | None = None
    was_cut = False

    def vet(cast: Cast, plan: Plan) -> None:
        nonlocal whole, was_cut
        mended = without_stragglers(cast, plan, terms.newcomers)
        if not was_cut and (mended != cast or len(plan.itineraries[0].heading) > end + LONG_AFTER):
            whole, was_cut, mended = mended, True, without_aftermath(mended, plan, terms.newcomers, end)
        if mended != cast:
            raise _MendedError(mended)

    for _ in range(MENDS):
        try:
            return written, play(written.cast, partial(vet, written.cast))
        except _MendedError as error:
            written = replace(written, cast=error.cast)
        except StepError as error:
            other, whole = whole or (error.person in terms.newcomers and without_table(written.cast, error)), None
            if not other:
                raise
            written = replace(written, cast=other)
    return written, play(written.cast, lambda _: None)
