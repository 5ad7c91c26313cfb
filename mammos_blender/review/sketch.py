"""What a survey found, as shapes to draw, and which of the seats somebody can sit on."""

import numpy as np

from ..actions.sit.seats import seat_places
from ..actions.sit.ways_on import seated_on
from ..body.figure.clothed import make_figure
from ..core.numeric import UP, Floats, direction, length
from ..core.threads import repeatable
from ..job.sketch import Sketch
from ..plan.places.fitting import Fitter
from ..plan.types import Anchor
from ..scene.floor.walkable import walkable
from ..scene.furniture.probes import middles_of
from ..scene.site import surveyed
from ..scene.types import CELL, Bed, Geometry, Seat, Site

LIFT = 0.015  # metres over a surface, so that it does not hide what is drawn on it
ARROW, BARB = 0.35, 0.07  # metres
ELBOW_ROOM = 0.55  # metres between the places that are tried along a sofa
ONE_PLACE = 0.35  # metres
WAYS = 3  # that are tried at one place


@repeatable()
def sketch(geometry: Geometry) -> Sketch:
    site = surveyed(geometry)
    square = CELL / 2 * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    floor = site.floor.positions[walkable(site.floor), None] + square
    seats = _spread(site.seats)
    fitter = Fitter(site, make_figure(rng := np.random.default_rng(0)).body, rng)
    reasons = [_why_not(site, fitter, seat) for seat in seats]
    arrows = [_arrow(seat.edge + BARB * direction(seat.heading), seat.heading) for seat in seats]
    lines = {
        "seats": [arrow for arrow, reason in zip(arrows, reasons, strict=True) if not reason],
        "refused": [arrow for arrow, reason in zip(arrows, reasons, strict=True) if reason],
        "beds": [lines for bed in site.beds for lines in (_outline(bed), _arrow(bed.centre, bed.heading))],
    }
    shapes = {"floor": floor.reshape(-1, 3, 3)} | {
        name: np.concatenate([np.zeros((0, 2, 3)), *each]) for name, each in lines.items()
    }
    return Sketch({name: shape + LIFT * UP for name, shape in shapes.items()}, middles_of(seats), tuple(reasons))


def _spread(seats: tuple[Seat, ...]) -> list[Seat]:
    """One for each person who could sit there."""
    kept: list[Seat] = []
    for seat in seats:
        near = length(middles_of(kept) - middles_of([seat])) < ELBOW_ROOM
        if not any(close and other.piece == seat.piece for close, other in zip(near, kept, strict=True)):
            kept.append(seat)
    return kept


def _why_not(site: Site, fitter: Fitter, seat: Seat) -> str:
    """Blank if somebody of ordinary build can walk up to it and sit down."""
    places, reason = seat_places(site), "Nobody can get to it. Leave 0.6 m of floor before it."
    away = length((places.head - middles_of([seat]))[:, :2]) + np.abs(places.spot[:, 2] - seat.floor)
    for row in np.argsort(away + places.cost / 100)[: min(WAYS, (away < ONE_PLACE).sum())][::-1].tolist():
        if isinstance(fit := seated_on(fitter, places[[row]], np.zeros((0, 3)), insist=True), Anchor):
            return ""
        reason = f"{fit.problem[0].upper()}{fit.problem[1:]}. {fit.cure}."
    return reason


def _arrow(tip: Floats, heading: float) -> Floats:
    tails = tip - np.array([[ARROW], [BARB], [BARB]]) * direction(heading + np.array([0, -0.5, 0.5]))
    return np.stack([tails, np.tile(tip, (3, 1))], 1)


def _outline(bed: Bed) -> Floats:
    half = direction(bed.heading + np.array([0, np.pi / 2])) * [[bed.length / 2], [bed.width / 2]]
    corners = bed.centre + np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]]) @ half
    return np.stack([corners, np.roll(corners, 1, 0)], 1)
