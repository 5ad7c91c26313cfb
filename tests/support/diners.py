"""Generated dining rooms whose furniture is made of objects, and a meal in one."""

from dataclasses import dataclass

import numpy as np

from benchmarks.stages import animated, plan_of
from mammos_blender.actions.sit.chairs.types import EARLY, REACH
from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.skeleton import Body
from mammos_blender.cast.action_table import Posture
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.contact.moving_body import surface_of
from mammos_blender.contact.scenery import scenery_of
from mammos_blender.core.seeds import Seeds
from mammos_blender.motion.animate import Animation
from mammos_blender.motion.options import MotionOptions
from mammos_blender.plan.types import Plan, PlanOptions
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Geometry, Site, Thing
from tests.support import rooms
from tests.support.talkers import figure

STAND = Step("stand", seconds=0.5)


def objects(meshes, heading=0.0, parents=None, fixed=()):
    """One object for each name in `meshes`, all turned about the origin. A mesh of None is an empty."""
    names, solid = list(meshes), [mesh for mesh in meshes.values() if mesh is not None]
    whole = rooms.placed(rooms.join(*solid), heading=heading)
    parent = {name: names.index(above) for name, above in (parents or {}).items()}
    things = tuple(Thing(name, np.eye(4), parent.get(name, -1), movable=name not in fixed) for name in names)
    counts = [0 if mesh is None else len(mesh.triangles) for mesh in meshes.values()]
    return Geometry(whole.vertices, whole.triangles, things, np.repeat(np.arange(len(names)), counts))


def dining(chairs, heading=0.0, **more):
    """A table whose near edge is the line x = 0, in a room, with the named meshes."""
    table = rooms.table((0.45, 0), length=0.9, width=2.4)
    return survey(objects({"Room": rooms.room(), "Table": table, **chairs}, heading, **more))


def tucked(aside=0.0, under=0.12, turn=0.0):
    """A chair whose front edge is `under` metres under the table."""
    return rooms.chair((under - 0.23, aside), turn)


def with_arms(chair_at):
    arms = [rooms.box((-0.2, side * 0.23, 0.45), (0.15, side * 0.27, 0.66)) for side in (-1, 1)]
    return rooms.placed(rooms.join(rooms.chair(), *arms), chair_at)


def sit_at(x, y, heading=0.0, **more):
    cos, sin = np.cos(heading), np.sin(heading)
    return Step("sit", at=(x * cos - y * sin, x * sin + y * cos, 0.45), **{"seconds": 1, **more})


@dataclass(frozen=True)
class Meal:
    scene: Site
    bodies: list[Body]
    plan: Plan
    animation: Animation

    def stay(self, who=0):
        return next(visit for visit in self.plan.itineraries[who].visits if visit.anchor.posture is Posture.SEATED)

    def frames(self, who=0):
        """From reaching for the chair to letting go of it."""
        visit, margin = self.stay(who), EARLY + REACH
        return np.arange(max(visit.arrive - margin, 0), min(visit.leave + margin + 1, len(self.animation.motions[who])))

    def motion(self, who=0) -> Pose:
        return self.animation.motions[who][self.frames(who)]

    def joints(self, who=0):
        return forward(self.bodies[who].rest, self.motion(who)).positions

    def touches(self, who=0):
        """With the furniture where it is in each frame."""
        scenery = scenery_of(self.scene, self.animation.movements, len(self.animation.motions[who]))
        return scenery.touches(surface_of(self.bodies[who], self.motion(who)), self.frames(who))


def meal(scene, *people, first=0, seed=0):
    cast = Cast(tuple(Person(f"Guest {who}", tuple(steps)) for who, steps in enumerate(people)))
    bodies = [figure(first + who).body for who in range(len(people))]
    plan = plan_of(scene, cast, bodies, PlanOptions(Seeds(seed)))
    return Meal(scene, bodies, plan, animated(scene, cast, plan, bodies, MotionOptions(Seeds(seed))))
