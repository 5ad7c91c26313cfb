"""What makes a cast playable in any scene. Files, the panel and scripts all pass through here, before the solver."""

import math
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import get_args

from ..core.errors import PopulateError, StepError
from .appearance import check_appearance
from .event_rules import check_events
from .style_names import MAX_STRENGTH, STYLES
from .types import Action, Cast, Person, Point, Shot, Step

MAX_PEOPLE = 250
MAX_STEPS = 200  # for one person
MAX_ALL_STEPS = 5000  # of everybody together, since each is a walk to plan
MAX_VIA = 20  # points on one walk
MAX_GROUP = 6
MAX_INTERACTION = 2**31 - 1  # the largest whole number that Blender stores
MAX_SECONDS = 1800  # of one person's held poses
MAX_PERSON_SECONDS = 30_000  # people times the longest story, since everyone has keys throughout
MAX_COORDINATE = 1e12  # scene units
MAX_IDLE_AMOUNT = 2.0
MAX_FRAME = 1_048_574  # Blender's own
MAX_TAKE = 1_000_000
STRENGTHS = (0.3, 1.5)
WITH_OBJECT = ("use", "climb")
PACES = (0.6, 1.4)  # times the natural speed, within which a walk still looks like one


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
        _check_manner(person)
        for index, step in enumerate(person.steps):
            if fault := _step_fault(step) or _wish_fault(cast, person, index):
                raise StepError(person.name, index, step.action, *fault)
    if (steps := sum(len(person.steps) for person in cast.people)) > MAX_ALL_STEPS:
        raise PopulateError(f"The cast has {steps} steps in all, and the limit is {MAX_ALL_STEPS}. Remove some.")
    _check_shot(cast.shot)
    check_events(cast.events, [person.name for person in cast.people])
    for interaction, members in cast.interactions().items():
        _check_group(cast, interaction, members)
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


def _check_manner(person: Person) -> None:
    if person.style is not None and person.style not in STYLES:
        raise PopulateError(f'{person.name}: there is no style "{person.style}". Use one of {", ".join(STYLES)}.')
    ranges = {"style_strength": (0, MAX_STRENGTH), "pace": PACES, "strength": STRENGTHS, "take": (0, MAX_TAKE)}
    for key, (low, high) in ranges.items():
        if not low <= (value := getattr(person, key)) <= high:
            raise PopulateError(f'{person.name}: "{key}" is {value:g}. Give a number from {low} to {high}.')
    try:
        check_appearance(person.appearance)
    except PopulateError as error:
        raise PopulateError(f"{person.name}: {error}") from error


def _check_shot(shot: Shot) -> None:
    if not 0 <= (shot.start or 0) <= MAX_FRAME:
        raise PopulateError(f"The shot starts at frame {shot.start}. Give a frame from 0 to {MAX_FRAME}.")
    if shot.frames is not None and not 2 <= shot.frames <= MAX_FRAME:
        raise PopulateError(f'The shot\'s "frames" is {shot.frames}. Give a length from 2 to {MAX_FRAME}.')


def _step_fault(step: Step) -> tuple[str, str] | None:
    """The problem and its cure."""
    if step.action not in get_args(Action):
        return "there is no such action", f"Use one of {', '.join(get_args(Action))}"
    if step.action in WITH_OBJECT and not step.object:
        return "it names no object", f"Give the object to {step.action}"
    if step.object and step.action not in WITH_OBJECT:
        return "only use and climb have an object", "Remove it, or write face or look_at"
    if step.behavior and step.action != "use":
        return "only use has a behavior", "Remove it"
    if step.action == "climb" and (step.interaction or step.at):
        return "a climb has no interaction and no pin", "Remove that, and turn Start Here off for a first step"
    if not 0 <= step.least_seconds <= MAX_SECONDS:
        return f"seconds is {step.seconds:g}", f"Give a number from 0 to the limit of {MAX_SECONDS}"
    if not 0 <= (step.interaction or 0) <= MAX_INTERACTION:
        return f"the interaction id is {step.interaction}", f"Give 1 to {MAX_INTERACTION}, or 0 for none"
    points = [("pin", step.at), ("target", step.face), ("target", step.look_at), *(("point", p) for p in step.via)]
    for kind, point in points:
        if not (point is None or (kind == "target" and isinstance(point, str)) or _is_place(point)):
            return f"the {kind} {list(point)} is not a place", "Give x, y and z in the scene's coordinates"
    return None


