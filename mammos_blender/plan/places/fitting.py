"""What the actions share in fitting one body to places."""

import hashlib
import zlib
from collections.abc import Callable, Hashable
from functools import cached_property, partial

import numpy as np

from ...body.kinematics import Pose
from ...body.skeleton import Body
from ...core.numeric import UP, Floats, bearing, direction, ease
from ...core.remembering import remembered
from ...scene.types import Field, Seat, Site
from ..poses.standing import standing_pose
from ..types import Anchor, Misfit
from .candidates import EYE_HEIGHT, Access, Places

HEADINGS = 16
VIEW = 4.0  # metres; seeing further is no better
STANCES = 2  # standing poses that one person has, and takes in turn
REMEMBERED = 64  # fits at one seat


Fit = Anchor | Misfit


@remembered
def _habits_at(site: Site, at: Seat | Access) -> dict[Hashable, Fit]:
    return {}


def _views(field: Field, spot: Floats, rng: np.random.Generator) -> Floats:
    """Headings, best first: those with open space ahead, and with furniture to look at."""
    headings = np.linspace(0, 2 * np.pi, HEADINGS, endpoint=False) + rng.uniform(0, 2 * np.pi)
    starts = np.repeat((spot + np.array([EYE_HEIGHT, 0.7, 0.35])[:, None] * UP)[:, None], HEADINGS, 1)
    eye, *lower = np.minimum(field.cast(starts, starts + VIEW * direction(headings)), VIEW)
    low = np.minimum(*lower)
    open_ahead = ease(eye, 0.4, 3.0) + 0.5 * ease(low, 0.3, 0.9) + 0.3 * (low < eye - 0.3)
    score = open_ahead + (np.roll(open_ahead, 1) + np.roll(open_ahead, -1)) / 2
    return headings[np.argsort(-score - rng.uniform(0, 0.5, HEADINGS))]


def bearing_to(place: Places, partners: Floats) -> float:
    """The middle of the directions to the partners' heads."""
    offsets = partners - place.head
    return float(np.angle(np.exp(1j * bearing(offsets)).sum()))


def _seed_of(points: Floats) -> int:
    """To the centimetre, since last bits differ between machines."""
    return zlib.crc32(np.rint(100 * points).astype(np.int64).tobytes())


class Fitter:
    """Fits one person.

    How they take a seat or a bed is a habit, which follows from their body and that place alone. So it is fitted once,
    whatever the step, the attempt or the seed, and whether it works is no matter of luck.
    """

    def __init__(self, site: Site, body: Body, rng: np.random.Generator) -> None:
        self.site, self.body, self.rng = site, body, rng
        self._upright: dict[int, Pose] = {}

    def upright(self, number: int) -> Pose:
        """For that step, at the origin."""
        if number % STANCES not in self._upright:
            self._upright[number % STANCES] = standing_pose(self.body, self.rng)
        return self._upright[number % STANCES]

    def headings(self, place: Places, facing: Floats) -> list[float]:
        """For somebody who may turn freely, best first."""
        return [bearing_to(place, facing)] if len(facing) else _views(self.site.field, place.spot[0], self.rng).tolist()

    def by_access(self, place: Places) -> Fit:
        return self.habit(place.access[0], place, (), partial(place.access[0].fit, self.site, self.body))

    @cached_property
    def _shape(self) -> int:
        body = self.body
        parts = body.rest, body.skin.joints, body.skin.weights, body.skin.offsets, np.array([body.heel, body.toe])
        return int.from_bytes(hashlib.blake2b(b"".join(part.tobytes() for part in parts), digest_size=16).digest())

    @cached_property
    def habitual_stance(self) -> Pose:
        return standing_pose(self.body, np.random.default_rng(_seed_of(self.body.rest)))

    def habit(self, at: Seat | Access, place: Places, how: Hashable, fit: Callable[[np.random.Generator], Fit]) -> Fit:
        known = _habits_at(self.site, at)
        if (key := (self._shape, how)) not in known:
            if len(known) == REMEMBERED:
                del known[next(iter(known))]
            known[key] = fit(np.random.default_rng([_seed_of(self.body.rest), _seed_of(place.spot)]))
        return known[key]
