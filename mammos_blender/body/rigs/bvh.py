"""BVH files, plain or gzipped. Blender's importer would change the open file, and fails on a byte order mark."""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from ...core.errors import PopulateError
from ...core.numeric import FPS, Floats
from ..kinematics import Pose
from ..rotations import about, chained
from .bonemap import Bones, check_map, guess_map
from .capture import Capture, performed
from .humanoid import transform

_MOST_LINES = 20_000  # of a hierarchy
_DEEPEST = 200  # joints in one chain
_AXES = dict(zip("xyz", np.eye(3), strict=True))
_JOINT = re.compile(
    r"(?:(?:ROOT|JOINT)\s+(?P<name>[^{}\n]+?)|End Site[^{}\n]*?)\s*\{\s*OFFSET(?P<offset>(?:\s+[^\s}]+){3})"
    r"(?:\s+CHANNELS\s+\d+(?P<channels>(?:\s+[xyz](?:position|rotation))*))?|\}",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class _Joint:
    parent: str | None
    offset: Floats
    channels: list[str]


def bvh_motion(path: Path, longest: float) -> tuple[Floats, Pose]:
    """The file's performer and motion, as `performed` gives them."""
    capture = read_bvh(path, longest)
    try:
        check_map(capture.bones, shown := guess_map(capture.bones))
        return performed(capture, shown)
    except PopulateError as error:
        cure = "If it is a humanoid, import it with File > Import, fill in its Bone Map and use that armature"
        raise PopulateError(f'The skeleton of "{path.name}" {error}. {cure}.') from error


def read_bvh(path: Path, longest: float) -> Capture:
    """In the file's own axes and unit, and at most `longest` seconds. The tip beyond a joint is named `JOINT.end`."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            lines = filter(None, map(str.strip, file))
            joints = _hierarchy(lines)
            rows, fps = _motion(lines, sum(len(joint.channels) for joint in joints.values()), longest)
    except FileNotFoundError as error:
        raise PopulateError(f'There is no file "{path}". Correct the path.') from error
    except (OSError, EOFError, zlib.error) as error:
        raise PopulateError(f'"{path}" cannot be read ({error}). Choose a BVH file that can be opened.') from error
    except ValueError as error:
        raise PopulateError(f'"{path.name}" cannot be read as BVH: {error}. Export it again, as UTF-8.') from error
    except PopulateError as error:
        raise PopulateError(f'"{path.name}" {error}') from error
    return _played(joints, rows, fps)


def _hierarchy(lines: Iterator[str]) -> dict[str, _Joint]:
    if next(lines, "").upper() != "HIERARCHY":
        raise ValueError("it does not begin with HIERARCHY")
    text = "\n".join(takewhile(lambda line: line.upper() != "MOTION", islice(lines, _MOST_LINES)))
    joints, chain = dict[str, _Joint](), list[str]()
    for match in _JOINT.finditer(text):
        if not chain and not match["name"]:
            raise ValueError("its braces do not match")
        if not match["offset"]:
            chain.pop()
            continue
        name = match["name"] or f"{chain[-1]}.end"
        name += f".{len(joints)}" * (name in joints)
        offset, channels = np.array(match["offset"].split(), float), (match["channels"] or "").lower().split()
        joints[name] = _Joint(chain[-1] if chain else None, offset, channels)
        chain.append(name)
        if len(chain) > _DEEPEST or not np.isfinite(offset).all():
            raise ValueError(f"the joint {name} lies too deep, or has an offset that is no number")
    if chain or not joints:
        raise ValueError("its hierarchy is not whole")
    return joints


def _motion(lines: Iterator[str], width: int, longest: float) -> tuple[Floats, float]:
    """Rows and their rate. Of a fast capture, only as many are read as give the solver's rate."""
    head = re.fullmatch(r"Frames\s*:\s*(\d+) Frame\s+Time\s*:\s*(\S+)", " ".join(islice(lines, 2)), re.IGNORECASE)
    if not head or not 1e-4 < float(head[2]) < np.inf:
        raise ValueError("MOTION is not followed by Frames and a Frame Time above zero")
    count, fps = int(head[1]), 1 / float(head[2])
    fps = round(fps) if abs(fps - round(fps)) < 0.002 * fps else fps  # the time is written with few digits
    if count - 1 > longest * fps:
        raise PopulateError(f"lasts {count / fps:.0f} s, and the limit is {longest:g}. Cut it into parts.")
    step = max(int(fps // FPS), 1)
    rows = [line.split() for line in islice(lines, 0, count, step)]
    if not rows or len(rows) * step < count - 1:  # some exporters count one too many
        raise ValueError(f"it ends after {len(rows) * step} of its {count} frames")
    for number, row in enumerate(rows):
        if len(row) != width:
            raise ValueError(f"frame {number * step + 1} has {len(row)} numbers for {width} channels")
    if not np.isfinite(values := np.array(rows, float)).all():
        raise ValueError("its frames hold something that is no number")
    return values, fps / step


def _played(joints: dict[str, _Joint], rows: Floats, fps: float) -> Capture:
    """A position channel takes the place of the offset, as in Blender and MotionBuilder."""
    columns, rest, posed = iter(rows.T), dict[str, Floats](), dict[str, Floats]()
    for name, joint in joints.items():
        turns, shifts = np.tile(np.eye(3), (len(rows), 1, 1)), np.tile(joint.offset, (len(rows), 1))
        for channel, values in zip(joint.channels, columns, strict=False):
            if channel.endswith("rotation"):
                turns = chained(turns, about(_AXES[channel[0]], np.radians(values)))
            else:
                shifts[:, "xyz".index(channel[0])] = values
        rest[name], posed[name] = transform(np.eye(3), joint.offset), transform(turns, shifts)
        if joint.parent:
            rest[name], posed[name] = rest[joint.parent] @ rest[name], posed[joint.parent] @ posed[name]
    return Capture(Bones({name: joint.parent for name, joint in joints.items()}, rest), posed, fps)
