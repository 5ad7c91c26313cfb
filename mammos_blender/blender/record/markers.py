"""Timeline markers for the story. The artist's own markers are never touched."""

import json
from collections import defaultdict

import bpy

from ...cast.action_table import ACTIONS
from ...job.report import Report

MOST_PEOPLE = 6  # in a larger cast only conversations are marked, or the names could not be read
_OURS = "mammos_markers"  # on the scene, as JSON; Blender leaks the properties of a marker that is removed


def mark(scene: bpy.types.Scene, report: Report) -> None:
    """Replace ours: one where each conversation begins, and one where each other step after a first does."""
    clear(scene)
    if not scene.mammos.use_markers:
        return
    labels: dict[int, list[str]] = defaultdict(list)
    parties: dict[int, dict[str, int]] = defaultdict(dict)
    for person in report.people:
        for number, step in enumerate(person.steps):
            if step.interaction:
                parties[step.interaction][person.name] = step.start
            elif number and len(report.people) <= MOST_PEOPLE:
                labels[step.start].append(f"{person.name} {ACTIONS[step.action].verb}")
    for starts in parties.values():
        labels[max(starts.values())].append(" + ".join(starts))
    markers = [scene.timeline_markers.new(", ".join(names), frame=frame) for frame, names in sorted(labels.items())]
    for marker in markers:
        marker.select = False
    scene[_OURS] = json.dumps([(marker.name, marker.frame) for marker in markers])


def clear(scene: bpy.types.Scene) -> None:
    """One that the artist has moved, renamed or bound a camera to has become theirs."""
    ours = json.loads(scene.pop(_OURS, "[]"))
    for marker in list(scene.timeline_markers):
        if [marker.name, marker.frame] in ours and not marker.camera:
            scene.timeline_markers.remove(marker)
