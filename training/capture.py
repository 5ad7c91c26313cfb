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

# Subjects that no model trains on. CMU's 141 and 143 may be one performer, so they go together. The other sources have
# one or two performers each and nearly all of the clean capture, so they cannot spare one.
HELD_OUT = {"cmu": ("16", "29", "75", "141", "143", "144"), "reactidle": ("002", "008", "014")}
USUAL_SOURCES = ("cmu", "rocketbox", "accad")  # ReActIdle is coarse, and O3DE has a game character's proportions


@dataclass(frozen=True, eq=False)
class Clip:
    name: str  # its path in the catalogue
    source: str  # cmu, rocketbox, accad, reactidle or o3de
    subject: str
    category: str
    pose: Pose  # T frames at 30 fps, on the floor, on `reference.REST`

    @property
    def held_out(self) -> bool:
        return self.subject in HELD_OUT.get(self.source, ())

    @property
    def has_fingers(self) -> bool:
        return self.source == "rocketbox"

    @property
    def femininity(self) -> float:
        """Only two sources give the performer's sex."""
        return float(Path(self.name).name.lower().startswith("f")) if self.source in ("rocketbox", "accad") else 0.5


def _cached(name: str) -> Path:
    return CACHE / f"{name}.npz"


def _convert(folder: Path, source: str, names: list[str]) -> None:
    for name, pose in zip(names, retarget(source, [bvh.read(folder / name) for name in names]), strict=True):
        _cached(name).parent.mkdir(parents=True, exist_ok=True)
        np.savez(_cached(name), pelvis=pose.pelvis.astype("f4"), rotations=to_vector(pose.rotations).astype("f4"))


def load(folder: Path, categories: Collection[str], sources: Collection[str] = USUAL_SOURCES) -> list[Clip]:
    """The clips of those categories and sources in `folder/catalog.csv`."""
    performers = defaultdict(list)
    with (folder / "catalog.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            performers[row["source"], row["subject"]].append(row)
    clips = []
    for (source, subject), rows in performers.items():
        for row in rows:
            if row["category"] not in categories or source not in sources:
                continue
            if not _cached(row["path"]).exists():
                _convert(folder, source, [each["path"] for each in rows])
            with np.load(_cached(row["path"])) as stored:
                pose = Pose(stored["pelvis"], from_vector(stored["rotations"]).astype("f4"))
            clips.append(Clip(row["path"], source, subject, row["category"], pose))
    return clips