def _is_place(point: Point | str) -> bool:
    return not isinstance(point, str) and len(point) == 3 and math.hypot(*point) < MAX_COORDINATE


def _wish_fault(cast: Cast, person: Person, index: int) -> tuple[str, str] | None:
    step = person.steps[index]
    if not index and (step.via or step.arrive_by is not None):
        problem = f"a first step is held from the start, so it cannot have {'via' if step.via else 'arrive_by'}"
        return problem, "Put a step before it"
    if len(step.via) > MAX_VIA:
        return f"it has {len(step.via)} via points, and the limit is {MAX_VIA}", "Remove some"
    if not 0 <= (step.arrive_by or 0) <= MAX_FRAME:
        return f"arrive_by is {step.arrive_by}", f"Give a frame from 0 to {MAX_FRAME}"
    if step.look_at == person.name:
        return "they cannot look at themselves", "Choose an object or another person"
    if isinstance(step.face, str) and any(step.face == other.name for other in cast.people):
        return f"face names the person {step.face}", "Use look_at for a person, or give both steps an interaction"
    return _offstage_fault(person, index) if step.offstage else None


def _offstage_fault(person: Person, index: int) -> tuple[str, str] | None:
    step = person.steps[index]
    if len(person.steps) == 1 or 0 < index < len(person.steps) - 1:
        return "only the first or the last of several steps can be offstage", "Move it there, or turn offstage off"
    if step.action != "stand" or step.interaction:
        return "an offstage step is a plain stand", "Make it one, with no interaction"
    if step.at is None:
        return "an offstage step needs a pin", "Pin it where they enter or leave"
    return None


def _check_group(cast: Cast, interaction: int, members: list[tuple[int, int]]) -> None:
    for (earlier, step), member in pairwise(members):
        if earlier == member[0]:
            problem = f"interaction {interaction} is already used in their step {step + 1}"
            raise _error(cast, member, problem, "Give each meeting an id of its own")
    if len(members) == 1:
        cure = "Give a partner's step the same id, or set this one to 0"
        raise _error(cast, members[0], f"nobody else has interaction {interaction}", cure)
    if len(members) > MAX_GROUP:
        problem = f"interaction {interaction} has {len(members)} people, and the limit is {MAX_GROUP}"
        raise _error(cast, members[MAX_GROUP], problem, "Split them into groups with different ids")


def _check_order(cast: Cast) -> None:
    """Each person puts their interactions in an order. Where those orders form a ring, nobody can begin."""
    sorter: TopologicalSorter[int] = TopologicalSorter()
    waiting: dict[tuple[int, int], tuple[int, int]] = {}  # (earlier id, later id) -> who is held at the earlier
    for who, person in enumerate(cast.people):
        meetings = [(index, step.interaction) for index, step in enumerate(person.steps) if step.interaction]
        for (index, earlier), (_, later) in pairwise(meetings):
            sorter.add(later, earlier)
            waiting.setdefault((earlier, later), (who, index))
    try:
        sorter.prepare()
    except CycleError as error:
        ring = {link: waiting[link] for link in pairwise(error.args[1])}
        orders = "; ".join(
            f"{cast.people[who].name} has interaction {earlier} (step {index + 1}) before {later}"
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


def _error(cast: Cast, member: tuple[int, int], problem: str, cure: str) -> StepError:
    person = cast.people[member[0]]
    return StepError(person.name, member[1], person.steps[member[1]].action, problem, cure)
