"""What a batch is asked for, and what passes between it and its processes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..cast.types import Cast
from ..crowd.wish import Crowd
from ..job.report import Report

Format = Literal["blend", "npz"]


@dataclass(frozen=True)
class Order:
    """What is done with a scene, whatever the seed. With no cast and no crowd, its character empties play."""

    cast: Cast | None = None
    crowd: Crowd | None = None
    idle_amount: float | None = None
    formats: tuple[Format, ...] = ("blend",)


@dataclass(frozen=True)
class SeededOrder:
    """One scene with one seed. Paths are absolute."""

    scene: Path
    digest: str  # of the scene's file, as the batch found it
    seed: int
    order: Order
    folder: Path  # of this scene's results
    marker: Path  # a file in the output folder that exists for as long as the batch wants results
    timeout: float | None = None  # seconds

    @property
    def stem(self) -> str:
        return f"seed_{self.seed:04}"

    @property
    def report(self) -> Path:
        return self.folder / f"{self.stem}.json"


@dataclass(frozen=True)
class Made:
    """A result that is written, but not yet in its place."""

    report: Report
    folder: Path  # which holds the drafts and nothing else
    drafts: dict[str, Path]  # by the path that each is to have in the scene's folder
    motions: list[str]  # that path for each person's motion, written or not
    linked: dict[str, str]  # the digest of each other file that the scene was read from
    notes: tuple[str, ...]  # warnings about the scene's file, whatever the seed


@dataclass(frozen=True)
class Failed:
    reason: str


Outcome = Made | Failed


@dataclass
class Summary:
    made: int = 0
    skipped: int = 0
    warned: int = 0  # of those made
    notes: list[str] = field(default_factory=list)  # warnings about scenes' files, and about edited results
    failures: dict[tuple[Path, str], list[int]] = field(default_factory=dict)  # the seeds, by scene and reason

    @property
    def failed(self) -> int:
        return sum(map(len, self.failures.values()))
