"""Who the extras are. In a cast's order, children follow their grown-up."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ..cast.appearance import Appearance
from ..cast.types import Cast, Person
from ..core.seeds import Seeds
from .wish import Crowd

CHILD_YEARS, PARENT_YEARS = (5, 13), (28, 48)
SIBLINGS = 0.45  # the chance that a grown-up has two children with them


def with_looks(cast: Cast, newcomers: Collection[str], crowd: Crowd, seeds: Seeds) -> Cast:
    rng, names = seeds.random("families"), [person.name for person in cast.people if person.name in newcomers]
    children, ages = min(round(crowd.children * len(names)), 2 * len(names) // 3), list[int]()
    while children:
        must = len(names) - len(ages) < 2 * children
        count = 2 if children > 1 and (must or rng.random() < SIBLINGS) else 1
        ages += [int(rng.integers(*span)) for span in (PARENT_YEARS, *[CHILD_YEARS] * count)]
        children -= count
    years = dict(zip(names, map(float, ages), strict=False))

    def dressed(person: Person) -> Person:
        return replace(person, appearance=Appearance(age=years.get(person.name), dress_code=crowd.dress_code))

    return replace(cast, people=tuple(dressed(each) if each.name in newcomers else each for each in cast.people))


def families_among(people: Sequence[Person]) -> list[list[int]]:
    """The numbers of each grown-up who has children, and of those."""
    households: list[list[int]] = []
    for number, person in enumerate(people):
        if not (person.appearance.is_child and households):
            households.append([])
        households[-1].append(number)
    return [each for each in households if len(each) > 1]
