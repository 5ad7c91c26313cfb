"""What makes a cast playable in any scene. Files, the panel and scripts all pass through here, before the solver."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from ..core.errors import PopulateError, StepError
from .action_table import ACTIONS, Posture, actions_with
from .activity_table import ACTIVITIES
from .appearance import appearance_fault
from .event_rules import check_events
from .schema import given, value_fault
from .types import MAX_SECONDS, Cast, Person, Step

MAX_PEOPLE = 250
MAX_STEPS = 200  # for one person
MAX_ALL_STEPS = 5000  # of everybody together, since each is a walk to plan
MAX_GROUP = 6
MAX_PARTY = 4
MAX_PERSON_SECONDS = 30_000  # people times the longest story, since everyone has keys throughout
MAX_IDLE_AMOUNT = 2.0
_BESIDES_REMOVING = {"object": ", or write face or look_at", "at": ", and turn Start Here off for a first step"}


def check_cast(cast: Cast) -> None:
    """Raise PopulateError for the first fault."""
    if not cast.people:
        raise PopulateError("The cast has no people. Add at least one.")
    if len(cast.people) > MAX_PEOPLE:
        raise PopulateError(f"The cast has {len(cast.people)} people, and the limit is {MAX_PEOPLE}. Remove some.")
    name, count = Counter(person.name for person in cast.people).most_common(1)[0]
    if count > 1:
        raise PopulateError(f'{count} people are named "{name}". Give each a name of their own.')
    for number, person in enumerate(cast.people, 1):
        _check_person(person, number)
        _check_values(person.name, person, person.appearance)
        if fault := appearance_fault(person.appearance):
            raise PopulateError(f"{person.name}: {fault[0]}. {fault[1]}.")
        for index, step in enumerate(person.steps):
            if fault := value_fault(step) or _action_fault(step) or _wish_fault(cast, person, index):
                raise StepError(person.name, index, step.action, *fault)
    if (steps := sum(len(person.steps) for person in cast.people)) > MAX_ALL_STEPS:
        raise PopulateError(f"The cast has {steps} steps in all, and the limit is {MAX_ALL_STEPS}. Remove some.")
    _check_values("The shot", cast.shot)
    check_events(cast.events, [person.name for person in cast.people])
    for interaction, members in cast.interactions().items():
        _check_group(cast, f"interaction {interaction}", members, MAX_GROUP)
        _check_greeting(cast, members)
    for party, members in cast.parties().items():
        _check_group(cast, f"together {party}", members, MAX_PARTY)
        _check_gaits(cast, members)
    _check_order(cast)
    _check_length(cast)


def longest_story(cast: Cast) -> int:
    """The limit for a cast of this size, in seconds."""
    return min(MAX_SECONDS, MAX_PERSON_SECONDS // len(cast.people))


def check_options(seed: int | None, idle_amount: float | None) -> None:
    if seed is not None and seed < 0:
        raise PopulateError(f"The seed is {seed}. Give a whole number from 0 up.")
    if idle_amount is not None and not 0 <= idle_amount <= MAX_IDLE_AMOUNT:
        raise PopulateError(f"The idle amount is {idle_amount:g}. Give a number from 0 to {MAX_IDLE_AMOUNT:g}.")


def _check_person(person: Person, number: int) -> None:
    # Blender's names cannot hold a NUL or half of a surrogate pair.
    if not person.name.strip() or any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in person.name):
        raise PopulateError(f"Person {number} has the name {person.name!a}, which is blank or not text. Rename them.")
    if not person.steps:
        raise PopulateError(f"{person.name} has no steps. Add at least one, such as stand.")
    if len(person.steps) > MAX_STEPS:
        raise PopulateError(f"{person.name} has {len(person.steps)} steps, and the limit is {MAX_STEPS}. Remove some.")


def _check_values(place: str, *records: object) -> None:
    for problem, cure in filter(None, map(value_fault, records)):
        raise PopulateError(f"{place}: {problem}. {cure}.")


def _action_fault(step: Step) -> tuple[str, str] | None:
    """The problem and its cure."""
    if "object" in ACTIONS[step.action].keys and not step.object:
        return "it names no object", f"Give the object to {step.action}"
    for key, value in given(step):
        if value and (actions := actions_with(key.name)) and step.action not in actions:
            problem = f'"{key.name}" goes only with {" and ".join(actions).replace(" and", ",", len(actions) - 2)}'
            return problem, f"Remove it{_BESIDES_REMOVING.get(key.name, '')}"
    if step.activity and step.clip:
        return "it has both a clip and an activity", "Remove one of them"
    if step.activity and ACTIVITIES[step.activity].at_table and step.posture is not Posture.SEATED:
        return f'"{step.activity}" is done seated at a table', "Make the step a sit, or choose another activity"
    return None


def _wish_fault(cast: Cast, person: Person, index: int) -> tuple[str, str] | None:
    step = person.steps[index]
    on_the_way = {"via": step.via, "arrive_by": step.arrive_by is not None, "together": step.together}
    on_the_way["gait"] = step.gait != "walk"
    if not index and (key := next((key for key, wished in on_the_way.items() if wished), None)):
        return f"a first step is held from the start, so it cannot have {key}", "Put a step before it"
    if step.greeting and not step.interaction:
        return "it has a greeting, but no interaction", "Give it and a partner's step the same interaction id"
    if fault := _timing_fault(person, index):
        return fault
    if step.look_at == person.name:
        return "they cannot look at themselves", "Choose an object or another person"
    if isinstance(step.face, str) and any(step.face == other.name for other in cast.people):
        return f"face names the person {step.face}", "Use look_at for a person, or give both steps an interaction"
    return _offstage_fault(person, index) if step.offstage else None


def _timing_fault(person: Person, index: int) -> tuple[str, str] | None:
    step = person.steps[index]
    if step.leave_at is not None and index == len(person.steps) - 1:
        return "a last step is held to the end, so it cannot have leave_at", "Put a step after it"
    if step.look_is_timed and not step.look_at:
        return "it times a look, but has no look_at", "Say what they look at, or remove look_from and look_until"
    for sooner, later in (("look_from", "look_until"), ("look_from", "leave_at"), ("arrive_by", "leave_at")):
        first, second = getattr(step, sooner), getattr(step, later)
        if first is not None and second is not None and second < first:
            return f"{later} is {second}, which comes before its {sooner} of {first}", "Change one of them"
    return None


def _offstage_fault(person: Person, index: int) -> tuple[str, str] | None:
    step = person.steps[index]
    if len(person.steps) == 1 or 0 < index < len(person.steps) - 1:
        return "only the first or the last of several steps can be offstage", "Move it there, or turn offstage off"
    if step.interaction or step.clip:
        return "an offstage step is a plain stand", "Make it one, with no interaction and no clip"
    if step.at is None:
        return "an offstage step needs a pin", "Pin it where they enter or leave"
    return None


def _check_group(cast: Cast, label: str, members: list[tuple[int, int]], most: int) -> None:
    for (earlier, step), member in pairwise(members):
        if earlier == member[0]:
            problem = f"{label} is already used in their step {step + 1}"
            raise _error(cast, member, problem, "Give each meeting an id of its own")
    if len(members) == 1:
        cure = "Give a partner's step the same id, or set this one to 0"
        raise _error(cast, members[0], f"nobody else has {label}", cure)
    if len(members) > most:
        problem = f"{label} has {len(members)} people, and the limit is {most}"
        raise _error(cast, members[most], problem, "Split them into groups with different ids")


def _check_greeting(cast: Cast, members: list[tuple[int, int]]) -> None:
    wished = {step.greeting: member for member in members if (step := _step(cast, member)).greeting}
    if len(wished) > 1:
        problem = "its interaction is given both a wave and a handshake"
        raise _error(cast, max(wished.values()), problem, "Keep one of them")


def _check_gaits(cast: Cast, members: list[tuple[int, int]]) -> None:
    if len({_step(cast, member).gait for member in members}) > 1:
        problem = "some of those who go there together run, and some walk"
        raise _error(cast, members[-1], problem, "Give them all the same gait")


def _check_order(cast: Cast) -> None:
    """Each person puts their meetings and shared walks in an order. Where those form a ring, nobody can begin."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    waiting: dict[tuple[str, str], tuple[int, int]] = {}  # (earlier, later) -> who is held at the earlier
    for who, person in enumerate(cast.people):
        meetings = [
            (index, f"{key} {shared}")
            for index, step in enumerate(person.steps)
            for key, shared in (("together", step.together), ("interaction", step.interaction))
            if shared
        ]
        for (index, earlier), (_, later) in pairwise(meetings):
            sorter.add(later, earlier)
            waiting.setdefault((earlier, later), (who, index))
    try:
        sorter.prepare()
    except CycleError as error:
        ring = {link: waiting[link] for link in pairwise(error.args[1])}
        orders = "; ".join(
            f"{cast.people[who].name} has {earlier} (step {index + 1}) before {later.removeprefix('interaction ')}"
            for (earlier, later), (who, index) in ring.items()
        )
        problem = f"people would wait for each other forever: {orders}"
        raise _error(cast, min(ring.values()), problem, "Put the interactions in one order for everyone") from error


def _check_length(cast: Cast) -> None:
    shared = {
        interaction: max(cast.people[who].steps[index].least_seconds for who, index in members)
        for interaction, members in cast.interactions().items()
    }
    seconds, name = max(
        (
            sum(shared[step.interaction] if step.interaction else step.least_seconds for step in person.steps),
            person.name,
        )
        for person in cast.people
    )
    if seconds > (limit := longest_story(cast)):
        raise PopulateError(
            f"{name}'s steps last {seconds:g} seconds, and the limit for a cast of {len(cast.people)} is {limit}. "
            "Shorten the steps, or split the story into shots."
        )


def _step(cast: Cast, member: tuple[int, int]) -> Step:
    return cast.people[member[0]].steps[member[1]]


def _error(cast: Cast, member: tuple[int, int], problem: str, cure: str) -> StepError:
    return StepError(cast.people[member[0]].name, member[1], _step(cast, member).action, problem, cure)
