"""Where feet go on stairs: the risers that a track crosses, and the place on each tread that takes a shoe."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import grey_closing, median_filter

from ...body.skeleton import Body
from ...core.numeric import UP, Bools, Floats, direction, length, runs
from ...plan.routes.pacing import distances_along
from ...scene.types import RISER, STEP, Field

SHOE_HALF_WIDTH = 0.05  # metres
FEEL = 0.0125  # metres between the rays that feel the ground
CRACK = 15  # rays; a hollow that is narrower is stepped over
LOOK = 1.3 * RISER  # metres over and under the expected ground that they cover
ONE_STEP = 0.62  # metres; a longer tread takes two steps or more
TOE_ROOM, HEEL_ROOM = 0.06, 0.035  # metres from a shoe to the nosing above it, where the tread is short
STEP_BACK = 0.05  # metres more where it is long
SAME_PRINT = 0.14  # metres within which the stance at a walk's end serves as the foothold
NEAR_RISER = 0.5  # metres within which a print is fitted to its tread
SHIFT_AHEAD, SHIFT_ASIDE = 16, 6  # rays by which a print may be moved
STAIR_TOE_OUT = np.radians(5)  # more than on the level, which shortens the shoe


@dataclass(frozen=True, eq=False)
class TreadPlaces:
    """The moments of one walk at which the body must be over a print: one for each tread, and either side of a step."""

    frame: Floats  # (H,)
    height: Floats  # (H,) of the tread
    next_tread: Bools  # (H,) whether a riser parts it from the hold before, so that it takes the very next step
    line: Floats  # (P, 3) the ground under the track
    risers: Floats  # (R, 3) points of that line

    def near(self, places: Floats) -> Bools:
        """(N,) those of some prints that a riser is close to."""
        return (length(places[:, None, :3] - self.risers) < NEAR_RISER).any(1)

    def height_at(self, places: Floats) -> Floats:
        """(N,) of the track's ground beside each print, and so of the tread that it belongs on."""
        if not len(places):
            return places[:, 2]
        offsets = places[:, None, :3] - self.line
        return self.line[(length(offsets[..., :2]) + (np.abs(offsets[..., 2]) > 2 * LOOK)).argmin(1), 2]


LEVEL = TreadPlaces(np.zeros(0), np.zeros(0), np.zeros(0, bool), np.zeros((0, 3)), np.zeros((0, 3)))


def ground_under(points: Floats, field: Field, reach: float = LOOK) -> Floats:
    """(...,) the height of the first surface down from `reach` over each point; minus infinity from as far under it."""
    return points[..., 2] + reach - field.cast(points + reach * UP, points - reach * UP)


def _ground_line(points: Floats, field: Field) -> Floats:
    """Gaps between open treads or boards take the height of the ground before them."""
    heights = ground_under(points, field)
    felt = np.maximum.accumulate(np.where(np.isfinite(heights), np.arange(len(heights)), 0))
    heights = np.where(np.isfinite(heights[felt]), heights[felt], points[:, 2])
    return np.column_stack([points[:, :2], grey_closing(median_filter(heights, 5, mode="nearest"), CRACK)])


def _footholds(risers: Floats, rises: Floats, body: Body) -> tuple[Floats, Bools]:
    """Metres along the track to each ankle, and `Holds.next_tread`."""
    before = risers - body.toe - np.where(rises > 0, TOE_ROOM, 0)
    after = risers + body.heel + np.where(rises > 0, 0, HEEL_ROOM)
    holds = [(before[0] - STEP_BACK * (rises[0] > 0), False)]
    for index, going in enumerate(np.diff(risers, append=np.inf)):
        if going > ONE_STEP:
            holds.append((after[index] + STEP_BACK, True))
            holds += [(following, False) for following in before[index + 1 : index + 2]]
        else:
            middle = (after[index] + before[index + 1]) / 2
            place = min(middle, before[index + 1]) if rises[index] > 0 else max(middle, after[index])
            holds.append((np.clip(place, risers[index] + 2 * FEEL, risers[index + 1] - 2 * FEEL), True))
    places, single = zip(*holds, strict=True)
    return np.maximum.accumulate(places), np.array(single)


def find_holds(track: Floats, start: int, end: int, body: Body, field: Field) -> TreadPlaces:
    """For the frames of a track (T, 4) from `start` to `end`."""
    points = track[start : end + 1, :3]
    gone = distances_along(points)
    along = np.arange(0, gone[-1], FEEL)
    if np.ptp(points[:, 2]) < STEP / 2 or len(along) < 5:
        return LEVEL
    line = _ground_line(np.column_stack([np.interp(along, gone, axis) for axis in points.T]), field)
    spans = np.array(runs(np.abs(line[3:, 2] - line[:-3, 2]) > STEP), int).reshape(-1, 2) + np.array([0, 2])
    if not len(spans):
        return LEVEL
    places, single = _footholds(FEEL * spans.mean(1), np.diff(line[spans, 2])[:, 0], body)
    inner = (places > SAME_PRINT) & (places < gone[-1] - SAME_PRINT)
    frame = np.interp(places[inner], gone, np.arange(start, end + 1.0)[: len(gone)])
    return TreadPlaces(frame, line[(places[inner] / FEEL).astype(int), 2], single[inner], line, line[spans.sum(1) // 2])


def on_treads(places: Floats, outwards: Floats, body: Body, field: Field) -> Floats:
    """Prints (N, 4), each moved as little as keeps it clear of the next step up and puts most of its sole on its own.

    On winders and on a slanting approach, a riser is nearer one foot than the track says.
    """
    if not len(places):
        return places
    heading = places[:, 3] + outwards * STAIR_TOE_OUT
    back, front = round((body.heel + HEEL_ROOM) / FEEL), round((body.toe + TOE_ROOM) / FEEL)
    half = round(SHOE_HALF_WIDTH / FEEL) + 1
    along = FEEL * np.arange(-back - SHIFT_AHEAD, front + SHIFT_AHEAD + 1)
    across = FEEL * np.arange(-half - SHIFT_ASIDE, half + SHIFT_ASIDE + 1)
    axes = np.stack([direction(heading), direction(heading + np.pi / 2)], 1)
    lattice = np.stack(np.meshgrid(along, across, indexing="ij"), -1)
    rise = ground_under(places[:, None, None, :3] + lattice @ axes[:, None], field) - places[:, 2, None, None]

    shoe = along[SHIFT_AHEAD:-SHIFT_AHEAD]
    solid = np.where((shoe > -body.heel - FEEL) & (shoe < body.toe + FEEL), 1.0, 0.1)
    bearing = np.where(np.abs(shoe - 0.45 * body.toe) < 0.25 * body.toe, 0.08, 0.003) * (solid == 1)
    outline = 1, len(shoe), 2 * half + 1
    blocked = sliding_window_view(rise > STEP / 2, outline)[..., 0, :, :].any(-1)
    hollow = sliding_window_view(rise < -STEP / 2, outline)[..., 0, :, :].mean(-1)
    shifts = lattice[back:-front, half:-half]
    cost = blocked @ solid + hollow @ bearing + shifts**2 @ (5, 25)
    best = shifts.reshape(-1, 2)[cost.reshape(len(places), -1).argmin(1)]
    return np.column_stack([places[:, :3] + (best[:, None] @ axes)[:, 0], heading])
