"""Fitting the built-in behaviours to a mesh, as it stands among its neighbours."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ....core.errors import PopulateError
from ....scene.field.box_tree import build_tree
from ....scene.triangles import touching
from ....scene.types import Geometry
from . import door_leaves, fixtures, portable
from .kinds import Fitting
from .outline import FRONT_ROOM, Outline, facing_edge, facing_room, outline_of
from .rigid import transformed
from .types import Behavior

_FITTERS: dict[str, Callable[[Outline], tuple[Behavior, ...]]] = {
    "switch": fixtures.switch,
    "fan": fixtures.fan,
    "drawer": fixtures.drawer,
    "mailbox": fixtures.mailbox,
    "bin": fixtures.bin_,
    "workpiece": fixtures.workpiece,
    "keyboard": fixtures.keyboard,
    "portable": portable.anything,
    "cup": portable.cup,
    "card": portable.card,
    "phone": portable.phone,
    "hammer": portable.hammer,
}
_DOORS = {"hinged": door_leaves.hinged, "sliding": door_leaves.sliding}
_SLABS = ("switch", *_DOORS)  # are used from a broad side


def fit(kind: str, geometry: Geometry, index: int, fitting: Fitting) -> tuple[Behavior, ...]:
    """For one of the geometry's things, in its own space. Raises PopulateError if its shape will not do."""
    thing, own = geometry.things[index], geometry.owned_by(geometry.family(index))
    if not own.any() or abs(np.linalg.det(thing.matrix)) < 1e-24:
        raise PopulateError(f'"{thing.name}" has no faces that show. Give it a mesh, and enable it in renders.')
    corners, others = geometry.corners(own), geometry.corners(~own)
    low, high = corners.min((0, 1)) - 2 * FRONT_ROOM, corners.max((0, 1)) + 2 * FRONT_ROOM
    nowhere = np.full((1, 3, 3), high + 100)  # a tree cannot be empty
    around = build_tree(np.concatenate([others[touching(others, low, high)], nowhere]))
    outline = outline_of(corners, thing.matrix[:3, :3] @ (fitting.front or (0, -1, 0)))
    if fitting.front is None:
        outline = facing_edge(outline, around) if kind == "keyboard" else facing_room(outline, around, kind in _SLABS)
    try:
        if kind in _DOORS:
            behaviors = _DOORS[kind](outline, thing.matrix[:3, 3], around, fitting)
        else:
            behaviors = _FITTERS[kind](outline)
    except PopulateError as error:
        raise PopulateError(f'"{thing.name}" does not fit. {error}') from error
    behaviors = tuple(replace(each, starts_on=fitting.starts_on and bool(each.effect)) for each in behaviors)
    return tuple(transformed(behavior, np.linalg.inv(thing.matrix)) for behavior in behaviors)
