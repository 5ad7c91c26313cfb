"""The scene as it stands in each frame, once people have begun to move its furniture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..body.kinematics import Joints
from ..body.rotations import inverse, rotate
from ..body.skeleton import pair
from ..numeric import Bools, Floats, Ints, frames, length
from ..performance import Movement
from ..scene.patches import field_of
from ..scene.types import Field, Scene
from .touching import Surface, Touches, against_scenery, joined

PROP_SIZE = 0.5  # metres; something smaller is handled, and is no obstacle once it has moved
BODY_REACH = 1.2  # metres from the pelvis
HANDLING = frames(0.8)  # before and after something moves, in which hands may close round it
MARGIN = 3.0  # metres round the floor beyond which nothing is touched


@dataclass(frozen=True, eq=False)
class _Mover:
    field: Field  # where the artist put it
    centre: Floats  # (3,) likewise
    radius: float
    offsets: Floats  # (T, 4, 4)
    handled: Bools  # (T,)

    def touches(self, surface: Surface, now: Ints) -> Touches | None:
        turn, shift = self.offsets[now, :3, :3], self.offsets[now, :3, 3]
        away = length(rotate(turn, self.centre) + shift - surface.joints.positions[:, 0])
        if not len(near := np.flatnonzero(away < self.radius + BODY_REACH)):
            return None

        def undone(points: Floats) -> Floats:
            return (points[near] - shift[near, None]) @ turn[near]

        joints = Joints(undone(surface.joints.positions), inverse(turn[near, None]) @ surface.joints.orientations[near])
        local = replace(surface, joints=joints, points=undone(surface.points), cores=undone(surface.cores))
        found = against_scenery(local, self.field)
        frame = near[found.frame]
        point, normal = rotate(turn[frame], found.point) + shift[frame], rotate(turn[frame], found.normal)
        found = replace(found, frame=frame, point=point, normal=normal)
        return found[~(self.handled[now[frame]] & np.isin(found.joint, pair("wrist")))]


@dataclass(frozen=True, eq=False)
class Scenery:
    fixed: Field
    movers: tuple[_Mover, ...] = ()

    def touches(self, surface: Surface, now: Ints) -> Touches:
        """Of a body that is posed in the frames `now`."""
        moving = [found for mover in self.movers if (found := mover.touches(surface, now)) is not None]
        return joined([against_scenery(surface, self.fixed), *moving])


def scenery_of(scene: Scene, movements: Sequence[Movement], count: int) -> Scenery:
    """For a story of `count` frames."""
    if not movements:
        return Scenery(scene.field)
    geometry, tracks = scene.geometry, dict[str, Floats]()
    for movement in sorted(movements, key=lambda movement: movement.start):
        reached = np.minimum(np.arange(count - movement.start), len(movement.offsets) - 1)
        track = tracks.setdefault(movement.thing, np.tile(np.eye(4), (count, 1, 1)))
        track[movement.start :] = movement.offsets[reached]
    together: dict[bytes, tuple[Floats, list[int]]] = {}  # the parts of one chair are felt as one
    for index, thing in enumerate(geometry.things):
        if thing.name in tracks:
            track = tracks[thing.name]
            together.setdefault(track.tobytes(), (track, []))[1].extend(geometry.family(index))

    movers, moved = [], np.zeros(len(geometry.triangles), bool)
    for track, things in together.values():
        moved |= (own := geometry.owned_by(things))
        corners = geometry.corners(own)
        if own.any() and (size := np.ptp(corners, axis=(0, 1))).max() >= PROP_SIZE:
            moving = np.abs(np.diff(track, axis=0, append=track[-1:])).max((1, 2)) > 1e-6
            handled = maximum_filter1d(moving, 2 * HANDLING + 1)
            movers.append(_Mover(field_of(corners), corners.min((0, 1)) + size / 2, length(size) / 2, track, handled))
    bounds = scene.floor.positions.min(0) - MARGIN, scene.floor.positions.max(0) + MARGIN
    return Scenery(field_of(geometry.corners(~moved), bounds), tuple(movers))
