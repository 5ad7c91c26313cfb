"""The stages, in order. Nothing from here down knows of Blender."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from .actions.action import Production
from .actions.directing import Directed, Holds, Vet, direct
from .actions.use.handling import Acts
from .actions.use.story import prepare
from .body.figure.clothed import Figure
from .body.figure.dressing import cast_figures
from .cast.types import Cast
from .core.errors import PopulateError
from .core.numeric import Floats
from .core.seeds import Seeds
from .core.threads import repeatable
from .job.performance import Performance, Role
from .job.settings import Settings
from .motion.animate import Animation, animate
from .motion.options import MotionOptions
from .motion.style.people import styled_body
from .plan.types import Plan, PlanOptions
from .review.flaw_warnings import flaw_warnings
from .review.unmet_wishes import reviewed
from .scene.site import surveyed
from .scene.types import Geometry

if TYPE_CHECKING:
    from .physics.playing_events import Reactions

RETRIES = 2
RETRIED_CAST = 12  # people; another try at more takes long, and comes out with as many flaws elsewhere
Progress = Callable[[str, float], None]  # told each stage as it begins, and the share of the work that is done


@repeatable()
def perform(
    geometry: Geometry,
    cast: Cast,
    settings: Settings,
    *,
    progress: Progress = lambda *_: None,
    vet: Vet = lambda _: None,
    figures: Sequence[Figure] = (),
) -> Performance:
    """Play a valid cast in a scene, or raise PopulateError. Pins are in the geometry's space.

    A caller who plays the same people again may give their `figures`.
    """
    progress("Reading the room", 0.0)
    story = prepare(geometry, cast)
    site = surveyed(story.geometry)
    if not cast.people:  # all are locked, and only have to be checked
        return reviewed(Performance(()), site, cast, Plan((), ()), settings.seeds, settings.constraints)
    progress("Dressing people", 0.25)
    figures = figures or cast_figures(cast.people, settings.casting, settings.seeds)
    bodies = [
        styled_body(figure.body, person, settings.seeds.random("gait", person.name))
        for figure, person in zip(figures, cast.people, strict=True)
    ]
    production = Production(site, story, bodies, settings.constraints, settings.clips)
    solution = _best_solution(production, settings.retaken(cast), settings.idle_amount, progress, vet)
    progress("Finishing", 0.85)
    animation, acts, reactions = solution.animation, solution.acts, solution.reactions
    motions, warnings = reactions.finished(animation.motions) if reactions else (animation.motions, [])
    warnings += flaw_warnings(animation.flaws, cast, settings.constraints)
    movements, changes, belongings = acts.effects(bodies, motions)
    kept = acts.kept_things()
    roles = tuple(map(Role, cast.people, figures, motions, animation.faces, solution.holds, kept, belongings))
    performance = Performance(roles, (*animation.movements, *movements), changes, warnings=tuple(warnings))
    return reviewed(performance, site, cast, acts.plan, solution.seeds, settings.constraints)


@dataclass(frozen=True, eq=False)
class _Solution:
    seeds: Seeds
    holds: list[Holds]
    acts: Acts
    reactions: "Reactions | None"
    animation: Animation

    @property
    def stumbles(self) -> dict[str, Floats]:
        return self.reactions.stumbles if self.reactions else {}

    @property
    def harm(self) -> tuple[int, int]:
        return len(self.stumbles), sum(len(flaw.frames) for flaw in self.animation.flaws)


def _best_solution(production: Production, seeds: Seeds, idle_amount: float, progress: Progress, vet: Vet) -> _Solution:
    """The others are planned again round a reaction that runs into them, and whoever comes out flawed draws anew."""
    people, constraints = production.story.cast.people, production.constraints
    best = last = _solved(production, PlanOptions(seeds, constraints), idle_amount, progress, vet)
    for _ in range(RETRIES):
        flawed = sorted({people[flaw.who].name for flaw in last.animation.flaws}) * (len(people) <= RETRIED_CAST)
        if not (last.stumbles or flawed):
            break
        seeds = seeds if last.stumbles else seeds.again_for(flawed)
        constraints = replace(constraints, stumbles=constraints.stumbles | last.stumbles)
        with suppress(PopulateError):  # a story that has been played is not refused for what another try draws
            last = _solved(production, PlanOptions(seeds, constraints), idle_amount, progress, vet)
        if last.harm < best.harm:
            best = last
        elif not last.stumbles:  # chance is not the cause
            break
    return best


def _solved(
    production: Production, options: PlanOptions, idle_amount: float, progress: Progress, vet: Vet
) -> _Solution:
    progress("Planning places and routes", 0.3)
    site, directed = production.site, direct(production, options, vet)
    progress("Animating", 0.6)
    acts = Acts(production.story, site, directed.plan, directed.acts, directed.brought)
    reactions = _reactions(production, directed)
    moving = MotionOptions(options.seeds, options.constraints, idle_amount, reactions.alert() if reactions else ())
    react = reactions.passages if reactions else None
    animation = animate(site, directed.plan, production.bodies, moving, directed.actions, acts, react)
    return _Solution(options.seeds, directed.holds, acts, reactions, animation)


def _reactions(production: Production, directed: Directed) -> "Reactions | None":
    cast = production.story.cast
    if not (cast.events.pushes or cast.events.hazards or cast.events.platforms):
        return None
    from .physics.playing_events import Reactions  # most stories need not load the physics libraries

    busy = [directed.busy(who) for who in range(len(cast.people))]
    return Reactions(production.site, cast, directed.plan, busy, production.constraints)
