"""Running controllers from just before an event until the person is back on the plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..body.kinematics import Pose
from ..body.rotations import about, from_quaternion
from ..body.skeleton import JOINT, pair
from ..core.numeric import FPS, Floats, frames, length
from .anatomy import SEGMENTS
from .controllers.balance import Balance
from .controllers.posture import PostureKeeping
from .controllers.seat_balance import SeatBalance
from .dynamics import SUBSTEPS, TICK, Dynamics
from .planned_motion import PlannedMotion, Setting
from .solver import Wish, joint_limits, solve
from .steps.stepper import REFLEXES, Reflexes

LONGEST = frames(7.0)  # after the last event, for getting back to the plan
SUNK = 0.55  # of its planned height above the feet, at which a pelvis has fallen
TOPPLED = 0.2  # the cosine of the trunk's tilt
SLIPPED = 0.05  # metres between a planted ankle and its place
NEAR_STANDING, NEAR_WALKING = (0.04, 0.12), (0.12, 0.4)  # metres and m/s between the centre of mass and the plan's
CALMED = 0.6  # of full alarm


class Controller(Protocol):
    def wishes(self, state: Dynamics, time: float) -> list[Wish]: ...

    def busy(self, time: float) -> bool:
        """Whether it still has something to do, now or later."""


class Reactor:
    """One person under simulation. Controllers steer its balance and posture, or add wishes of their own."""

    def __init__(
        self, setting: Setting, first: int, last: int, seated: bool = False, reflexes: Reflexes = REFLEXES[0]
    ) -> None:
        self.setting, self.first, self.count = setting, first, last - first + LONGEST
        self.state = Dynamics(setting.body, setting.strength)
        self.script = PlannedMotion(setting, self.state, first, self.count)
        self.state.set_state(self.script.configuration(first / FPS), self.script.rates(first / FPS)[0])
        self.balance = (SeatBalance if seated else Balance)(self.script, self.state, reflexes)
        self.posture = PostureKeeping(self.script)


@dataclass(frozen=True, eq=False)
class Reaction:
    first: int
    motion: Pose  # N frames from the first; fingers and face are as planned
    fallen: bool  # in its last frame, which is otherwise on both feet and back on the plan
    lead: float  # seconds that it has then run ahead of the plan
    astray: Floats  # (2, 4) from each foot's planned print to its last one
    steps: int  # that the plan did not have
    effort: float  # the largest share of a torque limit


def simulate(reactor: Reactor, controllers: Sequence[Controller]) -> Reaction:
    state, balance = reactor.state, reactor.balance
    rows, effort, fallen = [], 0.0, True
    for tick in range(SUBSTEPS * reactor.count):
        time = reactor.first / FPS + tick * TICK
        if tick % SUBSTEPS == 0:
            rows.append((state.configuration, [foot.toes for foot in balance.feet]))
            if not any(each.busy(time) for each in controllers) and _recovered(reactor, time):
                fallen = False
                break
        wishes = [wish for each in controllers for wish in each.wishes(state, time)]
        wishes += balance.wishes(state, time) + reactor.posture.wishes(state, time)
        reactor.posture.feel(balance.escape)
        solution = solve(state, [*wishes, joint_limits(state, reactor.script.configuration(time))])
        if solution is None:
            break
        state.advance(solution.acceleration)
        effort = max(effort, solution.effort)
        if _fallen(reactor, time + TICK):
            break
    motion = posed(state, reactor.setting.motion, reactor.first, *map(np.array, zip(*rows, strict=True)))
    return Reaction(reactor.first, motion, fallen, reactor.script.lead, balance.strayed(time), balance.steps, effort)


def _recovered(reactor: Reactor, time: float) -> bool:
    script, centre = reactor.script, reactor.state.centre_of_mass()
    before, planned = (script.centre_of_mass(time + shift)[:2] for shift in (-TICK, 0))
    metres, speed = NEAR_WALKING if script.walk_ahead(time) else NEAR_STANDING
    near = length(centre.value[:2] - planned - reactor.balance.astray) < metres
    near &= length(centre.velocity[:2] - (planned - before) / TICK) < speed
    return bool(near and reactor.balance.on_plan(time) and length(reactor.posture.alarm) < CALMED)


def _fallen(reactor: Reactor, time: float) -> bool:
    state, feet = reactor.state, reactor.balance.feet
    ground = min(foot.place[2] for foot in feet)
    sunk = state.position(0)[2] - ground < SUNK * (reactor.script.joints(time).positions[0, 2] - ground)
    slipped = any(foot.planted and length(state.position(foot.joint) - foot.ankle) > SLIPPED for foot in feet)
    return bool(sunk or slipped or state.orientation(JOINT["spine3"])[2, 2] < TOPPLED)


def posed(state: Dynamics, planned: Pose, first: int, configurations: Floats, toes: Floats) -> Pose:
    """Simulated frames as poses, with the fingers and the face that were planned for them."""
    count = len(configurations)
    rotations = planned.rotations[np.minimum(first + np.arange(count), len(planned) - 1)]
    rotations[:, SEGMENTS] = from_quaternion(state.quaternions(configurations))
    rotations[:, pair("foot")] = about((-1, 0, 0), toes)
    return Pose(configurations[:, :3], rotations)
