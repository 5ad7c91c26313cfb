"""Who was baked onto which armature, and when each step is held. `dataclasses.asdict` gives the report file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StepReport:
    action: str
    interaction: int | None
    start: int  # the first scene frame in which the pose is held
    end: int  # the last


@dataclass(frozen=True)
class PersonReport:
    name: str
    armature: str  # the object's name, which Blender may have shortened or numbered
    steps: tuple[StepReport, ...]


@dataclass(frozen=True)
class Report:
    people: tuple[PersonReport, ...]
    frame_start: int
    frame_end: int
    fps: float
    seed: int
    warnings: tuple[str, ...] = ()  # wishes that are not met, and hand edits that were replaced
