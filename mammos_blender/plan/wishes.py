"""What the cast alone says about its steps: which are held together, and which come before which."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..cast import Cast, Step
from ..errors import StepError

Key = tuple[int, int]  # a person's index and a step's
Group = tuple[Key, ...]  # steps that are held together, or one that is held alone

SAME_PIN = 0.3  # metres within which two pins mean one place


class Wishes:
    def __init__(self, cast: Cast) -> None:
        self.cast = cast
        self.keys = [(who, number) for who, person in enumerate(cast.people) for number in range(len(person.steps))]
        self.group: dict[Key, Group] = {key: (key,) for key in self.keys}
        for members in cast.interactions().values():
            self.group |= dict.fromkeys(members, tuple(members))
        links = np.zeros((len(cast.people), len(cast.people)), bool)
        for (who, _), group in self.group.items():
            links[who, group[0][0]] = True
        # For each person, a number shared by all who meet them, directly or through others.
        self.party: list[int] = connected_components(links, directed=False)[1].tolist()

    def step(self, key: Key) -> Step:
        return self.cast.people[key[0]].steps[key[1]]

    def name(self, key: Key) -> str:
        return f"{self.cast.people[key[0]].name}'s step {key[1] + 1}"

    def error(self, key: Key, problem: str, cure: str) -> StepError:
        return StepError(self.cast.people[key[0]].name, key[1], self.step(key).action, problem, cure)

    def party_of(self, group: Group) -> int:
        return self.party[group[0][0]]

    def pinned(self, group: Group) -> bool:
        return any(self.step(key).at is not None for key in group)

    def urgency(self, group: Group) -> tuple[bool, bool, int, int, Group]:
        """Sorts pins first, then interactions, then lone steps; and within each, beds before seats before floor."""
        scarcity = min(("lie", "sit", "stand").index(self.step(key).action) for key in group)
        return not self.pinned(group), len(group) == 1, scarcity, -len(group), group

    def is_last(self, key: Key) -> bool:
        return key[1] == len(self.cast.people[key[0]].steps) - 1

    def beside(self, key: Key) -> list[Key]:
        """The same person's steps just before and after."""
        return [other for other in ((key[0], key[1] - 1), (key[0], key[1] + 1)) if other in self.group]

    def stay(self, key: Key) -> list[Key]:
        """The unbroken run of steps around this one that are pinned to one place with one action."""
        who, first = key
        last = first
        while self._continues((who, first - 1), (who, first)):
            first -= 1
        while self._continues((who, last), (who, last + 1)):
            last += 1
        return [(who, number) for number in range(first, last + 1)]

    def _continues(self, earlier: Key, later: Key) -> bool:
        if earlier not in self.group or later not in self.group:
            return False
        a, b = self.step(earlier), self.step(later)
        if a.action != b.action or a.at is None or b.at is None:
            return False
        return bool(np.hypot(*np.subtract(a.at, b.at)[:2]) < SAME_PIN and abs(a.at[2] - b.at[2]) < 1.2)

    def precedes(self, earlier: Key, later: Key, waits: Iterable[tuple[Key, Key]] = ()) -> bool:
        """Whether `later` cannot be held before `earlier` is. In each of `waits`, the second waits for the first."""
        waits = list(waits)
        seen, todo = set(self.group[earlier]), list(self.group[earlier])
        while todo:
            key = todo.pop()
            for following in [(key[0], key[1] + 1), *(second for first, second in waits if first == key)]:
                fresh = set(self.group.get(following, ())) - seen
                seen |= fresh
                todo += fresh
        return later in seen
