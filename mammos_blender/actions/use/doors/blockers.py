"""Naming the shut door that stands between a person and their step. It is known by its shape and its place alone."""

from collections import deque
from collections.abc import Sequence
from itertools import chain

import numpy as np

from ....cast.action_table import Posture
from ....cast.types import Cast
from ....core.errors import StepError
from ....core.numeric import Floats
from ....plan.places.placeable import Placeable
from ....scene.floor.walkable import nearest_cell, walkable
from ....scene.triangles import bounds
from ....scene.types import Site
from ..behaviors.outline import outline_of

WIDTH, THICKNESS, HEIGHT = (0.55, 2.0), 0.55, (1.7, 2.5)  # metres; with its casing
OFF_LEAF = 0.4  # metres from each face at which the floor is looked for
NEAR = 0.25  # metres


def name_shut_doors(error: StepError, cast: Cast, actions: Sequence[Sequence[Placeable]]) -> StepError:
    """The error as it is, unless its step lies in another region than the pins before it, with doors between."""
    own = actions[[person.name for person in cast.people].index(error.person)]
    action, site, floor = own[error.step], own[0].site, own[0].site.floor
    partners = [actions[other] for other, _ in cast.interactions().get(action.step.interaction or 0, [])]
    others = chain(own[: error.step], *partners, own)
    pins = [other.pin for other in others if other.pin and other is not action]
    if not pins or (action.pin is None and action.posture is Posture.STANDING):
        return error
    goals = [action.pin] if action.pin else action.places().spot
    start, *ends = floor.region[nearest_cell(floor, np.array([pins[0], *goals]), walkable(floor))[0]].tolist()
    links, ways, todo = _doors(site), {start: list[str]()}, deque([start])
    while todo and (region := todo.popleft()) not in ends:
        for name, sides in links:
            if region in sides and (other := sum(sides) - region) not in ways:
                ways[other] = [*ways[region], name]
                todo.append(other)
    if region not in ends or not ways[region]:
        return error
    names = " and ".join(f'"{name}"' for name in ways[region])
    problem = f"the way there is shut by {names}"
    cure = "Give a door its behaviour (Behaviours > Add Built-in > Hinged Door), or open it, or mark it Ignore"
    return StepError(error.person, error.step, error.action, problem, cure)


def _doors(site: Site) -> list[tuple[str, tuple[int, int]]]:
    """Each thing with a door's shape that has one region before it and another behind."""
    geometry, floor, found = site.geometry, site.floor, []
    least, most = bounds(geometry.corners())
    low, high = np.full((len(geometry.things), 3), np.inf), np.full((len(geometry.things), 3), -np.inf)
    if len(geometry.owners):
        np.minimum.at(low, geometry.owners, least)
        np.maximum.at(high, geometry.owners, most)
    sizes: Floats = high - low
    for index in np.flatnonzero((sizes[:, 2] > HEIGHT[0]) & (sizes[:, 2] < HEIGHT[1]) & (sizes.max(1) < HEIGHT[1])):
        outline = outline_of(geometry.corners(geometry.owned_by([index])), np.array([0, -1.0, 0]))
        outline = outline.turned(int(outline.size[1] > outline.size[0]))
        width, depth, _ = outline.size
        if WIDTH[0] < width < WIDTH[1] and depth < THICKNESS:
            sides = outline.at(up=0) + np.outer([1, -1], (depth / 2 + OFF_LEAF) * outline.front)
            cells, gaps = nearest_cell(floor, sides, walkable(floor))
            one, other = floor.region[cells].tolist()
            if one != other and gaps.max() < NEAR:
                found.append((geometry.things[index].name, (one, other)))
    return found
