"""Between the scene's world, in its own units, and the solver's space: metres, near the origin."""

from dataclasses import dataclass, replace

import numpy as np

from ..cast.types import Cast, Point, Step
from ..core.numeric import Floats, Ints, length

GRID = 32.0  # metres; the origin snaps to this, so it stays put under edits and is zero for most scenes
MAX_WEIGHT = 1.0  # square metres; a larger triangle, such as a ground plane's, counts no more than this


@dataclass(frozen=True, eq=False)
class Space:
    metres: float  # in one scene unit
    origin: Floats  # (3,) metres from the world's origin to the solver's

    def place(self, cast: Cast) -> Cast:
        """The cast with its points moved from the world into this space."""
        people = (replace(person, steps=tuple(map(self._place, person.steps))) for person in cast.people)
        pushes = tuple(replace(push, at=push.at and self.point(push.at)) for push in cast.events.pushes)
        return replace(cast, people=tuple(people), events=replace(cast.events, pushes=pushes))

    def _place(self, step: Step) -> Step:
        face, look_at = (
            to if to is None or isinstance(to, str) else self.point(to) for to in (step.face, step.look_at)
        )
        via = tuple(map(self.point, step.via))
        return replace(step, at=step.at and self.point(step.at), face=face, look_at=look_at, via=via)

    def point(self, world: Point) -> Point:
        x, y, z = (np.array(world) * self.metres - self.origin).tolist()
        return x, y, z

    @property
    def from_world(self) -> Floats:
        """(4, 4)"""
        matrix = np.diag([*[self.metres] * 3, 1.0])
        matrix[:3, 3] = -self.origin
        return matrix


def middle(vertices: Floats, triangles: Ints) -> Floats:
    """A grid point near most of the surface. A median by area ignores a stray object, however far or detailed."""
    if len(triangles):
        a, b, c = (vertices[corner] for corner in triangles.T)
        points, weights = (a + b + c) / 3, np.minimum(length(np.cross(b - a, c - a)) / 2, MAX_WEIGHT)
    else:
        points, weights = vertices, np.ones(len(vertices))
    cells = np.round(points / GRID)
    return GRID * np.array([_median(axis, weights) for axis in cells.T])


def _median(values: Floats, weights: Floats) -> float:
    order = values.argsort(kind="stable")
    passed = weights[order].cumsum()
    return float(values[order[np.searchsorted(passed, passed[-1] / 2)]])
