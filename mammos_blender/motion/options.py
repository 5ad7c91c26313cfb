"""What steers the motion, apart from the plan."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..core.numeric import Bools
from ..core.seeds import Seeds
from ..job.shot_constraints import ShotConstraints


@dataclass(frozen=True)
class MotionOptions:
    seeds: Seeds = field(default_factory=Seeds)
    constraints: ShotConstraints = field(default_factory=ShotConstraints)
    idle_amount: float = 1.0  # 0 only breathes, 2 is restless
    alert: Sequence[Bools] = ()  # for each person, the frames round an event that they may have to react to

    # Parts that the benchmark turns off, one at a time, to show what each is worth.
    gestures: bool = True
    eye_contact: bool = True
    local_field: bool = True
    refinement: bool = True
