"""The scene's things that carry behaviours, with everything in the solver's space, as the artist left them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....core.errors import PopulateError
from ....core.numeric import Floats, length
from ....scene.triangles import closest, sample, split
from ....scene.types import Geometry
from .format import read_repertoire
from .rigid import transformed
from .types import Repertoire

GRAIN = 0.004  # metres between the samples of a surface that fingers close on
SNUG = 0.01  # metres


@dataclass(frozen=True, eq=False)
class Prop:
    name: str
    index: int  # among the geometry's things
    repertoire: Repertoire
    geometry: Geometry

    @cached_property
    def corners(self) -> Floats:
        """(N, 3, 3) its triangles, and its children's."""
        return self.geometry.corners(self.geometry.owned_by(self.geometry.family(self.index)))

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3)"""
        return np.array([self.corners.min((0, 1)), self.corners.max((0, 1))])

    @cached_property
    def contents(self) -> tuple[str, ...]:
        """What lies in it, as in a drawer, and has to be moved with it. Plain children follow by themselves."""
        geometry, own = self.geometry, self.geometry.corners(self.geometry.owned_by([self.index]))
        low, high = own.min((0, 1), initial=np.inf) - SNUG, own.max((0, 1), initial=-np.inf) + SNUG
        within = ((low <= geometry.vertices) & (geometry.vertices <= high)).all(1)[geometry.triangles].all(1)
        inside = set(geometry.owners[within].tolist()) - set(geometry.owners[~within].tolist()) - {self.index}
        things, family = (geometry.things[index] for index in sorted(inside)), geometry.family(self.index)
        loose = (thing for thing in things if thing.behaviors or thing.parent not in {*family, *inside})
        return tuple(thing.name for thing in loose if thing.movable)

    @property
    def base(self) -> Floats:
        """(3,) the middle of its underside."""
        return np.append(self.bounds.mean(0)[:2], self.bounds[0, 2])

    def surface(self, near: Floats, within: float) -> Floats:
        """(P, 3) samples."""
        return sample(split(self.corners, within / 2, near - within, near + within), GRAIN)[0]


def nearest_on(corners: Floats, to: Floats) -> Floats:
    found = closest(np.broadcast_to(to, (len(corners), 3)), corners)
    return found[np.nanargmin(length(found - to))]


def find_props(geometry: Geometry) -> dict[str, Prop]:
    """Those that show. A hidden door is no door."""
    props = {}
    for index, thing in enumerate(geometry.things):
        if thing.behaviors and geometry.owned_by(geometry.family(index)).any():
            if abs(np.linalg.det(thing.matrix)) < 1e-24:
                raise PopulateError(f'"{thing.name}" has behaviours and a scale of zero. Give it a size.')
            own = read_repertoire(thing.behaviors, f'"{thing.name}"')
            placed = tuple(transformed(behavior, thing.matrix) for behavior in own.behaviors)
            props[thing.name] = Prop(thing.name, index, replace(own, behaviors=placed), geometry)
    return props
