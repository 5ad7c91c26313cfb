"""What the scene remembers of each baked person: their trace, their part of the report, and their armature."""

import json
from dataclasses import asdict, astuple, dataclass, replace
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...core.numeric import Floats
from ...job.report import PersonReport, StepReport
from ...job.shot_constraints import TRACED, PersonTrace, PlayedStep
from ..record import result
from ..record.journal import Journal

FORMAT = 1  # an entry in another is ignored


@dataclass(frozen=True, eq=False)
class Baked:
    """A view of one stored entry. It lasts only until the file next changes."""

    entry: Any

    @property
    def rig(self) -> bpy.types.Object:
        return self.entry["rig"]

    @cached_property
    def facts(self) -> dict[str, Any]:
        return json.loads(self.entry["facts"])

    @property
    def report(self) -> PersonReport:
        return PersonReport(self.facts["name"], self.rig.name, tuple(StepReport(**s) for s in self.facts["report"]))

    def trace(self, origin: Floats) -> PersonTrace:
        """In the space whose origin lies so many metres from the world's."""
        facts, shift = self.facts, np.array(self.facts["origin"]) - origin
        track = np.array(self.entry["track"]).reshape(-1, len(TRACED) + 2, 3)
        stays = (PlayedStep(*stay) for stay in facts["stays"])
        return PersonTrace(
            name=facts["name"],
            stays=tuple(replace(stay, pin=tuple((stay.pin + shift).tolist())) for stay in stays),
            talks={int(interaction): script for interaction, script in facts["talks"].items()},
            shown=tuple(facts["shown"]),
            last=facts["last"],
            ground=track[:, 0] + shift,
            joints=track[:, 2:] + shift,
            amiss=track[:, 1, 0] > 0,
            furniture=np.reshape(facts["furniture"], (-1, 6)) + np.pad(shift, (0, 3)),
            pushes=tuple(facts.get("pushes", ())),
        )


def recall(scene: bpy.types.Scene) -> dict[str, Baked]:
    """By name, the people whose armature is still in the scene."""
    entries = scene.get(result.MEMORY, {}).values() if result.exists(scene) else ()
    objects = set(scene.objects) if entries else ()
    present = (entry for entry in entries if entry.get("format") == FORMAT and entry.get("rig"))
    return {entry["name"]: Baked(entry) for entry in present if entry["rig"] in objects}


def range_of(scene: bpy.types.Scene) -> tuple[int, int] | None:
    """The frames from the story's start to the end of its last step."""
    facts = [each.facts for each in recall(scene).values()]
    return (facts[0]["start"], max(each["report"][-1]["end"] for each in facts)) if facts else None


def entry_of(trace: PersonTrace, report: PersonReport, rig: bpy.types.Object, **facts: Any) -> dict[str, Any]:
    """`facts` are the space's `origin`, the clock's `start` and `fps`, and the `placement` of the keys."""
    facts |= {"name": trace.name, "stays": [astuple(stay) for stay in trace.stays], "talks": trace.talks}
    facts |= {"shown": trace.shown, "last": trace.last, "report": [asdict(step) for step in report.steps]}
    facts |= {"furniture": trace.furniture.tolist(), "pushes": trace.pushes}
    amiss = np.repeat(trace.amiss[:, None, None], 3, 2)
    track = np.concatenate([trace.ground[:, None], amiss, trace.joints], 1, dtype=float).ravel()
    return {"format": FORMAT, "name": trace.name, "rig": rig, "facts": json.dumps(facts), "track": track.tolist()}


def store(journal: Journal, scene: bpy.types.Scene, entries: list[dict[str, Any]]) -> None:
    journal.put(scene, result.MEMORY, {str(number): entry for number, entry in enumerate(entries)})
