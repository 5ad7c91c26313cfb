"""The upright box round a mesh, turned to face the room. Built-in behaviours are fitted to it."""

from dataclasses import dataclass, replace

import numpy as np

from ....core.numeric import UP, Floats, bearing, direction, length, unit
from ....scene.field.box_tree import BoxTree
from .props import nearest_on
from .rigid import level

SQUARE = 0.03  # the share by which a turned box must be tighter, before the object's own axes are given up
FRONT_ROOM = 1.2  # metres; more room in front is no better


@dataclass(frozen=True, eq=False)
class Outline:
    corners: Floats  # (N, 3, 3) of the mesh's triangles
    front: Floats  # (3,) level, from the thing towards its user

    @property
    def axes(self) -> Floats:
        """As rows: the user's right, the front, and up."""
        return np.array([np.cross(UP, self.front), self.front, UP])

    @property
    def local(self) -> Floats:
        return self.corners.reshape(-1, 3) @ self.axes.T

    @property
    def size(self) -> Floats:
        """Width, depth and height."""
        return np.ptp(self.local, axis=0)

    def at(self, right: float = 0.5, front: float = 0.5, up: float = 0.5) -> Floats:
        """A point of the box, by shares of each side."""
        return (self.local.min(0) + self.size * [right, front, up]) @ self.axes

    def on_mesh(self, right: float = 0.5, front: float = 0.5, up: float = 0.5) -> Floats:
        return nearest_on(self.corners, self.at(right, front, up))

    def turned(self, quarters: int) -> "Outline":
        return replace(self, front=direction(bearing(self.front) + quarters * np.pi / 2))


def outline_of(corners: Floats, front: Floats) -> Outline:
    """The tightest box, with the side nearest to `front` as its front."""
    front = unit(level(front)) if length(level(unit(front))) > 0.3 else np.array([0, -1.0, 0])
    headings = bearing(front) + np.radians(np.arange(-45, 45))
    points = corners.reshape(-1, 3)
    points = points[:: 1 + len(points) // 20_000]
    widths, depths = (np.ptp(points @ direction(headings + turn).T, axis=0) for turn in (0, np.pi / 2))
    areas = widths * depths * np.where(np.arange(-45, 45) == 0, 1 - SQUARE, 1)
    return Outline(corners, direction(headings[areas.argmin()]))


def facing_room(outline: Outline, around: BoxTree, broad: bool) -> Outline:
    """Turned to the side with the most room, where that is clearly not the present one.

    With `broad`, the narrow sides of a slab do not count.
    """

    def merit(quarters: int) -> float:
        turned = outline.turned(quarters)
        starts = np.array([turned.at(right, 0.5, up) for right in (0.3, 0.7) for up in (0.4, 0.8)])
        reach = FRONT_ROOM + turned.size[1] / 2
        room = np.minimum(around.cast(starts, starts + reach * turned.front), reach).mean() - turned.size[1] / 2
        return float(room + 0.4 * (quarters == 0) - 2 * (broad and turned.size[1] > 1.8 * turned.size[0]))

    return outline.turned(max(range(4), key=merit))


def facing_edge(outline: Outline, around: BoxTree) -> Outline:
    """For what lies on a desk: turned to the broad side on which the desk ends sooner, if there is one."""

    def desk(quarters: int) -> float:
        turned = outline.turned(quarters)
        starts = turned.at(up=0) + np.outer(np.linspace(0.1, FRONT_ROOM, 23), turned.front) + 0.03 * UP
        under = np.isfinite(around.cast(starts, starts - 0.1 * UP))
        walled = np.isfinite(around.cast(starts[:1], starts[-1:]))[0]
        return float(under.sum() + 10 * walled - (quarters == 0) + 100 * (turned.size[1] > 1.3 * turned.size[0]))

    return outline.turned(min(range(4), key=desk))
