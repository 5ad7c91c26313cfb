"""Getting one body on to one seat. Where the usual way does not fit, others are tried by degrees."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...cast.action_table import Posture
from ...contact.still_body import stands_clear
from ...core.numeric import Floats, direction, wrap
from ...core.remembering import remembered
from ...plan.places.candidates import OFF_CELL, Places, cells_around
from ...plan.places.fitting import Fit, Fitter, bearing_to
from ...plan.poses.seated import highest_seat, seated_pose, smallness
from ...plan.poses.standing import standing_anchor
from ...plan.types import NO_REASON, Anchor
from ...scene.types import Seat, Site
from .already_seated import already_seated
from .chairs.access import TightSeat, tight_seat
from .refusals import why_not
from .stools.climbing_chairs import climbed_chair
from .stools.mounting import is_high, stool_places

INWARD_TURN = np.radians(10)  # of a sitter towards partners who are off to one side
FEET_FURTHER = np.array([0.0, 0.08])  # metres; from further out, short legs can sit at the edge of a high seat
WAYS_UP = 3  # on to a seat that is high for somebody


def seated_on(fitter: Fitter, place: Places, facing: Floats, insist: bool = False, for_good: bool = False) -> Fit:
    """To `insist` is to try awkward ways too. Somebody who is seated `for_good` is so from the start to the end."""
    reason = NO_REASON
    for fit in _ways(fitter, place, facing, insist, for_good):
        if isinstance(fit, Anchor):
            return fit
        reason = fit if reason is NO_REASON else reason
    return why_not(tight_seat(fitter.site, place.seat[0]), fitter.body, reason)


def _ways(fitter: Fitter, place: Places, facing: Floats, insist: bool, for_good: bool) -> Iterator[Fit]:
    site, body, seat, access = fitter.site, fitter.body, place.seat[0], place.access[0]
    too_high = seat.edge[2] - seat.floor > highest_seat(body, perch=False)
    footed, child = not (too_high or is_high(seat)), smallness(body) < 1
    if access and (footed or not isinstance(access, TightSeat)):
        yield fitter.by_access(place)
    elif footed:
        aside = float(wrap(bearing_to(place, facing) - seat.heading)) if len(facing) else 0.0
        for turn in [np.sign(aside) * INWARD_TURN, 0] if abs(aside) > np.pi / 3 else [0]:
            heading = float(seat.heading + turn)
            yield fitter.habit(seat, place, heading, partial(sat_down, fitter, place, heading))
    tight = tight_seat(site, seat)
    if footed and insist and not access and site.floor.region[tight.cell] == place.region[0]:
        yield fitter.habit(tight, place, (), partial(tight.fit, site, body))
    if (
        (too_high or child)
        and not is_high(seat)
        and tight.at_table
        and site.floor.region[tight.cell] == place.region[0]
    ):
        yield fitter.habit(tight, place, "climbing", partial(climbed_chair, tight, body))
    if not is_high(seat) and (too_high or child or insist):
        ups = _ways_up(site, seat)
        yield from (fitter.by_access(ups[[row]]) for row in np.flatnonzero(ups.region == place.region[0])[:WAYS_UP])
    if for_good:
        yield fitter.habit(tight, place, "for good", partial(already_seated, tight, body))


@remembered
def _ways_up(site: Site, seat: Seat) -> Places:
    places = stool_places(site, [seat])
    return places[np.argsort(places.cost, kind="stable")]


def sat_down(fitter: Fitter, place: Places, heading: float, rng: np.random.Generator) -> Fit:
    """Straight down from standing before the seat; and upright, if the place is for lying back from there."""
    site, body, seat = fitter.site, fitter.body, place.seat[0]
    for spot in place.spot[0] + FEET_FURTHER[:, None] * direction(seat.heading):
        standing = standing_anchor(site.field, body, fitter.habitual_stance, spot, heading).pose
        if not (len(cells_around(site.floor, spot, OFF_CELL + 0.005)) and stands_clear(site.field, body, standing)):
            continue
        pose = seated_pose(site.field, body, seat, spot, heading, rng, perch=place.bed[0] is not None)
        if pose is not None:
            return Anchor(Posture.SEATED, pose, spot, heading)
    return NO_REASON
