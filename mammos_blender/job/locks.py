"""Taking locked people out of a cast, and holding the rest to the conversations that they have with them."""

import math
from collections.abc import Mapping, Set
from dataclasses import replace

from ..cast.action_table import Posture
from ..cast.types import Cast, Person, Step
from ..core.errors import PopulateError, StepError
from ..core.numeric import FPS
from .shot_constraints import PersonTrace, PlayedStep

NEAR_PIN = {
    Posture.STANDING: 0.35,
    Posture.SEATED: 0.45,
    Posture.LYING: 1.5,
}  # metres, level, within which a step is held

Appointments = dict[tuple[str, int], PlayedStep]


def rerolled(cast: Cast, name: str) -> Cast:
    """With one person on their next take. All others are locked, but for those who shake their hand or walk along."""
    if all(person.name != name for person in cast.people):
        raise PopulateError(f'The cast has nobody named "{name}" to re-roll. Check the name.')
    free, groups = {name}, [{cast.people[who].name for who, _ in members} for members in bound_steps(cast)]
    while more := {other for group in groups if group & free for other in group} - free:
        free |= more
    people = (
        replace(each, locked=False, take=each.take + 1)
        if each.name == name
        else replace(each, locked=each.locked or each.name not in free)
        for each in cast.people
    )
    return replace(cast, people=tuple(people))


def bound_steps(cast: Cast) -> list[list[tuple[int, int]]]:
    """The steps whose motions fit each other to the frame."""
    meetings = cast.interactions()
    shaking = (meetings[interaction] for interaction, greeting in cast.greetings().items() if greeting == "handshake")
    return [*shaking, *cast.parties().values()]


def _check_bound(cast: Cast, kept: Set[str]) -> None:
    for members in bound_steps(cast):
        locked = [name for who, _ in members if (name := cast.people[who].name) in kept]
        for person, number in ((cast.people[who], number) for who, number in members):
            if locked and person.name not in kept:
                problem = f"they shake hands or walk together with {locked[0]}, who is locked"
                raise StepError(person.name, number, person.steps[number].action, problem, "Lock both, or neither")


def without_locked(
    cast: Cast, traces: Mapping[str, PersonTrace], kept: Set[str]
) -> tuple[Cast, Appointments, tuple[str, ...]]:
    """The people to solve, when and where each has to meet those who are kept, and warnings."""
    _check_bound(cast, kept)
    greetings = cast.greetings()
    partners = {
        interaction: locked
        for interaction, members in cast.interactions().items()
        if (locked := [name for who, _ in members if (name := cast.people[who].name) in kept])
    }
    people, appointments = [], {}
    for person in (person for person in cast.people if person.name not in kept):
        steps = list(person.steps)
        for number, step in enumerate(steps):
            if step.interaction and (interaction := step.interaction) in partners:
                stay = _appointment(person, number, traces, partners[step.interaction])
                # The locked partner's eyes and gestures are aimed at the old place.
                step = replace(step, greeting=greetings.get(step.interaction))
                steps[number], appointments[person.name, interaction] = as_before(step, stay), stay
        people.append(replace(person, steps=tuple(steps)))
    notes = (f"{person.name} is locked but had no keys to keep, and was planned." for person in people if person.locked)
    return replace(cast, people=tuple(people)), appointments, tuple(notes) if traces else ()


def _appointment(person: Person, number: int, traces: Mapping[str, PersonTrace], partners: list[str]) -> PlayedStep:
    step = person.steps[number]
    interaction, stays = step.interaction or 0, [traces.get(name) for name in (person.name, *partners)]
    stay, *theirs = (trace and trace.stay_in(interaction) for trace in stays)
    if stay and all(theirs):
        moved = step.at is not None and math.dist(step.at[:2], stay.pin[:2]) > NEAR_PIN[step.posture]
        longer = (step.seconds or 0) > (stay.end - stay.start + 1) / FPS
        if stay.posture == step.posture and not (moved or longer) and (number == 0) == (stay.start == 0):
            return stay
    problem = f"interaction {interaction} has changed since it was baked, and {partners[0]}, who is in it, is locked"
    cure = "Populate with none of its members locked, or change the step back"
    raise StepError(person.name, number, step.action, problem, cure)


def as_before(step: Step, stay: PlayedStep) -> Step:
    x, y, z = stay.pin
    ahead = (x + 2 * math.cos(stay.heading), y + 2 * math.sin(stay.heading), z)
    return replace(step, at=stay.pin, face=step.face or ahead if step.posture is Posture.STANDING else step.face)
