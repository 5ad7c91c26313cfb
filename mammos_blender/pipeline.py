"""The stages, in order. Nothing from here down knows of Blender."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from .actions.use.directing import act_out, direct
from .actions.use.script import Script
from .actions.use.story import Story, prepare
from .body.figure.clothed import Figure
from .body.figure.dressing import cast_figures
from .body.skeleton import Body
from .cast.types import Cast
from .core.threads import repeatable
from .job.figures import cast_figures
from .job.performance import Performance, Role
from .job.settings import Settings
from .motion.animate import Animation, animate
from .motion.options import MotionOptions
from .motion.style.people import styled_body
from .plan.types import Plan, PlanOptions
from .review.unmet_wishes import reviewed
from .scene.site import surveyed
from .scene.types import Geometry, Site

REPLANS = 3
Progress = Callable[[str, float], None]  # told each stage as it begins, and the share of the work that is done
Vet = Callable[[list[tuple[tuple[float, float], ...]]], None]  # shown everybody's holds before the motion; it may raise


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
    planning = PlanOptions(settings.retaken(cast), settings.constraints)
    moving = MotionOptions(planning.seeds, settings.constraints, settings.idle_amount)
    progress("Planning places and routes", 0.3)
    if _needs_physics(cast):
        plan, script, animation, warnings = _with_physics(story, site, bodies, planning, moving, progress)
    else:
        plan, script = direct(story, site, bodies, planning)
        vet([script.holds(plan, who) for who in range(len(bodies))])
        progress("Animating", 0.6)
        animation, warnings = animate(site, plan, bodies, moving), []
    progress("Finishing", 0.85)
    acted = act_out(story, script, site, plan, bodies, animation.motions)
    roles = tuple(map(Role, cast.people, figures, acted.motions, animation.blinks, acted.holds))
    performance = Performance(roles, (*animation.movements, *acted.movements), acted.changes, warnings=tuple(warnings))
    return reviewed(performance, site, cast, plan, planning.seeds, planning.constraints)


def _needs_physics(cast: Cast) -> bool:
    events, actions = cast.events, {step.action for person in cast.people for step in person.steps}
    return bool(events.pushes or events.hazards or events.platforms or "climb" in actions)


def _with_physics(
    story: Story, site: Site, bodies: Sequence[Body], planning: PlanOptions, moving: MotionOptions, progress: Progress
) -> tuple[Plan, Script, Animation, list[str]]:
    """Where a reaction runs into somebody, the others are planned again, round it."""
    from .actions.climb import stage_climbs  # most stories need not load the physics libraries
    from .physics.playing_events import play_events

    standing, outings = stage_climbs(site, story.cast, bodies)
    for _ in range(REPLANS):
        plan, script = direct(replace(story, cast=standing), site, bodies, planning)
        progress("Animating", 0.6)
        animation = animate(site, plan, bodies, moving)
        progress("Simulating reactions", 0.8)
        holds = [script.holds(plan, who) for who in range(len(bodies))]
        played = play_events(site, story.cast, plan, bodies, animation.motions, outings, holds, planning.constraints)
        if not played.stumbles:
            break
        planning = replace(
            planning,
            constraints=replace(planning.constraints, stumbles=planning.constraints.stumbles | played.stumbles),
        )
    return plan, script, replace(animation, motions=played.motions), played.warnings
