"""The stages, in order. Nothing from here down knows of Blender."""

from collections.abc import Callable

from .behavior.directing import act_out, direct
from .behavior.story import prepare
from .cast import Cast
from .figures import cast_figures
from .motion.animate import animate
from .motion.style.people import styled_body
from .performance import Performance, Role
from .plan.types import Plan
from .review import reviewed
from .scene.memory import surveyed
from .scene.types import Geometry
from .settings import Settings

Progress = Callable[[str, float], None]  # told each stage as it begins, and the share of the work that is done


def perform(geometry: Geometry, cast: Cast, settings: Settings, *, progress: Progress = lambda *_: None) -> Performance:
    """Play a valid cast in a scene, or raise PopulateError. Pins are in the geometry's space."""
    progress("Reading the room", 0.0)
    story = prepare(geometry, cast)
    scene = surveyed(story.geometry)
    if not cast.people:  # all are locked, and only have to be checked
        return reviewed(Performance(()), scene, cast, Plan((), ()), settings)
    progress("Dressing people", 0.25)
    figures = cast_figures(cast, settings)
    bodies = [
        styled_body(figure.body, person, settings.random("gait", person.name))
        for figure, person in zip(figures, cast.people, strict=True)
    ]
    settings = settings.retaken(cast)
    progress("Planning places and routes", 0.3)
    plan, script = direct(story, scene, bodies, settings)
    progress("Animating", 0.6)
    animation = animate(scene, plan, bodies, settings)
    acted = act_out(story, script, scene, plan, bodies, animation.motions)
    roles = tuple(map(Role, cast.people, figures, acted.motions, animation.blinks, acted.holds))
    performance = Performance(roles, (*animation.movements, *acted.movements), acted.changes)
    return reviewed(performance, scene, cast, plan, settings)
