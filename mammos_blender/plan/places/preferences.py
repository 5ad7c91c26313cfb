"""What the shot makes an unpinned place cost: being run into, out of view, the wrong way round, or too far to go."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.spatial import cKDTree

from ...cast.types import Cast
from ...core.numeric import FPS, Bools, Floats, bearing, ease, frames, length, wrap
from ...job.shot_constraints import ShotConstraints
from ...scene.types import Site
from ..floor.lens_room import lens_room
from ..floor.obstacles import find_obstacles
from ..floor.sight import in_view
from ..floor.traffic import UPRIGHT, Discs, join
from ..timeline.ordering import START_AND_STOP
from ..timeline.stop_lists import Times, times_of
from ..types import LEAVING, SETTLING
from .candidates import Places
from .occupation import Claim
from .placeable import Placeable
from .step_links import Key, Wishes

CROSSED = 12.0  # the cost of a place that something passes through
CROWDED = 3.0  # and of one right beside that
TAKEN = 25.0  # more where it stays for a while
A_WHILE = frames(2.0)
SETTING_OFF = frames(3.0)  # needed after a first hold, to get clear
UNSEEN = 40.0
CROPPED = 6.0  # with the head in the picture, but not the hips
FRAME = 0.85  # of the picture's half width and height, within which somebody is well in it
TOO_NEAR = (1.2, 2.2)  # metres from the lens, between which a place stops being costly
TURNED_AWAY = 12.0  # for each radian between a seat and what is to be faced
TOO_FAR = 8.0  # for each metre that there is no time to walk
BEELINE = 0.8  # m/s as the crow flies
PROBES = 200  # places by which a region's share in the picture is judged


class Preferences:
    def __init__(self, site: Site, wishes: Wishes, cast: Cast, constraints: ShotConstraints) -> None:
        self._field, self._wishes, self._lens = site.field, wishes, constraints.lens
        self._obstacles = find_obstacles(site.floor, constraints).discs
        self._filming = join([*lens_room(site.floor, constraints)])
        times = times_of(cast, constraints, [[action.timed_step for action in own] for own in wishes.people])
        self._reach = {
            key: metres for who, own in enumerate(wishes.people) for key, metres in _reaches(who, own, times[who])
        }
        self._seen: dict[bytes, bool] = {}

    def seen_first(self, regions: list[int], places: Callable[[int], Places]) -> list[int]:
        """The regions in their order, but those in which the camera sees a place before the others."""

        def unseen(region: int) -> bool:
            heads = places(region).head
            return not self._sees(heads[:: len(heads) // PROBES + 1]).any()

        return sorted(regions, key=unseen) if self._lens and len(regions) > 1 else regions

    def cost(self, key: Key, places: Places, claims: Mapping[Key, Claim]) -> Floats:
        """(N,) infinite where the step cannot be held."""
        step, cost = self._wishes.step(key), np.zeros(len(places))
        if self._wishes.action(key).pin is not None or not len(places):
            return cost
        if isinstance(target := step.face or (not step.look_is_timed and step.look_at), tuple):
            offset = np.array(target) - places.head
            cost += TURNED_AWAY * np.nan_to_num(np.abs(wrap(bearing(offset) - places.gaze)))
            cost += UNSEEN * ease(length(offset[:, :2]), 0.9, 0.4) + 0.5 * length(offset)
        for other, walk in (((key[0], key[1] - 1), key), ((key[0], key[1] + 1),) * 2):
            if other in claims and walk in self._reach:
                cost += TOO_FAR * np.maximum(length(places.spot - claims[other].anchor.spot) - self._reach[walk], 0)
        if len(self._filming.radii):
            cost += UNSEEN * ease(_gaps(self._filming, places), 0.3, 0)
        return cost + self._traffic(key, places) + self._framing(places)

    def _traffic(self, key: Key, places: Places) -> Floats | float:
        all_ = self._obstacles
        if not len(all_.radii):
            return 0.0
        steps, gap = self._wishes.people[key[0]], _gaps(all_, places)
        cost = CROSSED * (gap < 0) + CROWDED * ease(gap, 0.7, 0)
        cost += TAKEN * (_gaps(all_[all_.last - all_.first > A_WHILE], places) < 0)
        early = (key[1] == 0) & (all_.first < frames(steps[0].seconds) + SETTING_OFF)
        late = (key[1] == len(steps) - 1) & np.isinf(all_.last)
        return np.where(_gaps(all_[early | late], places) < 0, np.inf, cost)

    def _framing(self, places: Places) -> Floats | float:
        if self._lens is None:
            return 0.0
        hips = np.column_stack([(places.head + places.spot) / 2, np.ones(len(places))]) @ self._lens.projection.T
        near = ease(length(places.head - self._lens.position), *TOO_NEAR[::-1])
        return UNSEEN * (near + ~self._sees(places.head)) + CROPPED * (np.abs(hips[:, 1]) > hips[:, 3])

    def _sees(self, heads: Floats) -> Bools:
        """Remembered, since later attempts ask about the same places."""
        keys = [head.tobytes() for head in heads]
        if self._lens and (fresh := [row for row, key in enumerate(keys) if key not in self._seen]):
            seen = in_view(self._field, self._lens, heads[fresh], FRAME).tolist()
            self._seen |= {keys[row]: each for row, each in zip(fresh, seen, strict=True)}
        return np.array([self._seen[key] for key in keys], bool)


def _gaps(obstacles: Discs, places: Places) -> Floats:
    """(N,) metres of air between a body in each place and the nearest disc, or infinity from a metre or so."""
    distance, nearest = cKDTree(obstacles.centres).query(places.footprint, distance_upper_bound=1.5)
    return (distance - np.append(obstacles.radii, 0)[nearest] - UPRIGHT).min(-1)


def _reaches(who: int, actions: Sequence[Placeable], times: list[Times]) -> list[tuple[Key, float]]:
    """For the walk to each step that comes before a deadline, the metres that there is time for."""
    person, reaches = actions[0].person, []
    since, walks = 0.0, []
    for number, (before, step) in enumerate(pairwise(actions), 1):
        since = max(since + times[number - 1].hold, times[number - 1].until) + START_AND_STOP
        since += LEAVING[before.posture] + SETTLING[step.posture]
        walks.append((who, number))
        if np.isfinite(due := times[number].due):
            reaches += [(key, BEELINE * person.pace * (due - since) / FPS / len(walks)) for key in walks]
            since, walks = due, []
    return [(key, max(metres, 1.0)) for key, metres in reaches]
