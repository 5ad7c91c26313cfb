"""Naming the flaws that are left in the motion."""

from collections.abc import Sequence

from ..cast.types import Cast
from ..core.numeric import FPS
from ..job.shot_constraints import ShotConstraints
from ..motion.flaws import Flaw


def flaw_warnings(flaws: Sequence[Flaw], cast: Cast, constraints: ShotConstraints) -> list[str]:
    """One for each person, about their longest."""
    warnings = []
    for who in sorted({flaw.who for flaw in flaws}):
        longest, *others = sorted((flaw for flaw in flaws if flaw.who == who), key=lambda flaw: -len(flaw.frames))
        first, last = (constraints.scene_frame(longest.frames[end]) for end in (0, -1))
        apart = (flaw for flaw in others if not longest.frames.start - FPS < flaw.frames.start < longest.frames.stop)
        more = ", ".join(map(str, sorted({constraints.scene_frame(flaw.frames.start) for flaw in apart})[:5]))
        warnings.append(
            f"{cast.people[who].name} {longest.what} from frame {first} to {last}"
            f"{f', and looks wrong at {more} too' * bool(more)}. Re-roll them, or give them more room there."
        )
    return warnings
