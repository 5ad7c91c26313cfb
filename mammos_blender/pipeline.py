"""The stages, in order. Nothing from here down knows of Blender."""

from collections.abc import Callable

from .body.figure import make_figure
from .cast import Cast
from .motion.animate import animate
from .motion.style.people import styled_body
from .numeric import FPS
from .performance import Performance, Role
from .plan.planner import make_plan
from .plan.types import Plan
from .review import reviewed
from .scene.memory import surveyed
from .scene.types import Geometry
from .settings import Settings

Progress = Callable[[str, float], None]  # told each stage as it begins, and the share of the work that is done


def perform(geometry: Geometry, cast: Cast, settings: Settings, *, progress: Progress = lambda *_: None) -> Performance:
    """Play a valid cast in a scene, or raise PopulateError. Pins are in the geometry's space."""
    progress("Reading the room", 0.0)
    scene = surveyed(geometry)
    if not cast.people:  # all are locked, and only have to be checked
        return reviewed(Performance(()), scene, cast, Plan((), ()), settings)
    progress("Dressing people", 0.25)
    figures = [make_figure(settings.random("figure", person.name)) for person in cast.people]
    bodies = [
        styled_body(figure.body, person, settings.random("gait", person.name))
        for figure, person in zip(figures, cast.people, strict=True)
    ]
    settings = settings.retaken(cast)
    progress("Planning places and routes", 0.3)
    plan = make_plan(scene, cast, bodies, settings)
    progress("Animating", 0.6)
    animation = animate(scene, plan, bodies, settings)
    holds = [tuple((visit.start / FPS, visit.end / FPS) for visit in way.visits) for way in plan.itineraries]
    roles = tuple(map(Role, cast.people, figures, animation.motions, animation.blinks, holds))
    return reviewed(Performance(roles, animation.movements), scene, cast, plan, settings)
