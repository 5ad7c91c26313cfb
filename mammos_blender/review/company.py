"""Whether people greeted each other, walked together and ran as wished, and whether anybody was kept waiting."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..body.kinematics import forward
from ..body.skeleton import BODY_JOINTS, JOINT, pair
from ..cast.types import Cast
from ..core.numeric import FPS, Floats, frames, length
from ..job.performance import Role

Fault = tuple[int, int, str]  # a person, a step, and what is amiss

GREETING = frames(6.0)  # each way from a meeting's start
NOTICED = frames(0.6)
CLASPED, RAISED = 0.25, -0.1  # metres between two wrists, and of one above the neck
IN_COMPANY, STROLL = 2.0, frames(1.0)  # metres, and for how long at the least
RUNNING = 2.0  # m/s
LONG_WAIT = 20.0  # seconds beyond a step's own, and at least twice those
WATCHED_CAST = 12  # people; nobody in a crowd is timed so closely


def company_faults(cast: Cast, roles: Sequence[Role]) -> Iterator[Fault]:
    greetings = cast.greetings()
    for interaction, members in cast.interactions().items():
        start = max(roles[who].holds[number][0] for who, number in members)
        if interaction in greetings:
            yield from _ungreeted(roles, members, greetings[interaction], frames(start))
        if len(roles) <= WATCHED_CAST:
            yield from _kept_waiting(roles, members, start)
    for members in cast.parties().values():
        yield from _apart(roles, members)
    for who, role in enumerate(roles):
        for number in (number for number, step in enumerate(role.person.steps) if step.gait == "run"):
            if length(np.diff(role.motion.pelvis[_way_to(role, number)], axis=0)).max(initial=0) * FPS < RUNNING:
                yield who, number, "has too short or too narrow a way to break into a run. Pin the steps further apart"


def _way_to(role: Role, number: int) -> slice:
    return slice(frames(role.holds[number - 1][1]), frames(role.holds[number][0]) + 1)


def _joints(role: Role, span: slice) -> Floats:
    return forward(role.figure.body.rest[:BODY_JOINTS], role.motion[span]).positions


def _ungreeted(roles: Sequence[Role], members: list[tuple[int, int]], greeting: str, start: int) -> Iterator[Fault]:
    joints = {who: _joints(roles[who], slice(max(start - GREETING, 0), start + GREETING)) for who, _ in members}
    for who, number in members:
        own = joints[who]
        if greeting == "wave":
            if (own[:, pair("wrist"), 2].max(1) - own[:, JOINT["neck"], 2] > RAISED).sum() < NOTICED:
                yield who, number, "has no hand free to wave. Give the activity a step of its own"
            continue
        apart = [length((own - other)[:, JOINT["right_wrist"]]) for other in joints.values() if other is not own]
        if max(((each < CLASPED).sum() for each in apart), default=0) < NOTICED:
            problem = "shakes no hand, since none is in reach or their own is not free"
            yield who, number, f"{problem}. Pin them a metre apart with nothing to hold, or have them wave"


def _kept_waiting(roles: Sequence[Role], members: list[tuple[int, int]], start: float) -> Iterator[Fault]:
    last = roles[max(members, key=lambda member: roles[member[0]].holds[member[1]][0])[0]].person.name
    for who, number in members:
        wished = roles[who].person.steps[number].seconds
        if wished and (wait := start - roles[who].holds[number][0]) > max(LONG_WAIT, 2 * wished):
            yield who, number, f"waits {wait:.0f} s for {last}. Shorten {last}'s earlier steps, or lengthen their own"


def _apart(roles: Sequence[Role], members: list[tuple[int, int]]) -> Iterator[Fault]:
    for who, number in members:
        way = _way_to(roles[who], number)
        own = roles[who].motion.pelvis[way]
        near = np.any(
            [length(roles[other].motion.pelvis[way] - own) < IN_COMPANY for other, _ in members if other != who], 0
        )
        walking = length(np.diff(own, axis=0, append=own[-1:])) * FPS > 0.5
        if (near & walking).sum() < max(STROLL, walking.sum() / 4):
            problem = "does not walk with their party, since they share too little open way"
            yield (
                who,
                number,
                f"{problem}. Pin their steps before, and these, near each other and with no shut door between",
            )
