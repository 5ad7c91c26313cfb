"""How many labelled seats and beds are found, how many of those found are real, and how true their facing is.

python -m benchmarks.seats SCENES_FOLDER LABELS.json [--turn DEGREES] [--verbose]

The labels file maps `scenes` by name to `file`, `labels_complete`, `seats` and `beds`. Each label has an `id`, a
`kind` and a `position`, and a seat has a `facing`, which may be null.
"""

import argparse
import json
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from mammos_blender.body.rotations import about
from mammos_blender.core.numeric import UP, Floats, direction, length
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Geometry, Site

NEAR = 0.5  # metres between a label and what is found for it
PLACE = 0.45  # metres; of the seats along a sofa, those this far apart count as places
SITS_IN = 0.25  # metres behind a seat's edge, at most
MOST_TURN = 25.0  # degrees
BACKLESS = ("stool", "bench")  # kinds of label
UNLABELLED = "toilet"  # a place on an object with this in its name is neither real nor false


@dataclass(frozen=True)
class Score:
    labels: int
    missed: list[str]
    places: int  # found, toilets aside
    false: list[Floats]
    turns: dict[str, float]  # degrees off, for each label with a backrest that was found


def _on_toilet(geometry: Geometry, point: Floats) -> bool:
    toilets = [index for index, thing in enumerate(geometry.things) if UNLABELLED in thing.name.lower()]
    owned = geometry.owned_by([member for toilet in toilets for member in geometry.family(toilet)])
    return bool((length(geometry.corners(owned) - point) < 0.35).any())


def _matched(labelled: Floats, found: Floats) -> dict[int, int]:
    """For each label the index of what was found for it. Nothing found serves two labels."""
    apart = length(labelled[:, None] - found)
    pairs = zip(*linear_sum_assignment(np.where(apart < NEAR, apart, 1e3)), strict=True)
    return {label: index for label, index in pairs if apart[label, index] < NEAR}


def score(scene: Site, labels: dict[str, Any], turn: Floats, origin: Floats) -> Score:
    """`turn` (3, 3) takes a point's offset from `origin`, in the labels' space, into the scene's."""
    seats = np.reshape([s.edge - min(s.depth / 2, SITS_IN) * direction(s.heading) for s in scene.seats], (-1, 3))
    beds = np.reshape([bed.centre for bed in scene.beds if not bed.sofa], (-1, 3))
    missed, false, turns, count = [], [], {}, 0
    for kind, found in (("seats", seats), ("beds", beds)):
        positions = (np.reshape([label["position"] for label in labels[kind]], (-1, 3)) - origin) @ turn.T
        matched = _matched(positions, found)
        for number, label in enumerate(labels[kind]):
            if number not in matched:
                missed.append(label["id"])
            elif label.get("facing") and label["kind"] not in BACKLESS:
                x, y, _ = direction(scene.seats[matched[number]].heading) @ turn
                turns[label["id"]] = abs(float(np.angle(complex(x, y) / complex(*label["facing"]), deg=True)))
        places = np.zeros((0, 3))
        for point in found:
            if not (length(places - point) < PLACE).any() and not _on_toilet(scene.geometry, point):
                places = np.vstack([places, point])
        false += [point @ turn + origin for point in places if not (length(positions - point) < NEAR).any()]
        count += len(places)
    return Score(len(labels["seats"]) + len(labels["beds"]), missed, count, false, turns)


def _read(path: Path) -> tuple[Geometry, Floats]:
    import bpy

    from mammos_blender.blender.blend_files import open_scene
    from mammos_blender.blender.read.scene_geometry import read_geometry

    open_scene(path)
    geometry, space = read_geometry(bpy.context.evaluated_depsgraph_get(), set())
    return geometry, space.origin


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--turn", type=float, default=0.0, help="degrees by which every scene is turned first")
    parser.add_argument("--verbose", action="store_true", help="list what is missed, false or askew")
    args = parser.parse_args()
    turn, rows = about(UP, np.radians(args.turn)), []
    print(
        f"| Scene | Found | Real | Facing within {MOST_TURN:.0f}° | Worst facing | Survey, CPU s |\n"
        + "| --- " * 6
        + "|"
    )
    for name, labels in json.loads(args.labels.read_text())["scenes"].items():
        geometry, origin = _read(args.scenes / labels["file"])
        start = time.process_time()
        scene = survey(replace(geometry, vertices=geometry.vertices @ turn.T))
        seconds, result = time.process_time() - start, score(scene, labels, turn, origin)
        askew = {label: round(off) for label, off in result.turns.items() if off > MOST_TURN}
        shares = [
            (result.labels - len(result.missed), result.labels),
            (result.places - len(result.false), result.places) if labels["labels_complete"] else (0, 0),
            (len(result.turns) - len(askew), len(result.turns)),
        ]
        rows.append([part / whole if whole else np.nan for part, whole in shares])
        cells = [f"{part}/{whole}" if whole else "" for part, whole in shares]
        worst = f"{max(result.turns.values()):.0f}°" if result.turns else ""
        print(f"| {name} | {' | '.join(cells)} | {worst} | {seconds:.1f} |")
        if args.verbose:
            print(f"  missed {result.missed}, false {np.round(result.false, 2).tolist()}, askew {askew}")
    print("| Mean over scenes | " + " | ".join(f"{share:.1%}" for share in np.nanmean(rows, 0)) + " | | |")


if __name__ == "__main__":
    main()
