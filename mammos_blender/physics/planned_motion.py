"""The planned motion round an event, as the controllers read it. Times are seconds from the story's start."""

from dataclasses import dataclass, field

import numpy as np

from ..body.kinematics import Joints, Pose, forward
from ..body.rotations import rotate
from ..body.skeleton import BODY_JOINTS, Body
from ..cast.events import FRICTION
from ..core.numeric import FPS, Floats
from ..motion.curves import at
from ..motion.gait.contacts import Footprints
from ..scene.types import Field
from .anatomy import SEGMENTS
from .dynamics import SUBSTEPS, TICK, Dynamics

HALT = 1.2  # seconds between two steps that end a walk
NEAR_IN_TIME = 0.55  # seconds within which a step is taken for a planned one


@dataclass(frozen=True, eq=False)
class Setting:
    """One person, what they were going to do, and what they stand among."""

    body: Body
    motion: Pose  # the whole story
    prints: tuple[Footprints, Footprints]
    scenery: Field
    strength: float = 1.0
    friction: float = FRICTION
    bystanders: Floats = field(default_factory=lambda: np.zeros((0, 3)))  # (N, 3) chests and hips that stay put


@dataclass(frozen=True, eq=False)
class Foothold:
    place: Floats  # (4,) x, y, z and heading, as in Footprints
    lift: float | None  # when the plan takes this step; None if the foot should be there already
    plant: float | None


class PlannedMotion:
    """Holds its last pose if the story ends first. A walker who has stumbled reads it `lead` seconds ahead."""

    def __init__(self, setting: Setting, state: Dynamics, first: int, count: int) -> None:
        self.setting, self.start, self.lead = setting, first / FPS, 0.0
        frames = np.arange(first - 2, first + count + 2)
        motion = setting.motion[frames.clip(0, len(setting.motion) - 1)]
        ticks = first - frames[0] + np.arange(-1, SUBSTEPS * count + 1) / SUBSTEPS
        poses = at(Pose(motion.pelvis, motion.rotations[:, :BODY_JOINTS]), ticks)
        self._joints = forward(setting.body.rest[:BODY_JOINTS], poses)
        self._configurations, self._state = state.configurations(poses), state
        positions, orientations = self._joints.positions[:, SEGMENTS], self._joints.orientations[:, SEGMENTS]
        centres = positions + rotate(orientations, state.anatomy.centres)
        self._centres = state.anatomy.masses @ centres / state.anatomy.mass

    def _row(self, time: float) -> int:
        return min(max(round((time + self.lead - self.start) / TICK), 0) + 1, len(self._centres) - 2)

    def configuration(self, time: float) -> Floats:
        return self._configurations[self._row(time)]

    def rates(self, time: float) -> tuple[Floats, Floats]:
        """The velocity that led here, and the acceleration that leads on."""
        before, now, after = self._configurations[self._row(time) - 1 :][:3]
        velocity, onward = (self._state.difference(*ends) / TICK for ends in ((before, now), (now, after)))
        return velocity, (onward - velocity) / TICK

    def joints(self, time: float) -> Joints:
        return self._joints[self._row(time)]

    def centre_of_mass(self, time: float) -> Floats:
        return self._centres[self._row(time)]

    def foothold(self, side: int, landing: float) -> Foothold:
        """Where the plan has a foot that comes down at about that time."""
        prints = self.setting.prints[side]
        plants = prints.plant / FPS - self.lead
        nearest = int(np.abs(plants - landing).argmin())
        if abs(plants[nearest] - landing) > NEAR_IN_TIME:
            return Foothold(self.home(side, landing), None, None)
        place = np.append(prints.position[nearest], prints.heading[nearest])
        return Foothold(place, prints.lift[nearest - 1] / FPS - self.lead, plants[nearest])

    def home(self, side: int, time: float) -> Floats:
        """(4,) where the plan last put a foot down."""
        prints = self.setting.prints[side]
        last = np.searchsorted(prints.plant, (time + self.lead) * FPS + 1e-6, "right") - 1
        return np.append(prints.position[last], prints.heading[last])

    def next_step(self, time: float) -> tuple[int, float, float]:
        """The side, the lift and the plant of the first planned step to land after that time; infinite if none."""
        steps = []
        for side, prints in enumerate(self.setting.prints):
            coming = np.searchsorted(prints.plant, (time + self.lead) * FPS + 1e-6, "right")
            lift, plant = np.array([prints.lift[coming - 1], np.append(prints.plant, np.inf)[coming]]) / FPS - self.lead
            steps.append((side, lift, plant))
        return min(steps, key=lambda step: step[2])

    def walk_ahead(self, time: float) -> list[float]:
        """When each planned step lands, from that time until the next halt."""
        plants = [time]
        while (plant := self.next_step(plants[-1])[2]) < plants[-1] + HALT:
            plants.append(plant)
        return plants[1:]
