"""The motion capture, retargeted once, cached, and split by subject."""

import csv
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mammos_blender.body.kinematics import Pose
from mammos_blender.body.rotations import from_vector, to_vector

from . import bvh
from .retarget import retarget

CACHE = Path(__file__).parents[1] / "out" / "capture"  # delete it after changing the retargeting

# CMU subjects that no model trains on. 141 and 143 may be one performer, so they go together. The other two sources
# have two performers each and nearly all of the clean capture, so they cannot spare one.
HELD_OUT = frozenset({"16", "29", "75", "141", "143", "144"})


@dataclass(frozen=True, eq=False)
class Clip:
    name: str  # its path in the catalogue
    source: str  # cmu, rocketbox or accad
    subject: str
    category: str
    pose: Pose  # T frames at 30 fps, on the floor, on `reference.REST`

    @property
    def held_out(self) -> bool:
        return self.source == "cmu" and self.subject in HELD_OUT

    @property
    def has_fingers(self) -> bool:
        return self.source == "rocketbox"

    @property
    def femininity(self) -> float:
        """CMU's catalogue does not give the performer's sex."""
        return 0.5 if self.source == "cmu" else float(Path(self.name).name.lower().startswith("f"))


def _cached(name: str) -> Path:
    return CACHE / f"{name}.npz"


def _convert(folder: Path, source: str, names: list[str]) -> None:
    for name, pose in zip(names, retarget(source, [bvh.read(folder / name) for name in names]), strict=True):
        _cached(name).parent.mkdir(parents=True, exist_ok=True)
        np.savez(_cached(name), pelvis=pose.pelvis.astype("f4"), rotations=to_vector(pose.rotations).astype("f4"))


def load(folder: Path, categories: Collection[str]) -> list[Clip]:
    """The clips of those categories in `folder/catalog.csv`."""
    performers = defaultdict(list)
    with (folder / "catalog.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            performers[row["source"], row["subject"]].append(row)
    clips = []
    for (source, subject), rows in performers.items():
        for row in rows:
            if row["category"] not in categories:
                continue
            if not _cached(row["path"]).exists():
                _convert(folder, source, [each["path"] for each in rows])
            with np.load(_cached(row["path"])) as stored:
                pose = Pose(stored["pelvis"], from_vector(stored["rotations"]).astype("f4"))
            clips.append(Clip(row["path"], source, subject, row["category"], pose))
    return clips
