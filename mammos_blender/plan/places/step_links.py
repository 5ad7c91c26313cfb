"""What the cast alone says about its steps: which are held together, and which come before which."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from ...cast.types import Step
from ...core.numeric import Bools
from .placeable import Placeable

Key = tuple[int, int]  # a person's index and that of one of their steps that need a place
Group = tuple[Key, ...]  # steps that are held together, or one that is held alone

SAME_PIN = 0.3  # metres within which two pins mean one place
BETWEEN_STEPS = 10.0  # seconds that rising, walking and settling are guessed to take
LEEWAY = 45.0  # seconds by which such guesses may add up wrongly


class Wishes:
    def __init__(self, people: Sequence[Sequence[Placeable]]) -> None:
        self.people = people
        self.keys = [(who, index) for who, own in enumerate(people) for index in range(len(own))]
        self.meetings: dict[int, list[Key]] = {}
        for key in self.keys:
            if interaction := self.step(key).interaction:
                self.meetings.setdefault(interaction, []).append(key)
        self.group: dict[Key, Group] = {key: (key,) for key in self.keys}
        for members in self.meetings.values():
            self.group |= dict.fromkeys(members, tuple(members))
        links = np.zeros((len(people), len(people)), bool)
        for (who, _), group in self.group.items():
            links[who, group[0][0]] = True
        parties: dict[int, list[Key]] = {}
        for key in self.keys:
            if together := self.step(key).together:
                parties.setdefault(together, []).append(key)
                links[key[0], parties[together][0][0]] = True
        self.companions = {key: [each for each in own if each != key] for own in parties.values() for key in own}
        # For each person, a number shared by all who meet them, directly or through others.
        self.party: list[int] = connected_components(links, directed=False)[1].tolist()

        self.row = {key: row for row, key in enumerate(self.keys)}  # in the arrays below
        self.who = np.array([who for who, _ in self.keys], int)
        self.first = np.array([not number for _, number in self.keys], bool)
        self.last = np.array([self.is_last(key) for key in self.keys], bool)
        self._offstage = np.array([self.step(key).offstage for key in self.keys], bool)
        times = self._rough_times()
        self.held = {key: held for key, (_, held, _) in times.items()}
        self._arrives, _, ends = np.reshape([times[key] for key in self.keys], (-1, 3)).T
        self._leaves = np.where(self.last, np.inf, ends)
        self.minded = self._minded()

    def _minded(self) -> dict[Key, list[Key]]:
        """For each step that a child holds alone, that of their grown-up at the time; and the other way round."""
        children = [own[0].person.appearance.is_child for own in self.people]
        adults, found = [who for who, child in enumerate(children) if not child], defaultdict(list)
        for key in (key for key in self.keys if adults and children[key[0]] and len(self.group[key]) == 1):
            adult = min(
                adults, key=lambda who: (self.party[who] != self.party[key[0]], who > key[0], abs(who - key[0]))
            )
            theirs = max(each for each in self.keys if each[0] == adult and self.held[each] <= self.held[key])
            found[key].append(theirs)
            found[theirs].append(key)
        return dict(found)

    def _rough_times(self) -> dict[Key, tuple[float, float, float]]:
        """The seconds at which each step is reached, is held by all its group, and ends, before places are known."""
        times = dict.fromkeys(self.keys, (0.0, 0.0, np.inf))
        todo = [key for key in self.keys if not key[1]]
        reached = dict.fromkeys(todo, 0.0)
        done: set[Key] = set()
        while todo:
            group = self.group[todo.pop()]
            if group[0] not in done and all(key in reached for key in group):
                done.add(group[0])
                held = max(reached[key] for key in group)
                end = held + max(self.action(key).seconds for key in group)
                times |= {key: (reached[key], held, end) for key in group}
                onward = [(who, number + 1) for who, number in group if (who, number + 1) in self.group]
                reached |= dict.fromkeys(onward, end + BETWEEN_STEPS)
                todo += onward
        return times

    def rivals(self, key: Key, leeway: float = LEEWAY) -> Bools:
        """For each of `keys`, whether it may want its place when this step does.

        Partners are arranged together, and somebody offstage takes no room.
        """
        stay = self.stay(key)
        arrives, leaves = self._arrives[self.row[stay[0]]], self._leaves[self.row[stay[-1]]]
        rivals = (self._arrives <= leaves + leeway) & (arrives <= self._leaves + leeway) & (self.who != key[0])
        rivals[[self.row[partner] for partner in self.group[key]]] = False
        return rivals & ~self._offstage & (not self.step(key).offstage)

    def action(self, key: Key) -> Placeable:
        return self.people[key[0]][key[1]]

    def step(self, key: Key) -> Step:
        return self.action(key).step

    def name(self, key: Key) -> str:
        return f"{self.action(key).person.name}'s step {self.action(key).number + 1}"

    def shake_hands(self, key: Key) -> bool:
        return any(self.step(each).greeting == "handshake" for each in self.group[key])

    def party_of(self, group: Group) -> int:
        return self.party[group[0][0]]

    def pinned(self, group: Group) -> bool:
        return any(self.action(key).pin is not None for key in group)

    def urgency(self, group: Group) -> tuple[bool, bool, bool, int, int, Group]:
        """Sorts pins first, then furniture, then floor; and within each, interactions first and beds before seats."""
        scarcity = max(self.action(key).scarcity for key in group)
        return not self.pinned(group), not scarcity, len(group) == 1, -scarcity, -len(group), group

    def is_last(self, key: Key) -> bool:
        return key[1] == len(self.people[key[0]]) - 1

    def beside(self, key: Key) -> list[Key]:
        """The same person's steps just before and after."""
        return [other for other in ((key[0], key[1] - 1), (key[0], key[1] + 1)) if other in self.group]

    def stay(self, key: Key) -> list[Key]:
        """The unbroken run of steps around this one that stay on, or are pinned to one place with one action."""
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
        a, b = self.action(earlier), self.action(later)
        if b.stays_on:
            return True
        if a.pin is None or b.pin is None or not b.can_stay_on_from(a):
            return False
        return bool(np.hypot(*np.subtract(a.pin, b.pin)[:2]) < SAME_PIN and abs(a.pin[2] - b.pin[2]) < 1.2)

    def precedes(self, earlier: Key, later: Key, waits: Mapping[Key, Sequence[Key]]) -> bool:
        """Whether `later` cannot be held before `earlier` is. `waits` has for some steps others that wait for them.

        What comes long after `later` is not followed up, which keeps the search short however long the story is.
        """
        horizon = self.held[later] + LEEWAY * bool(waits)
        seen, todo = set(self.group[earlier]), list(self.group[earlier])
        while todo and later not in seen:
            key = todo.pop()
            for following in [(key[0], key[1] + 1), *waits.get(key, ())]:
                if following not in seen and self.held.get(following, np.inf) <= horizon:
                    seen.update(self.group[following])
                    todo += self.group[following]
        return later in seen
