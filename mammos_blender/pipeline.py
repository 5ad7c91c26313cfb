"""The stages, in order. Nothing from here down knows of Blender."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from .actions.action import Production
from .actions.directing import Directed, Holds, direct
from .actions.use.acts.handling import Acts
from .actions.use.story import prepare
from .body.figure.clothed import Figure
from .body.figure.dressing import cast_figures
from .cast.types import Cast
from .core.threads import repeatable
from .job.performance import Performance, Role
from .job.settings import Settings
from .motion.animate import animate
from .motion.options import MotionOptions
from .motion.style.people import styled_body
from .plan.types import Plan, PlanOptions
from .review.unmet_wishes import reviewed
from .scene.site import surveyed
from .scene.types import Geometry

if TYPE_CHECKING:
    from .physics.playing_events import Reactions

REPLANS = 3
Progress = Callable[[str, float], None]  # told each stage as it begins, and the share of the work that is done
Vet = Callable[[list[Holds]], None]  # shown everybody's holds before the motion; it may raise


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
    seeds, constraints = settings.retaken(cast), settings.constraints
    production = Production(site, story, bodies, constraints, settings.clips)
    for _ in range(REPLANS):  # where a reaction runs into somebody, the others are planned again, round it
        progress("Planning places and routes", 0.3)
        directed = direct(production, PlanOptions(seeds, constraints))
        vet(directed.holds)
        progress("Animating", 0.6)
        plan, reactions = directed.plan, _reactions(production, directed)
        acts, options = (
            Acts(story, site.field, plan, directed.acts),
            MotionOptions(seeds, constraints, settings.idle_amount),
        )
        animation = animate(
            site, plan, bodies, options, directed.actions, acts, reactions.passages if reactions else None
        )
        if not (reactions and reactions.stumbles):
            break
        constraints = replace(constraints, stumbles=constraints.stumbles | reactions.stumbles)
    progress("Finishing", 0.85)
    motions, warnings = reactions.finished(animation.motions) if reactions else (animation.motions, [])
    movements, changes = acts.effects(bodies, motions)
    roles = tuple(map(Role, cast.people, figures, motions, animation.blinks, directed.holds))
    performance = Performance(roles, (*animation.movements, *movements), changes, warnings=tuple(warnings))
    return reviewed(performance, site, cast, plan, seeds, constraints)


def _reactions(production: Production, directed: Directed) -> "Reactions | None":
    cast = production.story.cast
    if not (cast.events.pushes or cast.events.hazards or cast.events.platforms):
        return None
    from .physics.playing_events import Reactions  # most stories need not load the physics libraries

    busy = [directed.busy(who) for who in range(len(cast.people))]
    return Reactions(production.site, cast, directed.plan, busy, production.constraints)
