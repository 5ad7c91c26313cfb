"""What steers the motion, apart from the plan."""

from dataclasses import dataclass, field

from ..core.seeds import Seeds
from ..job.shot_constraints import ShotConstraints


@dataclass(frozen=True)
class MotionOptions:
    seeds: Seeds = field(default_factory=Seeds)
    constraints: ShotConstraints = field(default_factory=ShotConstraints)
    idle_amount: float = 1.0  # 0 only breathes, 2 is restless

    # Parts that the benchmark turns off, one at a time, to show what each is worth.
    gestures: bool = True
    eye_contact: bool = True
    local_field: bool = True
    refinement: bool = True
