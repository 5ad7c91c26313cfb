"""Timeline markers for the story. The artist's own markers are never touched."""

import json
from collections import defaultdict
from collections.abc import Sequence

import bpy

from ...cast.action_table import ACTIONS
from ...job.report import PersonReport
from .journal import Journal

MOST_PEOPLE = 6  # in a larger cast only conversations are marked, or the names could not be read
_OURS = "mammos_markers"  # on the scene, as JSON; Blender leaks the properties of a marker that is removed


def mark(journal: Journal, scene: bpy.types.Scene, people: Sequence[PersonReport]) -> None:
    """One where each conversation begins, and one where each other step after a first does."""
    if not (hasattr(scene, "mammos") and scene.mammos.use_markers):
        return
    labels: dict[int, list[str]] = defaultdict(list)
    parties: dict[int, dict[str, int]] = defaultdict(dict)
    for person in people:
        for number, step in enumerate(person.steps):
            if step.interaction:
                parties[step.interaction][person.name] = step.start
            elif number and len(people) <= MOST_PEOPLE:
                labels[step.start].append(f"{person.name} {ACTIONS[step.action].verb}")
    for starts in (starts for starts in parties.values() if len(starts) > 1):
        labels[max(starts.values())].append(" + ".join(starts))
    ours = []
    for frame, names in sorted(labels.items()):
        marker = scene.timeline_markers.new(", ".join(names), frame=frame)
        journal.on_failure(scene.timeline_markers.remove, marker)
        marker.select = False
        ours.append((marker.name, marker.frame))
    journal.put(scene, _OURS, json.dumps(ours))


def take_back(journal: Journal, scene: bpy.types.Scene) -> None:
    """One that the artist has moved, renamed or bound a camera to has become theirs."""
    ours = json.loads(scene.get(_OURS, "[]"))
    journal.put(scene, _OURS, None)
    for marker in scene.timeline_markers:
        if [marker.name, marker.frame] in ours and not marker.camera:
            journal.on_success(scene.timeline_markers.remove, marker)
