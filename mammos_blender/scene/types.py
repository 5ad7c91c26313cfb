"""What reading a scene takes and gives. Metres and radians, Z up, near the origin."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..core.numeric import Bools, Floats, Ints

if TYPE_CHECKING:  # they load scipy
    from ..body.passage import Load
    from .extent import Extent

CELL = 0.05  # metres between floor cells
FIELD_RANGE = 0.6  # metres; the distance field sees no further
HEADROOM = 1.9  # metres
STOOPING_ROOM = 1.7  # metres, which will do on stairs
STEP = 0.05  # metres; rugs and thresholds up to this are walked over
RISER = 0.25  # metres; the highest step that is climbed
HEADINGS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))  # to a cell's neighbours


Mark = Literal["obstacle", "seat", "bed", "keep_out"]


@dataclass(frozen=True, eq=False)
class Thing:
    """One of the artist's objects. Its name is for messages and for casts, and says nothing of what it is."""

    name: str
    matrix: Floats  # (4, 4) from its own space
    parent: int = -1  # an index among the things
    mark: Mark | None = None  # the artist's word, on it or on a parent or a collection of it
    movable: bool = True  # whether it can be given keyframes
    behaviors: str = ""  # JSON, as `behaviors.format` reads it
    divisible: bool = False  # whether loose parts of it can be moved by themselves


@dataclass(frozen=True, eq=False)
class Geometry:
    vertices: Floats  # (V, 3)
    triangles: Ints  # (F, 3); their winding means nothing
    things: tuple[Thing, ...] = ()
    owners: Ints = field(default_factory=lambda: np.zeros(0, int))  # (F,) each triangle's thing; empty without things
    cloud: Ints = field(default_factory=lambda: np.zeros(0, int))  # the vertices that are scanned points, with no faces
    needed: Floats = field(default_factory=lambda: np.zeros((0, 2, 3)))  # lines along which a vast ground is read too

    def corners(self, chosen: Bools | Ints | slice = slice(None)) -> Floats:
        """(N, 3, 3) of all triangles, or of those chosen."""
        return np.asarray(self.vertices, float).take(self.triangles[chosen], 0).reshape(-1, 3, 3)

    @cached_property
    def in_plan(self) -> Floats:
        """(2, 2, F) each triangle's least and greatest x, and y."""
        axes = (np.take(self.vertices[:, axis], self.triangles.T) for axis in (0, 1))
        return np.array([(np.minimum.reduce(axis), np.maximum.reduce(axis)) for axis in axes])

    def owned_by(self, things: Sequence[int]) -> Bools:
        """(F,) the triangles of those things."""
        return np.isin(self.owners, things) if len(things) else np.zeros(len(self.triangles), bool)

    def carried(self, loads: Sequence["Load"]) -> Bools:
        """(F,) the triangles that move with those."""
        moved = self.owned_by([part for load in loads if load.faces is None for part in self.family(load.thing)])
        for load in (load for load in loads if load.faces is not None):
            moved[load.faces] = True
        return moved

    def marked(self, *marks: Mark) -> list[int]:
        return [index for index, thing in enumerate(self.things) if thing.mark in marks]

    def family(self, root: int) -> list[int]:
        """A thing and all that moves with it."""
        family = [root]
        for member in family:
            family += [index for index, thing in enumerate(self.things) if thing.parent == member]
        return family


class Field(Protocol):
    """Distances to the scenery. They have no sign, since real scenes are not watertight."""

    def distance(self, points: Floats, within: ArrayLike = FIELD_RANGE) -> Floats:
        """(...,) to the nearest surface, at most `within`. Good to two centimetres, and quicker at a shorter range."""

    def nearest(self, points: Floats, within: float) -> tuple[Floats, Floats]:
        """Distances (...,) and the nearest surface points (..., 3), good to a millimetre.

        With no surface within `within` metres, the distance is infinite and the point is the query.
        """

    def cast(self, starts: Floats, ends: Floats) -> Floats:
        """(...,) metres from each start to the first surface on the way to its end, or infinity."""


@dataclass(frozen=True, eq=False)
class Floor:
    """Every cell of every storey that has ground below and headroom above."""

    positions: Floats  # (N, 3) cell centres, on the ground
    neighbours: Ints  # (N, 8) the cell towards heading k * 45 degrees, which may be a step up or down, or -1
    clearance: Floats  # (N,) to the nearest obstacle at any height of a standing body, or to the floor's edge
    upper_clearance: Floats  # (N,) the same for obstacles above 0.65 m, which hands and shoulders meet
    region: Ints  # (N,) shared by cells that a person can walk between; -1 where nobody fits
    stairs: Bools  # (N,) on a tread, a landing or a ramp, or at a step's edge: for passing, not for staying
    outdoors: Bools  # (N,) outside the walls, in a scene that has walled rooms


@dataclass(frozen=True, eq=False)
class Seat:
    """One way to sit. A sofa or a bed's side gives a row of them, about 10 cm apart."""

    edge: Floats  # (3,) the middle of the front edge under the sitter, at the height of the seat's surface
    heading: float  # where the sitter looks
    depth: float  # from the edge to the backrest, or to the far edge
    backrest: bool
    floor: float  # height of the floor under the feet
    piece: int  # shared by all the seats of one piece of furniture


@dataclass(frozen=True, eq=False)
class Bed:
    """A mattress, or a sofa long enough to lie on."""

    centre: Floats  # (3,) on the surface
    heading: float  # from the feet towards the head
    length: float
    width: float
    sofa: bool
    sides: tuple[Seat, ...]  # where one can sit on a long side before lying back


@dataclass(frozen=True, eq=False)
class Site:
    """One scene as it was read. Whatever else is worked out about it is `remembered` here, or by its floor."""

    floor: Floor
    field: Field
    seats: tuple[Seat, ...]  # reachable or not
    beds: tuple[Bed, ...]
    geometry: Geometry
    built_up: "Extent"  # what is read whatever the story
