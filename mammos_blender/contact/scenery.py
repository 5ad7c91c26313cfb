"""The scene as it stands in each frame, once people have begun to move its furniture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.spatial.distance import cdist

from ..body.passage import Load
from ..body.rotations import rotate
from ..body.skeleton import pair
from ..core.numeric import Bools, Floats, Ints, frames, length
from ..job.performance import Movement, displacement
from ..scene.field.patches import around, field_of
from ..scene.types import Field, Site
from .moving_body import Surface, Touches, against_scenery, joined

PROP_SIZE = 0.5  # metres; something smaller is handled, and is no obstacle once it has moved
BODY_REACH = 1.15  # metres from the pelvis
HANDLING = frames(0.8)  # before and after something moves, in which hands may close round it


def _touches_in(surface: Surface, chosen: Bools, field: Field) -> Touches:
    """In the chosen frames only."""
    found = against_scenery(surface[chosen], field)
    return replace(found, frame=np.flatnonzero(chosen)[found.frame])


@dataclass(frozen=True, eq=False)
class _Mover:
    field: Field  # where the artist put it
    centre: Floats  # (3,) likewise
    radius: float
    offsets: Floats  # (T, 4, 4)
    handled: Bools  # (T,)

    def touches(self, surface: Surface, now: Ints) -> list[Touches]:
        turn, shift = self.offsets[now, :3, :3], self.offsets[now, :3, 3]
        away = length(rotate(turn, self.centre) + shift - surface.joints.positions[:, 0])
        if not len(near := np.flatnonzero(away < self.radius + BODY_REACH)):
            return []
        found = against_scenery(surface[near].displaced(np.linalg.inv(self.offsets[now[near]])), self.field)
        frame = near[found.frame]
        point, normal = rotate(turn[frame], found.point) + shift[frame], rotate(turn[frame], found.normal)
        found = replace(found, frame=frame, point=point, normal=normal)
        return [found[~(self.handled[now[frame]] & np.isin(found.joint, pair("wrist")))]]

    def cuts(self, ends: Floats, now: Ints) -> Bools:
        turn, shift, cut = self.offsets[now, :3, :3], self.offsets[now, None, :3, 3], np.zeros(ends.shape[1:3], bool)
        near = length(rotate(turn, self.centre) + shift[:, 0] - ends[0, :, 0]) < self.radius + BODY_REACH
        cut[near] = np.isfinite(self.field.cast(*(ends[:, near] - shift[near]) @ turn[near]))
        return cut


@dataclass(frozen=True, eq=False)
class _Vacated:
    """The neighbourhood of the places that things have left, without them."""

    field: Field
    centres: Floats  # (M, 3)
    radii: Floats  # (M,)


@dataclass(frozen=True, eq=False)
class Scenery:
    field: Field  # as the artist left it
    vacated: _Vacated | None = None
    movers: tuple[_Mover, ...] = ()

    def touches(self, surface: Surface, now: Ints) -> Touches:
        """Of a body that is posed in the frames `now`."""
        pelvises = surface.joints.positions[:, 0]
        still, near = [_touches_in(surface, *each) for each in self._fields(pelvises)], self._movers_near(pelvises)
        return joined([*still, *(found for mover in near for found in mover.touches(surface, now))])

    def cuts(self, ends: Floats, now: Ints) -> Bools:
        """(F, N) which of one body's lines (2, F, N, 3) pass through a surface. The first starts at the pelvis."""
        cut = np.zeros(ends.shape[1:3], bool)
        for chosen, field in self._fields(ends[0, :, 0]):
            cut[chosen] = np.isfinite(field.cast(*ends[:, chosen]))
        return np.any([cut, *(mover.cuts(ends, now) for mover in self._movers_near(ends[0, :, 0]))], 0)

    @cached_property
    def _haunts(self) -> Floats:
        """(M, 4) a sphere round everywhere that each mover gets to."""
        tracks = (rotate(each.offsets[:, :3, :3], each.centre) + each.offsets[:, :3, 3] for each in self.movers)
        spheres = (
            [*track[0], each.radius + length(track - track[0]).max()]
            for each, track in zip(self.movers, tracks, strict=True)
        )
        return np.reshape([*spheres], (-1, 4))

    def _movers_near(self, pelvises: Floats) -> list[_Mover]:
        near = (cdist(pelvises, self._haunts[:, :3]) < self._haunts[:, 3] + BODY_REACH).any(0)
        return [self.movers[number] for number in np.flatnonzero(near)]

    def _fields(self, pelvises: Floats) -> list[tuple[Bools, Field]]:
        """What stands still round a body, by the frames in which it does."""
        if self.vacated is None:
            return [(np.ones(len(pelvises), bool), self.field)]
        near = (cdist(pelvises, self.vacated.centres) < self.vacated.radii + BODY_REACH).any(1)
        return [each for each in ((near, self.vacated.field), (~near, self.field)) if each[0].any()]


def _tracks(site: Site, movements: Sequence[Movement], count: int) -> list[tuple[Floats, Bools]]:
    """Each (count, 4, 4) way of being displaced, with the triangles that go that way: a chair's parts are one."""
    geometry, together = site.geometry, dict[bytes, tuple[Floats, list[Load]]]()
    numbers = {thing.name: index for index, thing in enumerate(geometry.things)}
    for what in sorted({movement.what for movement in movements if movement.thing in numbers}):
        track = displacement(own := [movement for movement in movements if movement.what == what], count)
        load = Load(numbers[what[0]], own[0].only.faces if own[0].only else None)
        together.setdefault(track.tobytes(), (track, []))[1].append(load)
    return [(track, parts) for track, loads in together.values() if (parts := geometry.carried(loads)).any()]


def scenery_of(site: Site, movements: Sequence[Movement], count: int) -> Scenery:
    """For a story of `count` frames."""
    geometry, movers, spheres = site.geometry, [], []
    staying = ~geometry.owned_by(geometry.marked("keep_out"))
    for track, own in _tracks(site, movements, count):
        staying &= ~own
        corners = geometry.corners(own)
        size = np.ptp(corners, axis=(0, 1))
        spheres.append(sphere := (corners.min((0, 1)) + size / 2, float(length(size)) / 2))
        if size.max() >= PROP_SIZE:
            moving = np.abs(np.diff(track, axis=0, append=track[-1:])).max((1, 2)) > 1e-6
            movers.append(_Mover(field_of(corners), *sphere, track, maximum_filter1d(moving, 2 * HANDLING + 1)))
    if not spheres:
        return Scenery(site.field)
    centres, radii = map(np.array, zip(*spheres, strict=True))
    field = around(geometry.corners(staying), centres, radii + 2 * BODY_REACH)
    return Scenery(site.field, _Vacated(field, centres, radii), tuple(movers))
