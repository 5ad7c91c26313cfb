"""Choosing few keys, so that curves through them keep the whole body within a tolerance.

Errors add up along a limb, so a tolerance for each curve would be either wasteful or no promise at all. Instead each
bone is keyed after those that carry it, on top of the error that their keys really leave, and may use up a share of
the tolerance that grows to the whole at the end of the limb.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...core.compiled import Bools1, Bools2, Floats2, Floats3, Ints1, inline, kernel
from ...core.numeric import Floats, Ints, length
from ...core.tuple_math import minus, norm
from ..quaternions import Placing, compose, load, normalised, placed, store, turned, undone
from ..skeleton import BODY_JOINTS, JOINT, pair
from .keyed_channels import Channels

FLESH = (0.1, 0.03)  # metres from a joint, in the body and in the face and fingers, to points that are held as well
CROWN = 0.18  # the same for the head
PLANTED = 0.1  # metres a second; a slower ankle or toe bears weight
PLANTED_TOLERANCE = 0.002  # metres
PLANTED_SLIDE = 0.015  # metres a second that thinning may add to it
EARLY = 0.5  # the power by which the share grows along a limb; independent errors add up as a square root
_FEET = pair("ankle") + pair("foot")
_QUATERNION, _AXIS_ANGLE = -1, -2  # in place of the first axis of an Euler order
_ORDERS = {"QUATERNION": (_QUATERNION,), "AXIS_ANGLE": (_AXIS_ANGLE,)}


def thin(channels: Sequence[Channels], tolerance: float, fps: float) -> list[Ints]:
    """For each bone, the frames to key, as indices. A key keeps its value and its slope."""
    count, chains = len(channels[0].values), _chains(channels)
    if count <= 2:
        return [np.arange(count) for _ in channels]
    above = [chain[-2] if len(chain) > 1 else -1 for chain in chains]
    feet = [bone for bone, each in enumerate(channels) if each.drive.joint in _FEET]
    places = np.array([channels[foot].placings[:, 4:] for foot in feet]).reshape(-1, count, 3)
    planted = length(np.diff(places, axis=1)) * fps < PLANTED
    played, reaches = {-1: np.tile(np.eye(7)[0], (count, 1))}, _reaches(channels, above)
    keys: list[Ints] = []
    for bone, each in enumerate(channels):
        carried = [number for number, foot in enumerate(feet) if bone in chains[foot]]
        share, footing = _share(bone, chains), _share(bone, [chains[foot][:-1] for foot in feet])
        limits = reaches[bone], share * tolerance, footing * PLANTED_TOLERANCE, footing * PLANTED_SLIDE / fps
        order = _ORDERS.get(each.drive.mode) or tuple(map("XYZ".index, each.drive.mode))
        curves = each.values, np.array(order), each.offset[None], each.placings
        kept, played[bone] = _keyed(*curves, played[above[bone]], places[carried], planted[carried], *limits)
        keys.append(np.flatnonzero(kept))
    return keys


def _chains(channels: Sequence[Channels]) -> list[list[int]]:
    """Each bone after all those that carry it."""
    chains: dict[int | None, list[int]] = {None: []}
    for bone, each in enumerate(channels):
        chains[each.drive.joint] = [*chains[each.drive.parent], bone]
    return [chains[each.drive.joint] for each in channels]


def _share(bone: int, chains: list[list[int]]) -> float:
    return min([(chain.index(bone) + 1) / len(chain) for chain in chains if bone in chain], default=1.0) ** EARLY


def _reaches(channels: Sequence[Channels], above: list[int]) -> list[float]:
    """Metres from each bone that nothing it carries is ever beyond."""
    joints = [each.drive.joint for each in channels]
    reaches = [CROWN if joint == JOINT["head"] else FLESH[BODY_JOINTS <= joint < len(JOINT)] for joint in joints]
    for bone, each in reversed([*enumerate(channels)]):
        if above[bone] >= 0:
            travel = length(each.values[:, each.width :]).max() if each.drive.moves else 0
            reaches[above[bone]] = max(reaches[above[bone]], math.hypot(*each.offset[4:]) + travel + reaches[bone])
    return reaches


@kernel
def _keyed(
    values: Floats2,
    order: Ints1,
    offset: Floats2,
    exact: Floats2,
    carrier: Floats2,
    feet: Floats3,
    planted: Bools2,
    reach: float,
    tolerance: float,
    foot_tolerance: float,
    foot_slide: float,
) -> tuple[Bools1, Floats2]:
    """One bone's keys, and its (T, 7) placings as they play them on `carrier`.

    Each span is made about as long as it can be, starting from the length of the one before.
    """
    last, row, strays = len(values) - 1, np.empty(values.shape[1]), np.zeros((len(feet), 3))
    rests, goals, played = np.empty(exact.shape), np.empty(exact.shape), np.empty(exact.shape)
    for frame in range(last + 1):
        store(rests, frame, compose(load(carrier, frame), load(offset, 0)))
        store(goals, frame, compose(undone(load(rests, frame)), load(exact, frame)))
    kept, start, fitting, tried, shrinking = np.zeros(last + 1, np.bool_), 0, 1, 2, False
    while start < last:
        end, fits = min(start + tried, last), True
        for frame in range(start, end + 1):
            _interpolate(values, start, end, frame, row)
            basis, (q, at) = _basis(row, order), load(goals, frame)
            cosine = basis[0][0] * q[0] + basis[0][1] * q[1] + basis[0][2] * q[2] + basis[0][3] * q[3]
            swing = 2 * math.sqrt(abs(1 - cosine * cosine))  # of a point a metre from the axis
            fits = norm(minus(basis[1], at)) + reach * swing <= tolerance
            if len(feet):
                error = compose(compose(load(rests, frame), basis), undone(load(exact, frame)))
                for foot in range(len(feet)):
                    at = feet[foot, frame, 0], feet[foot, frame, 1], feet[foot, frame, 2]
                    stray = minus(placed(error, at), at)
                    if frame > start and planted[foot, frame - 1]:
                        slide = norm(minus(stray, (strays[foot, 0], strays[foot, 1], strays[foot, 2])))
                        fits &= slide <= foot_slide and norm(stray) <= foot_tolerance
                    strays[foot, 0], strays[foot, 1], strays[foot, 2] = stray
            if not fits:
                break
        span = end - start
        fitting = span if fits else fitting
        if fits and not shrinking and end < last:
            tried = span + 1 + span // 3
        elif not fits and fitting == 1 and span > 2:
            tried, shrinking = span - 1 - span // 5, True
        else:
            for frame in range(start, start + fitting + 1):
                _interpolate(values, start, start + fitting, frame, row)
                store(played, frame, compose(load(rests, frame), _basis(row, order)))
            kept[start] = kept[start + fitting] = True
            start, tried, fitting, shrinking = start + fitting, max(fitting, 2), 1, False
    return kept, played


@inline
def _interpolate(values: Floats, start: int, end: int, frame: int, row: Floats) -> None:
    """The cubic through two keys, each with the slope from the frame before it to the frame after."""
    before, after, share = max(start - 1, 0), min(end + 1, len(values) - 1), (frame - start) / (end - start)
    rise, bulge = share * share * (3 - 2 * share), (end - start) * share * (1 - share)
    early, late = bulge * (1 - share) / (start + 1 - before), bulge * share / (after - end + 1)
    for column in range(len(row)):
        row[column] = (
            values[start, column]
            + rise * (values[end, column] - values[start, column])
            + early * (values[start + 1, column] - values[before, column])
            - late * (values[after, column] - values[end - 1, column])
        )


@inline
def _basis(row: Floats, order: Ints) -> Placing:
    shift = (row[-3], row[-2], row[-1]) if len(row) > 4 else (0.0, 0.0, 0.0)
    if order[0] == _QUATERNION:
        return normalised((row[0], row[1], row[2], row[3])), shift
    if order[0] == _AXIS_ANGLE:
        scale = math.sin(row[0] / 2) / max(norm((row[1], row[2], row[3])), 1e-9)
        return (math.cos(row[0] / 2), scale * row[1], scale * row[2], scale * row[3]), shift
    turn = 1.0, 0.0, 0.0, 0.0
    for axis in order:
        sine = math.sin(row[axis] / 2)
        turn = turned((math.cos(row[axis] / 2), sine * (axis == 0), sine * (axis == 1), sine * (axis == 2)), turn)
    return turn, shift
