"""Where, and in what pose, each step is held."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...cast.types import Cast
from ...core.errors import StepError
from ...core.numeric import length
from ..timeline.ordering import FEW
from ..types import Anchor, PlanOptions
from .blocking import TRAPPED, walled_off
from .fitting import Fitter
from .occupation import Claim, Occupation
from .offers import Offers
from .placeable import Placeable
from .placer import Placer
from .step_links import Group, Key, Wishes

ATTEMPTS = 10  # at the whole cast, before giving up
COMPARED = 2  # finished arrangements when none is flawless; more while somebody is trapped in each
REGIONS_TRIED = 3  # for a party's first group, in one attempt
FEW_GROUPS = 24  # more always have some flaw, so only grave ones count, and only those groups are placed again
MENDS = 3  # times
ELBOW_ROOM = 0.8  # metres
PATIENCE = 3  # failures after which a party starts from its next region


def place_anchors(cast: Cast, people: Sequence[Sequence[Placeable]], options: PlanOptions) -> dict[Placeable, Anchor]:
    """`people` has the steps of each who need a place. Raises StepError for one that has none.

    Groups are placed one after another, the most constrained first. One that fails or comes out flawed moves to the
    front for the next attempt. A crowd that has found places is only mended.
    """
    wishes, site, random = Wishes(people), people[0][0].site, options.seeds.random
    fitters = [Fitter(site, first.body, random("poses", first.person.name)) for first, *_ in people]
    placer = Placer(cast, Offers(site, wishes, options.constraints, random("regions")), fitters, options)
    order = sorted(set(wishes.group.values()), key=wishes.urgency)
    finished: list[tuple[float, Occupation]] = []
    errors: list[StepError] = []
    failures: Counter[int] = Counter()
    for attempt in range(ATTEMPTS):
        outcome = _attempt(placer, order, Occupation(wishes), failures, attempt)
        if isinstance(outcome, Occupation):
            if len(order) > FEW_GROUPS:
                return _finish(_mended(placer, order, outcome), fitters)
            flaws = Counter(outcome.flaws())
            flaws.update(walled_off(placer.ways, outcome))
            finished.append((sum(flaws.values()), outcome))
            if not flaws or (len(finished) >= COMPARED and min(weight for weight, _ in finished) < TRAPPED):
                break
            troubled = {wishes.group[key] for key in flaws}
            for group in {wishes.group[key] for key, weight in flaws.items() if weight >= TRAPPED}:
                placer.shun(group, outcome)
        else:
            troubled = {outcome[0]}
            errors.append(outcome[1])
            failures[wishes.party_of(outcome[0])] += 1
        order.sort(key=lambda group: (not wishes.pinned(group), group not in troubled))
    if not finished:
        raise max(errors, key=lambda error: sum(str(error) == str(other) for other in errors))
    return _finish(min(finished, key=lambda each: each[0])[1], fitters)


def _mended(placer: Placer, order: list[Group], occupation: Occupation) -> Occupation:
    """With those placed again who are walled off, as long as that makes them fewer."""
    wishes = occupation.wishes
    free = [group for group in order if not wishes.pinned(group)]
    flaws = walled_off(placer.ways, occupation) if free else {}
    for attempt in range(ATTEMPTS, ATTEMPTS + MENDS):
        if not (troubled := [group for group in free if any(key in flaws for key in group)]):
            break
        for group in troubled:
            placer.shun(group, occupation)
        weight = sum(flaws.values())
        trial = _attempt(placer, troubled, occupation.without(troubled), Counter(), attempt)
        if isinstance(trial, Occupation) and sum((left := walled_off(placer.ways, trial)).values()) < weight:
            occupation, flaws = trial, left
    return occupation


def _attempt(
    placer: Placer, order: list[Group], occupation: Occupation, failures: Counter[int], attempt: int
) -> Occupation | tuple[Group, StepError]:
    """A party's first group settles the region for the rest of it."""
    wishes = placer.offers.wishes
    settled = {wishes.party[who]: int(claim.place.region[0]) for (who, _), claim in occupation.claims.items()}
    for group in order:
        party, errors = wishes.party_of(group), []
        regions = [settled[party]] if party in settled else placer.offers.regions[party]
        regions = placer.preferences.seen_first(regions, partial(placer.offers.places, group[0]))
        first = failures[party] // PATIENCE % len(regions)
        for region in (regions[first:] + regions[:first])[:REGIONS_TRIED]:
            if (error := placer.place(group, occupation, region, attempt)) is None:
                settled[party] = region
                break
            errors.append(error)
        else:
            return group, errors[0]
    return occupation


def _nearer_way(occupation: Occupation, fitter: Fitter, key: Key) -> Anchor:
    """Unless somebody else is there. In a crowd all keep to one side of their chairs, and so need no gap twice."""
    claim, coming = occupation.claims[key], occupation.claims[key[0], key[1] - 1].anchor.spot
    anchor = occupation.wishes.action(key).from_side_of(fitter, claim.place, claim.anchor, coming)
    others = occupation.bodies[occupation.wishes.who != key[0]]
    return anchor if (length(others - anchor.spot) > ELBOW_ROOM).all() else claim.anchor


def _finish(occupation: Occupation, fitters: Sequence[Fitter]) -> dict[Placeable, Anchor]:
    """Steps share an Anchor object only where the person stays in the pose."""
    wishes, anchors = occupation.wishes, dict[Claim, Anchor]()
    for key in wishes.keys:
        if (claim := occupation.claims[key]) not in anchors:
            anchor = _nearer_way(occupation, fitters[key[0]], key) if key[1] and len(fitters) <= FEW else claim.anchor
            finished = wishes.action(key).finish(fitters[key[0]], anchor, occupation.neighbours(key))
            anchors[claim] = replace(finished)
    return {wishes.action(key): anchors[occupation.claims[key]] for key in wishes.keys}
