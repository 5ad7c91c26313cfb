"""A hand on the rail of a flight of stairs. A rail is any top that keeps within reach, at one height over the way."""

from collections.abc import Iterator
from itertools import starmap

import numpy as np
from scipy.ndimage import binary_closing, median_filter

from ..body.ik import ARMS
from ..body.kinematics import forward
from ..body.limbs import Aim, aim, palm_on
from ..body.passage import ARM_PARTS, Passage
from ..body.relaxed_hands import relaxed_fingers
from ..body.rotations import mix
from ..body.skeleton import BODY_JOINTS, FINGERS_OF
from ..core.numeric import FPS, UP, Floats, direction, ease, frames, length, runs, unit
from ..plan.types import Itinerary
from ..scene.types import Field
from .curves import smooth
from .take import Take

CLIMBING = 0.15  # m/s up or down
SHORTEST = frames(2.0)  # of a flight or a rail that is worth the reach
TAKING = frames(0.8)
HEIGHTS = 0.65, 1.3  # metres over the way
ASIDE = np.arange(0.24, 0.66, 0.0125)  # metres from it
AHEAD = 0.05, 0.22  # metres from the body, going down and going up
EVEN = 0.09  # metres by which a rail's height over the way may vary
HALF_RAIL = 0.018  # metres from its near edge to the palm
HALF_HAND = 0.07  # metres that it keeps from a wall
KNUCKLES, PALM = 0.075, 0.024  # metres from the wrist to where the palm bears, and from the bones to the rail
FURTHEST = 1.03  # of an arm's length, from shoulder to wrist; the hand falls a little short
OVER_RAIL, SHORT_OF_RAIL = 0.06, 0.16  # metres; the hand comes up beside it, and then over and down
CLOSED = 0.45  # of the curl of a slack finger; a hand that slides does not close


def _tops(way: Floats, outwards: Floats, field: Field) -> Floats:
    """(T, 3) on the nearest top beside each point of the way. NaN where there is none, or where a wall comes first."""
    starts = way[:, None] + ASIDE[:, None] * outwards[:, None] + HEIGHTS[1] * UP
    drops = field.cast(starts, starts - np.ptp(HEIGHTS) * UP)
    rows, nearest = np.arange(len(way)), np.isfinite(drops).argmax(1)
    drop = np.minimum(drops[rows, nearest], drops[rows, np.minimum(nearest + 1, len(ASIDE) - 1)])
    tops = starts[rows, nearest] + HALF_RAIL * outwards - np.nan_to_num(drop, posinf=np.nan)[:, None] * UP
    over = np.column_stack([way[:, :2], np.nan_to_num(tops[:, 2]) + PALM])
    room = field.cast(over, over + outwards) - ASIDE[nearest] - HALF_RAIL
    return np.where(room[:, None] > -HALF_RAIL, tops - np.clip(HALF_HAND - room, 0, 0.1)[:, None] * outwards, np.nan)


def _rails(way: Floats, tops: Floats) -> Iterator[tuple[slice, Floats]]:
    """Each long stretch of tops at one height over the way, and its line with the gaps closed."""
    offsets = tops - way
    if np.isnan(offsets).any(1).all():
        return
    even = np.abs(offsets[:, 2] - np.nanmedian(offsets[:, 2])) < EVEN
    for span in starmap(slice, runs(binary_closing(even, np.ones(frames(0.3))))):
        if len(now := np.arange(span.start, span.stop)) >= SHORTEST:
            known = np.flatnonzero(even)
            closed = np.column_stack([np.interp(now, known, axis) for axis in offsets[known].T])
            yield span, way[span] + smooth(median_filter(closed, (7, 1), mode="nearest"), 0.08)


def _sliding(take: Take, first: int, side: int, rail: Floats, outwards: Floats) -> tuple[float, Passage]:
    """The hand runs along the rail. Gives its height over the ankles too, which is infinite out of reach."""
    arm, rest, span = ARMS[side], take.body.rest, slice(first, first + len(rail))
    along = unit(smooth(np.gradient(rail, axis=0), 0.3))
    fingers, normal = unit(along + 0.12 * outwards), (1 - 2 * side) * unit(np.cross(along, outwards))
    wrist, now = rail + PALM * normal - KNUCKLES * fingers, np.arange(len(rail))
    shoulder = forward(rest[:BODY_JOINTS], take.motion[span]).positions[:, arm.root]
    taken = np.minimum(now, now[::-1]) / TAKING
    share, over, down = (ease(taken, *moments) for moments in ((0, 0.65), (0.35, 0.9), (0.6, 1)))
    way_in = wrist + OVER_RAIL * np.outer(1 - down, UP) - SHORT_OF_RAIL * (1 - over)[:, None] * outwards
    hold = Aim(way_in, 0.2 * outwards - 0.6 * along - UP, palm_on(side, fingers, normal))
    motion = aim(rest, take.motion[span], arm, hold, share, slack=1.0)
    curled = mix(np.eye(3), relaxed_fingers()[15 * side :][:15], CLOSED)
    motion = motion.blended(FINGERS_OF[side], curled, share[:, None])
    busy, gripping = take.busy[span].copy(), take.gripping[span].copy()
    busy[:, ARM_PARTS[side]], gripping[:, side] = 1, down == 1
    reached = np.percentile(length(wrist - shoulder)[down == 1], 80) < FURTHEST * arm.length(rest)
    height = float((rail[:, 2] - take.feet.ankles[span, :, 2].mean(1)).mean()) if reached else np.inf
    return height, Passage(first, motion, (ARM_PARTS[side],), (0, 0), busy, gripping=gripping)


def on_handrails(take: Take, itinerary: Itinerary, field: Field) -> Iterator[Passage]:
    """On each flight, the free hand that has the longer and lower rail in reach."""
    rate = smooth(np.gradient(itinerary.position[:, 2]), 0.25) * FPS
    for first, last in runs(np.abs(rate) > CLIMBING):
        if last - first < SHORTEST:
            continue
        heading, choices = itinerary.heading[first:last], []
        way = smooth(itinerary.position, 0.2)[first:last] + AHEAD[int(rate[first] > 0)] * direction(heading)
        for side, outwards in enumerate(direction(heading + turn) for turn in (np.pi / 2, -np.pi / 2)):
            if take.busy[first:last, ARM_PARTS[side]].any():
                continue
            for span, rail in _rails(way, _tops(way, outwards, field)):
                choices.append(_sliding(take, first + span.start, side, rail, outwards[span]))
        if reached := [(len(passage.motion) / height, passage) for height, passage in choices if height < np.inf]:
            yield max(reached, key=lambda choice: choice[0])[1]
