"""Who shares a step's id with whom. An id whose partners have all been deleted counts for nothing."""

from collections import Counter
from dataclasses import replace

import bpy

from ...cast.types import Person, Step
from ..record.journal import Journal

SHARED = ("interaction", "together")


def partners_of(everybody: list[bpy.types.Object], step: bpy.types.PropertyGroup, key: str) -> list[str]:
    others = (empty for empty in everybody if empty != step.id_data and getattr(step, key))
    return [
        empty.name for empty in others if any(getattr(each, key) == getattr(step, key) for each in empty.mammos.steps)
    ]


def note_partners(journal: Journal, scene: bpy.types.Scene) -> None:
    """Of a cast that has been played, and so is known to be whole."""
    empties = (
        obj for obj in scene.objects if hasattr(scene, "mammos") and obj.is_editable and obj.is_property_set("mammos")
    )
    for step in (step for empty in empties for step in empty.mammos.steps):
        if (step.interaction or step.together) and not step.had_partners:
            journal.set(step, had_partners=True)


def without_widowed(people: tuple[Person, ...], empties: list[bpy.types.Object]) -> tuple[Person, ...]:
    """An id that never had a partner stays, to be refused as the slip that it is."""
    counts = Counter((key, getattr(step, key)) for person in people for step in person.steps for key in SHARED)

    def checked(step: Step, stored: bpy.types.PropertyGroup) -> Step:
        if step.interaction and counts["interaction", step.interaction] == 1 and stored.had_partners:
            step = replace(step, interaction=None, greeting=None)
        alone = step.together and counts["together", step.together] == 1 and stored.had_partners
        return replace(step, together=None) if alone else step

    return tuple(
        replace(person, steps=tuple(map(checked, person.steps, empty.mammos.steps)))
        for person, empty in zip(people, empties, strict=True)
    )
