"""Choosing places for steps that are held together: rings, facing seats, neighbours on a sofa, and mixtures.

One member leads with a number of candidates. From each, the others are added one at a time at the place that suits
those already there, and the cheapest whole arrangement wins. A step that is held alone is a group of one.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...cast.action_table import Posture
from ...core.numeric import UP, Floats, bearing, ease, length, wrap
from ...scene.types import Field
from .candidates import Places, joined
from .offers import HEADS_APART
from .placeable import Placeable
from .spacing import BODY_GAP, gaps
from .walk_costs import WALK

SAMPLE = 500  # of a leader's candidates are scored at a time
DRAWS = 4000  # and of so many more, those that are an easy walk from the tether
LEADS = 10  # arrangements compared; three times as many for furniture, or while the best is in people's way
ENDINGS = 5  # places tried for the last member, while the group is in people's way
MOST_HINDRANCES = 40  # asked for one group
MOST_LEADS = 150  # tried, before giving up
CHANCE = 0.7  # scale of the noise on a leader's cost, which makes seeds differ
MOST_TURN = np.radians(112)  # from where a sitter faces to a partner
STANDING_TURN = np.radians(24)
CHEST = 0.4  # metres below a standing head
KNEES = 1.2
HANDSHAKE = 0.98  # metres between two heads


@dataclass(frozen=True, eq=False)
class Member:
    action: Placeable
    places: Places
    cost: Callable[[Places], Floats]  # of some of those places, for this step
    tether: Floats | None = None  # (3,) a spot that the step should not be far from
    shakes_hands: bool = False


def ring_chord(count: int, steps: int) -> float:
    """Metres between two of `count` people in a ring, `steps` places apart: 1.15 m for a pair."""
    return float(2 * (0.375 + 0.1 * count) * np.sin(np.pi * steps / count))


def _turn(places: Places, towards: Floats) -> Floats:
    """How far each must look aside; nothing for those who may turn freely."""
    offset = towards - places.head
    return np.nan_to_num(np.abs(wrap(bearing(offset) - places.gaze)))


def _misses(error: Floats, tolerance: float) -> Floats:
    """Square at first and then linear, so that it never drags anyone off a pin."""
    return 2 * (np.hypot(1, error / tolerance) - 1)


def _pair_cost(places: Places, other: Places, pair: tuple[Member, Member], count: int, steps: int) -> Floats:
    actions = [member.action for member in pair]
    apart, gap = length(places.head - other.head), gaps(places, other)
    level = length((places.head - other.head)[:, :2])
    allowed = (apart > HEADS_APART[0]) & (apart < HEADS_APART[1]) & (gap >= BODY_GAP)
    turns = _turn(places, other.head), _turn(other, places.head)
    cost = np.zeros(len(places))
    for action, turn in zip(actions, turns, strict=True):
        allowed &= turn < (STANDING_TURN if action.faces_partner and count == 2 else MOST_TURN)
        cost += (turn / np.radians(55)) ** 2
    standing = [action.posture is Posture.STANDING for action in actions]
    if pair[0].shakes_hands and (count == 2 or (steps == 1 and not all(standing))):
        cost += _misses(level - HANDSHAKE, 0.08)
    elif all(standing):
        cost += _misses(level - ring_chord(count, steps), 0.1)
    elif any(standing):
        cost += _misses(level - 1.5, 0.3) + 4 * ease(gap, 0.9, BODY_GAP)
    else:
        side_by_side = ease(np.minimum(*turns), np.pi / 4, np.pi / 2)
        cost += _misses(level - 1.5 + 0.65 * side_by_side, 0.6) + 1.5 * ease(gap, 0.8, BODY_GAP)
    return np.where(allowed, cost / (count - 1), np.inf)


def _in_sight(field: Field, places: Places, others: Places, posture: Posture) -> Floats:
    """For each place: infinite if a partner is hidden, and a cost if two stand with furniture between them."""
    lower = np.array([0.0, CHEST, KNEES])[:, None, None, None] * UP
    heads, chests, knees = np.isfinite(field.cast(places.head[:, None] - lower, others.head - lower))
    standing = np.array([posture is Posture.STANDING and seat is None for seat in others.seat])
    return np.where(heads | standing & chests, np.inf, 2.0 * (standing & knees)).max(1)


def _complete(field: Field, members: Sequence[Member], lead: Places) -> Iterator[tuple[float, list[Places]]]:
    """A few arrangements that differ in their last member, cheapest first; or one unfinished, at an infinite cost."""
    chosen, total = [lead], 0.0
    if len(members) == 1:
        yield total, chosen
    for number, member in enumerate(members[1:], 1):
        places = member.places.near(lead.head[0], HEADS_APART[1])
        cost = np.zeros(len(places))
        for index, other in enumerate(chosen):
            cost += _pair_cost(places, other, (member, members[index]), len(members), number - index)
        best = np.argsort(cost)[: min(SAMPLE // 2, np.isfinite(cost).sum())]
        places = places[best]
        cost = cost[best] + member.cost(places)
        best = np.argsort(cost)[: min(8, np.isfinite(cost).sum())]
        cost = cost[best] + _in_sight(field, places[best], joined(chosen), member.action.posture)
        if not np.isfinite(cost).any():
            yield np.inf, chosen
            return
        if number == len(members) - 1:
            yield from ((total + cost[row], [*chosen, places[best[[row]]]]) for row in np.argsort(cost)[:ENDINGS])
        chosen.append(places[best[[cost.argmin()]]])
        total += cost.min()


def _sample(member: Member, rng: np.random.Generator) -> Places:
    count = len(member.places)
    rows = rng.choice(count, min(count, SAMPLE), replace=False)
    if member.tether is not None and count > SAMPLE:
        more = rng.integers(count, size=DRAWS)
        more = more[length(member.places.spot.take(more, 0) - member.tether) < WALK[1]]
        rows = np.append(rows[: SAMPLE // 3], more[: SAMPLE // 2])
    return member.places[rows]


def arrange(
    field: Field, members: Sequence[Member], hindrance: Callable[[Places], float], rng: np.random.Generator
) -> list[Places]:
    """One row for each member. Where there is no such arrangement, rows for as many of the first as could be placed.

    `hindrance` is a further cost of a whole arrangement, which is only asked for those that could be the best.
    """
    leader = members[0]
    places = _sample(leader, rng)
    cost = leader.cost(places)
    if not np.isfinite(cost).any():
        places = leader.places
        cost = leader.cost(places)
    if len(members) > 1 or leader.action.pin is None:
        cost = cost - CHANCE * _luck(places, rng)

    best: list[Places] = []
    least, hindered, compared, asked = np.inf, 0.0, 0, 0
    for row in np.argsort(cost)[:MOST_LEADS]:
        enough = LEADS if leader.action.posture is Posture.STANDING and not hindered else 3 * LEADS
        if cost[row] >= least or compared >= enough or asked >= MOST_HINDRANCES:
            break
        for ending, (rest, chosen) in enumerate(_complete(field, members, places[[row]])):
            compared += not ending and np.isfinite(rest)
            best = max(best, chosen, key=len)
            if cost[row] + rest >= least:
                break
            more, asked = hindrance(joined(chosen)), asked + 1
            if cost[row] + rest + more < least:
                best, least, hindered = chosen, cost[row] + rest + more, more
    return best


def _luck(places: Places, rng: np.random.Generator) -> Floats:
    """Mostly shared by the seats of one piece of furniture, so that a long sofa is no likelier than a chair."""
    if not len(places) or places.seat[0] is None:
        return 0.6 * rng.gumbel(size=len(places))
    pieces, index = np.unique([seat.piece for seat in places.seat], return_inverse=True)
    return 1.5 * rng.gumbel(size=len(pieces))[index] + rng.uniform(size=len(places))
