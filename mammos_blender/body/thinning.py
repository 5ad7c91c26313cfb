"""Choosing few keys, so that curves through them keep the whole body within a tolerance.

Errors add up along a limb, so a tolerance for each curve would be either wasteful or no promise at all. Instead the
body is played back from the keys chosen so far, and wherever it strays, the bone most to blame gets another key.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ..numeric import Bools, Floats, Ints, length
from .channels import Channels
from .skeleton import BODY_JOINTS, JOINT, pair

FLESH = (0.1, 0.03)  # metres from a joint, in the body and in the face and fingers, to points that are held as well
CROWN = 0.18  # the same for the head
PLANTED = 0.1  # metres a second; a slower ankle or toe bears weight
PLANTED_TOLERANCE = 0.002  # metres
PLANTED_SLIDE = 0.015  # metres a second that thinning may add to it
_FEET = pair("ankle") + pair("foot")


def thin(channels: Sequence[Channels], tolerance: float, fps: float) -> list[Ints]:
    """For each bone, the frames to key, as indices. A key keeps its value and its slope."""
    count = len(channels[0].values)
    kept = np.zeros((len(channels), count), bool)
    kept[:, [0, -1]] = True
    if count > 2:
        _refine(channels, kept, tolerance, fps)
    return [np.flatnonzero(row) for row in kept]


def _refine(channels: Sequence[Channels], kept: Bools, tolerance: float, fps: float) -> None:
    chains, marks = _chains(channels), np.array([_marks(each) for each in channels])
    exact = np.array([each.carrier(each.values) for each in channels])
    wanted = _placed(_world(chains, exact), marks)
    on_foot = np.isin([each.drive.joint for each in channels], _FEET)
    planted = on_foot[:, None] & (length(np.diff(wanted[..., 0], axis=1)) * fps < PLANTED)
    played, strays, stale = exact.copy(), np.zeros_like(wanted), np.ones_like(kept)
    while stale.any():
        for bone in np.flatnonzero(stale.any(1)):
            played[bone, stale[bone]] = channels[bone].carrier(_curve(channels[bone].values, kept[bone], stale[bone]))
        now = stale.any(0)
        strays[:, now] = _placed(_world(chains, played[:, now]), marks) - wanted[:, now]
        blame = _blame(chains, marks, played - exact, kept, _excess(strays, planted, tolerance, fps) > 1)
        for bone, spans in enumerate(kept.cumsum(1) - 1):
            worst = np.maximum.reduceat(blame[bone], np.flatnonzero(kept[bone]))[spans]
            stale[bone] = worst > 0
            kept[bone] |= stale[bone] & (blame[bone] == worst)


def _blame(chains: list[list[int]], marks: Floats, errors: Floats, kept: Bools, astray: Bools) -> Floats:
    """(bones, T) the squared metres by which a bone's own error moves something astray, where no other's is more."""
    blame = np.zeros(kept.shape)
    for bone, chain in enumerate(map(np.array, chains)):
        if (now := np.flatnonzero(astray[bone])).size:
            # A lever differs little between straight limbs and bent ones, so it is taken at rest.
            moved = _placed(errors[np.ix_(chain, now)], marks[bone])
            shares = _squares(moved) * ~kept[np.ix_(chain, now)]
            at = chain[shares.argmax(0)], now
            blame[at] = np.maximum(blame[at], shares.max(0))
    return blame


def _placed(transforms: Floats, marks: Floats) -> Floats:
    """(bones, T, 3, 4), as one long product for each bone, which is far quicker than many small ones."""
    return (transforms.reshape(len(transforms), -1, 4) @ marks).reshape(transforms.shape)[..., :3, :]


def _squares(offsets: Floats) -> Floats:
    """The greatest squared length among each bone's four marks."""
    return reduce(np.maximum, np.einsum("btdm,btdm->mbt", offsets, offsets))


def _chains(channels: Sequence[Channels]) -> list[list[int]]:
    """Each bone after all those that carry it."""
    chains: dict[int | None, list[int]] = {None: []}
    for bone, each in enumerate(channels):
        chains[each.drive.joint] = [*chains[each.drive.parent], bone]
    return [chains[each.drive.joint] for each in channels]


def _marks(channels: Channels) -> Floats:
    """(4, 4) columns: the joint, and a point along each of the bone's axes."""
    joint = channels.drive.joint
    reach = CROWN if joint == JOINT["head"] else FLESH[joint >= BODY_JOINTS]
    return channels.rest @ np.vstack([np.c_[np.zeros(3), reach * np.eye(3)], np.ones(4)])


def _world(chains: list[list[int]], local: Floats) -> Floats:
    world = local.copy()
    for bone, chain in enumerate(chains):
        if len(chain) > 1:
            world[bone] = world[chain[-2]] @ local[bone]
    return world


def _curve(values: Floats, kept: Bools, frames: Bools) -> Floats:
    keys = np.flatnonzero(kept)
    return CubicHermiteSpline(keys, values[keys], np.gradient(values, axis=0)[keys])(np.flatnonzero(frames))


def _excess(strays: Floats, planted: Bools, tolerance: float, fps: float) -> Floats:
    """(bones, T) the error as a multiple of what is allowed. `planted` is for each step between two frames."""
    slides = length(np.diff(strays[..., 0], axis=1)) * fps / PLANTED_SLIDE
    footing = np.pad(planted * np.maximum(slides, length(strays[:, 1:, :, 0]) / PLANTED_TOLERANCE), ((0, 0), (1, 1)))
    return np.max([np.sqrt(_squares(strays)) / tolerance, footing[:, 1:], footing[:, :-1]], 0)
