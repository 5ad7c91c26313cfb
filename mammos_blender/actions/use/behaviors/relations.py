"""Which behaviours are valid when: the paper's active, passive and independent relations, along a whole cast."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from heapq import heappop, heappush

from ....cast.action_table import ACTIONS
from ....cast.activity_table import ACTIVITIES
from ....cast.types import Cast, Step
from ....core.errors import StepError
from .types import SHUT, Behavior, Repertoire

WALK_SECONDS = 4.0  # a guess, which only decides who gets to a thing first

Objection = tuple[str, str]  # a problem and its cure
StepKey = tuple[int, int]  # a person's index and a step's


@dataclass
class Situation:
    """Who holds what, and what has become of each thing, at one point of a story."""

    cast: Cast
    things: Mapping[str, Repertoire]
    hands: dict[int, str] = field(default_factory=dict)
    states: dict[str, str] = field(default_factory=dict)
    dropped: dict[str, str] = field(default_factory=dict)  # and into what

    def offers(self, who: int, name: str) -> list[Behavior]:
        known = self.things[name].behaviors if name in self.things else ()
        return [behavior for behavior in known if not self._objection(who, name, behavior)]

    def choose(self, who: int, step: Step) -> Behavior | Objection:
        name = step.object or ""
        if name not in self.things or not self.things[name].behaviors:
            usable = _listed(list(self.things)) if self.things else "none yet"
            cure = f"Give it one under Behaviours in the sidebar, or use an object that has one ({usable})"
            return f'"{name}" has no behaviour', cure
        wanted = [b for b in self.things[name].behaviors if step.behavior in (None, b.name)]
        if not wanted:
            known = _listed([behavior.name for behavior in self.things[name].behaviors])
            return f'"{name}" has no behaviour "{step.behavior}"', f"Ask for {known}"
        objections = [self._objection(who, name, behavior) for behavior in wanted]
        behavior = wanted[objections.index(None) if None in objections else 0]
        return self._objection(who, name, behavior) or self._giving(who, step, behavior) or behavior

    def hindrance(self, who: int, step: Step) -> Objection | None:
        if ACTIONS[step.action].two_handed and who in self.hands:
            return f'it takes both hands, and one holds "{self.hands[who]}"', "Add an earlier step that puts it down"
        if step.activity and (held := self.hands.get(who)) and not serves(self.things[held], step, held=True):
            return f'"{step.activity}" needs the hand that holds "{held}"', "Add an earlier step that puts it down"
        return None

    def partner(self, who: int, step: Step) -> StepKey | None:
        members = self.cast.interactions().get(step.interaction or 0, [])
        others = [member for member in members if member[0] != who]
        return next((member for member in others if member[0] not in self.hands), others[0] if others else None)

    def play(self, who: int, step: Step, behavior: Behavior) -> None:
        name = step.object or ""
        if behavior.has("take"):
            self.hands[who] = name
        elif behavior.has("drop"):
            self.dropped[self.hands.pop(who)] = name
        elif behavior.has("give") and (partner := self.partner(who, step)):
            self.hands[partner[0]] = self.hands.pop(who)
        elif behavior.has("release"):
            del self.hands[who]
        if behavior.leaves:
            self.states[name] = behavior.leaves

    def _objection(self, who: int, name: str, behavior: Behavior) -> Objection | None:
        held, what = self.hands.get(who), f'"{behavior.name}"'
        holder = next((other for other, thing in self.hands.items() if thing == name), None)
        if name in self.dropped:
            return f'"{name}" is already in "{self.dropped[name]}"', "Use it before that, or use another"
        if holder not in (None, who):
            return f'{self.cast.people[holder].name} holds "{name}"', "Have them put it down, or hand it over"
        if behavior.relation == "active":
            places = self._offering(behavior.name, "passive")
            cure = f"Point this step at {_listed(places)}" if places else f"Add an object that offers {what}"
            return f'{what} is done with "{name}" at another object', cure
        if behavior.relation == "passive" and held not in (tools := self._offering(behavior.name, "active")):
            if not tools:
                return f"no object in the scene is one to {what} with", f"Add one that has an active {what}"
            return f'{what} at "{name}" needs {_listed(tools)} in the hand', "Add an earlier step that picks it up"
        if behavior.held and held != name:
            return f'{what} needs "{name}" in the hand', "Add an earlier step that picks it up"
        needs_right = behavior.has("take") or any(key.side == "right" for key in behavior.keys)
        if held and not behavior.held and (held == name or (needs_right and behavior.relation == "independent")):
            return f'{what} needs the hand that holds "{held}"', "Add an earlier step that puts it down"
        state = self.states.get(name, SHUT)
        if behavior.needs not in (None, state) and not behavior.passage:  # walkers open doors too, so those wait
            return f'{what} needs "{name}" {behavior.needs}, and it is {state}', "Remove this step, or reorder them"
        return None

    def _giving(self, who: int, step: Step, behavior: Behavior) -> Objection | None:
        if not behavior.has("give"):
            return None
        if (partner := self.partner(who, step)) is None:
            return f'"{behavior.name}" needs a partner', "Give this step and one of theirs the same interaction id"
        receiver = self.cast.people[partner[0]]
        if partner[0] in self.hands:
            return f'{receiver.name} already holds "{self.hands[partner[0]]}"', "Have them put it down first"
        if _uses(receiver.steps[partner[1]]):
            return f"{receiver.name} is busy with a use step of their own", "Let them stand or sit to receive it"
        if activity := receiver.steps[partner[1]].activity:
            return (
                f'{receiver.name} has their hands full with "{activity}"',
                "Give them a step without it to receive in",
            )
        return None

    def _offering(self, name: str, relation: str) -> list[str]:
        def offers(repertoire: Repertoire) -> bool:
            return any((behavior.name, behavior.relation) == (name, relation) for behavior in repertoire.behaviors)

        return [thing for thing, repertoire in self.things.items() if offers(repertoire)]


def serves(repertoire: Repertoire, step: Step, held: bool = False) -> bool:
    """Whether a thing has the behaviour for a step's activity, in a form that can go on and on."""
    row = ACTIVITIES[step.activity or ""]
    behavior = repertoire.named(row.behavior, "independent")
    if not behavior or behavior.moves or any(key.event for key in behavior.keys) or (held and not behavior.held):
        return False
    return any(key.hand for key in behavior.keys) and bool(behavior.held if row.pauses else behavior.loop)


