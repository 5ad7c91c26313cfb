"""Where, and in what pose, each step is held."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations

import numpy as np

from ..body.skeleton import Body
from ..cast import Cast
from ..errors import StepError
from ..numeric import Floats, length
from ..scene.types import Scene
from ..settings import Settings
from .fitting import Fitter
from .groups import Member, arrange
from .occupation import Claim, Occupation
from .offers import Offers
from .places import Places
from .types import Anchor
from .wishes import Key, Wishes

ATTEMPTS = 10  # at the whole cast, before giving up
COMPARED = 3  # finished arrangements, when none is flawless
MOST_MISFITS = 25  # for one group in one attempt
MISFIT_RADIUS = 0.04  # metres around a place that failed, within which that person tries no more
HEADS_APART = (0.52, 2.95)  # metres, between fitted poses

Group = tuple[Key, ...]


def place_anchors(
    scene: Scene, cast: Cast, bodies: Sequence[Body], settings: Settings
) -> tuple[tuple[Anchor, ...], ...]:
    """For each person and each of their steps. Raises StepError for a step that has no place.

    Groups are placed one after another, the most constrained first. One that fails or comes out flawed moves to the
    front for the next attempt, and a party that keeps failing tries another region.
    """
    wishes = Wishes(cast)
    fitters = [
        Fitter(scene, body, settings.random("poses", person.name))
        for person, body in zip(cast.people, bodies, strict=True)
    ]
    placer = _Placer(Offers(scene, wishes, bodies, settings.random("regions")), fitters, settings)
    order = sorted(set(wishes.group.values()), key=partial(_urgency, wishes))
    finished: list[tuple[float, Occupation]] = []
    errors: list[StepError] = []
    failures: Counter[int] = Counter()
    for attempt in range(ATTEMPTS):
        occupation = Occupation(wishes)
        regions = {party: found[failures[party] // 3 % len(found)] for party, found in placer.offers.regions.items()}
        for group in order:
            party = wishes.party[group[0][0]]
            if error := placer.place(group, occupation, regions[party], attempt):
                errors.append(error)
                failures[party] += 1
                troubled = {group}
                break
        else:
            flaws = occupation.flaws(scene.floor)
            finished.append((sum(flaws.values()), occupation))
            if not flaws or len(finished) == COMPARED:
                break
            troubled = {wishes.group[key] for key in flaws}
        order.sort(key=lambda group: (_urgency(wishes, group)[0], group not in troubled))
    if not finished:
        raise errors[0]
    return _finish(min(finished, key=lambda each: each[0])[1], fitters)


def _finish(occupation: Occupation, fitters: Sequence[Fitter]) -> tuple[tuple[Anchor, ...], ...]:
    anchors: dict[Claim, Anchor] = {}
    people: list[list[Anchor]] = [[] for _ in fitters]
    for key in occupation.wishes.keys:
        claim = occupation.claims[key]
        if claim not in anchors:
            anchors[claim] = fitters[key[0]].finish(claim.anchor, occupation.neighbours(key))
        people[key[0]].append(anchors[claim])
    return tuple(map(tuple, people))


def _urgency(wishes: Wishes, group: Group) -> tuple[bool, bool, int, int, Group]:
    """Pins, then interactions, then lone steps; within each, beds before seats before floor."""
    steps = [wishes.step(key) for key in group]
    scarcity = min(("lie", "sit", "stand").index(step.action) for step in steps)
    return all(step.at is None for step in steps), len(group) == 1, scarcity, -len(group), group


@dataclass(frozen=True, eq=False)
class _Placer:
    offers: Offers
    fitters: Sequence[Fitter]
    settings: Settings
    misfits: dict[tuple[int, str], list[Floats]] = field(default_factory=dict)  # spots, by person and action

    def place(self, group: Group, occupation: Occupation, region: int, attempt: int) -> StepError | None:
        """Add the group's anchors to the occupation, or say why not."""
        wishes, scene = self.offers.wishes, self.offers.scene
        keys = sorted(group, key=lambda key: (key not in occupation.claims, *_urgency(wishes, (key,))))
        rng = self.settings.random("anchors", wishes.name(group[0]), attempt)
        clashes: dict[Key, list[Floats]] = {key: [] for key in keys}
        for _ in range(MOST_MISFITS):
            members = [self._member(key, occupation, region, clashes[key]) for key in keys]
            places = arrange(scene.field, members, rng)
            if len(places) < len(keys):
                return self._why_not(keys[len(places)], occupation, region, alone=not places)
            claims: list[Claim] = []
            for key, place in zip(keys, places, strict=True):
                partners = np.array([other.head[0] for other in places if other is not place]).reshape(-1, 3)
                claim = occupation.claims.get(key) or occupation.kept_seat(key, place)
                claim = claim or self.fitters[key[0]].fit(key[1], place, partners)
                if claim is None:
                    # Where one can stand depends on the heading, and so on the partners.
                    lasting = self.misfits.setdefault((key[0], wishes.step(key).action), [])
                    (clashes[key] if place.seat[0] is None else lasting).append(place.spot[0])
                    break
                if not self._agrees(key, claim, claims, occupation):
                    clashes[key].append(place.spot[0])
                    break
                claims.append(claim)
            else:
                for key, claim in zip(keys, claims, strict=True):
                    occupation.add(key, claim)
                return None
        return self._misfit(key)

    def _member(self, key: Key, occupation: Occupation, region: int, clashes: list[Floats]) -> Member:
        action = self.offers.wishes.step(key).action
        if key in occupation.claims:
            return Member(action, occupation.claims[key].place, lambda places: np.zeros(len(places)))
        failed = np.array(clashes + self.misfits.get((key[0], action), [])).reshape(-1, 3)

        def cost(places: Places) -> Floats:
            tried = (length(places.spot[:, None] - failed) < MISFIT_RADIUS).any(1)
            return np.where(tried, np.inf, places.cost + occupation.cost(key, places))

        return Member(action, self.offers.places(key, region), cost)

    def _agrees(self, key: Key, claim: Claim, partners: list[Claim], occupation: Occupation) -> bool:
        """Whether the fitted pose still keeps the rules that its place was chosen by."""
        step = self.offers.wishes.step(key)
        heads = [each.place.head[0] for each in (*partners, claim)]
        if not all(HEADS_APART[0] < length(a - b) < HEADS_APART[1] for a, b in combinations(heads, 2)):
            return False
        if step.action == "sit" and step.at is not None and length((claim.anchor.pose.pelvis - step.at)[:2]) > 0.42:
            return False
        return key in occupation.claims or claim.anchor.action != "lie" or occupation.cost(key, claim.place)[0] < np.inf

    def _why_not(self, key: Key, occupation: Occupation, region: int, alone: bool) -> StepError:
        wishes, step = self.offers.wishes, self.offers.wishes.step(key)
        free = np.isfinite(occupation.cost(key, self.offers.places(key, region)))
        if not free.any() and step.at is not None:
            return wishes.error(key, "someone else needs the place at its pin", "Move the pins at least 0.7 m apart")
        if not free.any():
            thing = {"stand": "standing places", "sit": "seats", "lie": "beds"}[step.action]
            problem = f"there are too few {thing} within reach for all who need one"
            return wishes.error(key, problem, f"Make room for more {thing}, or change the action")
        if (
            alone
            or not np.isfinite(self._member(key, occupation, region, []).cost(self.offers.places(key, region))).any()
        ):
            return self._misfit(key)
        thing = {"stand": "floor", "sit": "seats", "lie": "beds"}[step.action]
        problem = (
            f"there are too few free places within 3 m and in sight of the others of interaction {step.interaction}"
        )
        return wishes.error(key, problem, f"Provide more {thing} there, move the pins, or change the action")

    def _misfit(self, key: Key) -> StepError:
        wishes, step = self.offers.wishes, self.offers.wishes.step(key)
        where = "at its pin" if step.at is not None else "that is free"
        if step.action == "stand":
            return wishes.error(
                key, f"the floor {where} is too cramped or uneven", "Clear it, or pin the step elsewhere"
            )
        if step.action == "sit":
            problem = f"no seat {where} lets this person sit with both feet on the floor and stand up again"
            return wishes.error(key, problem, "Provide a seat 0.35 to 0.6 m high with half a metre of floor in front")
        problem = f"no bed {where} lets this person sit on its side and lie back"
        return wishes.error(
            key, problem, "Provide a clear bed at most 0.65 m high with half a metre of floor beside it"
        )
