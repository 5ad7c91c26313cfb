"""The stages, in order. Nothing from here down knows of Blender."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from .actions.use.directing import act_out, direct
from .actions.use.script import Script
from .actions.use.story import Story, prepare
from .body.figure.clothed import Figure
from .body.skeleton import Body
from .cast.types import Cast
from .core.threads import repeatable
from .job.figures import cast_figures
from .job.performance import Performance, Role
from .job.settings import Settings
from .motion.animate import Animation, animate
from .motion.style.people import styled_body
from .plan.types import Plan
from .review.unmet_wishes import reviewed
from .scene.site import surveyed
from .scene.types import Geometry, Scene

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
    scene = surveyed(story.geometry)
    if not cast.people:  # all are locked, and only have to be checked
        return reviewed(Performance(()), scene, cast, Plan((), ()), settings)
    progress("Dressing people", 0.25)
    figures = figures or cast_figures(cast, settings)
    bodies = [
        styled_body(figure.body, person, settings.random("gait", person.name))
        for figure, person in zip(figures, cast.people, strict=True)
    ]
    settings = settings.retaken(cast)
    progress("Planning places and routes", 0.3)
    if _needs_physics(cast):
        plan, script, animation, warnings = _with_physics(story, scene, bodies, settings, progress)
    else:
        plan, script = direct(story, scene, bodies, settings)
        vet([script.holds(plan, who) for who in range(len(bodies))])
        progress("Animating", 0.6)
        animation, warnings = animate(scene, plan, bodies, settings), []
    progress("Finishing", 0.85)
    acted = act_out(story, script, scene, plan, bodies, animation.motions)
    roles = tuple(map(Role, cast.people, figures, acted.motions, animation.blinks, acted.holds))
    performance = Performance(roles, (*animation.movements, *acted.movements), acted.changes, warnings=tuple(warnings))
    return reviewed(performance, scene, cast, plan, settings)


def _needs_physics(cast: Cast) -> bool:
    events, actions = cast.events, {step.action for person in cast.people for step in person.steps}
    return bool(events.pushes or events.hazards or events.platforms or "climb" in actions)


def _with_physics(
    story: Story, scene: Scene, bodies: Sequence[Body], settings: Settings, progress: Progress
) -> tuple[Plan, Script, Animation, list[str]]:
    """Where a reaction runs into somebody, the others are planned again, round it."""
    from .actions.climb import stage_climbs  # most stories need not load the physics libraries
    from .physics.playing_events import play_events

    standing, outings = stage_climbs(scene, story.cast, bodies)
    for _ in range(REPLANS):
        plan, script = direct(replace(story, cast=standing), scene, bodies, settings)
        progress("Animating", 0.6)
        animation = animate(scene, plan, bodies, settings)
        progress("Simulating reactions", 0.8)
        holds = [script.holds(plan, who) for who in range(len(bodies))]
        played = play_events(scene, story.cast, plan, bodies, animation.motions, outings, holds, settings.constraints)
        if not played.stumbles:
            break
        settings = replace(
            settings,
            constraints=replace(settings.constraints, stumbles=settings.constraints.stumbles | played.stumbles),
        )
    return plan, script, replace(animation, motions=played.motions), played.warnings
