"""The stages, in order. Nothing from here down knows of Blender."""

from .body.figure import make_figure
from .cast import Cast
from .motion.animate import animate
from .numeric import FPS
from .performance import Performance, Role
from .plan.planner import make_plan
from .scene.survey import survey
from .scene.types import Geometry
from .settings import Settings


def perform(geometry: Geometry, cast: Cast, settings: Settings) -> Performance:
    """Play a valid cast in a scene, or raise PopulateError. Pins are in the geometry's space."""
    scene = survey(geometry)
    figures = [make_figure(settings.random("figure", person.name)) for person in cast.people]
    bodies = [figure.body for figure in figures]
    plan = make_plan(scene, cast, bodies, settings)
    animation = animate(scene, plan, bodies, settings)
    holds = [tuple((visit.start / FPS, visit.end / FPS) for visit in way.visits) for way in plan.itineraries]
    roles = tuple(map(Role, cast.people, figures, animation.motions, animation.blinks, holds))
    return Performance(roles, animation.movements)
