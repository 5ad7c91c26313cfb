"""Where, and in what pose, each step is held."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from ..body.skeleton import Body
from ..cast import Cast
from ..errors import StepError
from ..scene.types import Scene
from ..settings import Settings
from .fitting import Fitter
from .occupation import TRAPPED, Claim, Occupation
from .offers import Offers
from .placer import Placer
from .types import Anchor
from .wishes import Group, Wishes

ATTEMPTS = 10  # at the whole cast, before giving up
COMPARED = 2  # finished arrangements when none is flawless; more while somebody is trapped in each
REGIONS_TRIED = 3  # for a party's first group, in one attempt
PATIENCE = 3  # failures after which a party starts from its next region


def place_anchors(
    scene: Scene, cast: Cast, bodies: Sequence[Body], settings: Settings
) -> tuple[tuple[Anchor, ...], ...]:
    """For each person and each of their steps. Raises StepError for a step that has no place.

    Groups are placed one after another, the most constrained first. One that fails or comes out flawed moves to the
    front for the next attempt.
    """
    wishes = Wishes(cast)
    offers = Offers(scene, wishes, bodies, settings.random("regions"))
    fitters = [
        Fitter(scene, body, settings.random("poses", person.name), person.steps)
        for person, body in zip(cast.people, bodies, strict=True)
    ]
    placer = Placer(offers, fitters, settings)
    order = sorted(set(wishes.group.values()), key=wishes.urgency)
    finished: list[tuple[float, Occupation]] = []
    errors: list[StepError] = []
    failures: Counter[int] = Counter()
    for attempt in range(ATTEMPTS):
        outcome = _attempt(placer, order, failures, attempt)
        if isinstance(outcome, Occupation):
            flaws = outcome.flaws(scene.floor)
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


def _attempt(
    placer: Placer, order: list[Group], failures: Counter[int], attempt: int
) -> Occupation | tuple[Group, StepError]:
    """A party's first group settles the region for the rest of it."""
    wishes = placer.offers.wishes
    occupation, settled = Occupation(wishes), dict[int, int]()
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


def _finish(occupation: Occupation, fitters: Sequence[Fitter]) -> tuple[tuple[Anchor, ...], ...]:
    anchors: dict[Claim, Anchor] = {}
    people: list[list[Anchor]] = [[] for _ in fitters]
    for key in occupation.wishes.keys:
        claim = occupation.claims[key]
        if claim not in anchors:
            anchors[claim] = fitters[key[0]].finish(claim.anchor, occupation.neighbours(key))
        people[key[0]].append(anchors[claim])
    return tuple(map(tuple, people))