def _uses(step: Step) -> bool:
    return "behavior" in ACTIONS[step.action].keys


def _listed(names: list[str], most: int = 6) -> str:
    return " or ".join(f'"{name}"' for name in names[:most]) + (" or others" if len(names) > most else "")


def unfold(situation: Situation) -> Iterator[tuple[StepKey, Behavior | Objection | None]]:
    """Every step, in an order in which all can be played, with its behaviour if it is a `use`.

    The situation is the one before the step that was last given. A step that is not valid waits for others to make it
    so. When none can, it is given with its objection and passed over.
    """
    cast, parties = situation.cast, situation.cast.interactions()
    reached, clocks = [0] * len(cast.people), [0.0] * len(cast.people)

    def gathered(who: int, number: int) -> bool:
        party = parties.get(cast.people[who].steps[number].interaction or 0, [])
        return all(reached[other] > theirs for other, theirs in party if other != who)

    # Only a `use` can change its turn while it waits, so the other steps are looked at once, however large the cast.
    plain: list[tuple[float, int]] = []  # a heap of clocks and people
    using, waiting = set[int](), set[int]()  # for a thing, and for partners

    def line_up(who: int) -> None:
        if reached[who] == len(steps := cast.people[who].steps):
            return
        if reached[who] and not gathered(who, reached[who] - 1):
            waiting.add(who)
        elif _uses(steps[reached[who]]):
            using.add(who)
        else:
            heappush(plain, (clocks[who], who))

    for who in range(len(cast.people)):
        line_up(who)
    while going := [*using, *(who for _, who in plain[:1])] or list(waiting):
        choices = []
        for who in going:
            step = cast.people[who].steps[reached[who]]
            choice = situation.choose(who, step) if _uses(step) else situation.hindrance(who, step)
            giving = _uses(step) and step.interaction and not gathered(who, reached[who])
            choices.append((isinstance(choice, tuple), bool(giving), clocks[who], who, step, choice))
        *_, who, step, choice = min(choices, key=lambda each: each[:4])
        yield (who, reached[who]), choice
        if isinstance(choice, Behavior):
            situation.play(who, step, choice)
        if plain and plain[0][1] == who:
            heappop(plain)
        using.discard(who)
        clocks[who] += step.least_seconds + WALK_SECONDS * bool(reached[who])
        reached[who] += 1
        party = parties.get(step.interaction or 0, []) if gathered(who, reached[who] - 1) else []
        for other, _ in party:
            clocks[other] = max(clocks[member] for member, _ in party)
        for other in {who} | waiting.intersection(member for member, _ in party):
            waiting.discard(other)
            line_up(other)


def refusal(cast: Cast, key: StepKey, problem: str, cure: str) -> StepError:
    person = cast.people[key[0]]
    return StepError(person.name, key[1], person.steps[key[1]].action, problem, cure)
