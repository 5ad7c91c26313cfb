"""Fill This Place, for the button, the command line and scripts: read, write a cast and solve it, bake, store it."""

from dataclasses import dataclass, replace
from itertools import pairwise

import bpy

from ..cast.types import MAX_INTERACTION, Cast
from ..core.errors import PopulateError
from ..crowd.terms import Filled, PinGrid, Terms
from ..crowd.wish import Crowd, check_crowd
from ..job.report import Report
from ..worker import jobs
from .data.extras import Turnover, store_extras, turnover_for
from .populate import Snapshot, bake_scene, read_scene
from .record.journal import Journal

MAX_SEED = 2**31 - 1  # that a scene can store
NAMED = 3  # of the extras that are kept, in a warning


@dataclass(frozen=True, eq=False)
class Filling:
    """The scene at the click, as in `Snapshot`."""

    crowd: Crowd
    turnover: Turnover
    reading: Snapshot

    @property
    def problem(self) -> tuple:
        reading, (x, y, z) = self.reading, self.reading.space.origin.tolist()
        cast, grid = self.turnover.cast, PinGrid(reading.space.metres, (x, y, z))
        things = frozenset(step.object for person in cast.people for step in person.steps if step.object)
        terms = Terms(reading.cast, self.turnover.newcomers, _first_free_id(cast), grid, things)
        return "crowd.filling.fill", reading.geometry, self.crowd, reading.settings, terms


def _first_free_id(cast: Cast) -> int:
    """The start of the longest run of free interaction ids."""
    taken = [0, *cast.interactions(), MAX_INTERACTION]
    return max(pairwise(taken), key=lambda pair: pair[1] - pair[0])[0] + 1


def fill_scene(crowd: Crowd, seed: int | None = None, idle_amount: float | None = None) -> tuple[Cast, Report]:
    """Fill the current scene, and wait for it."""
    filling = read_filling(crowd, seed, idle_amount)
    return bake_filling(filling, jobs.call(*filling.problem))


def read_filling(crowd: Crowd, seed: int | None = None, idle_amount: float | None = None) -> Filling:
    """No data is changed."""
    check_crowd(crowd)
    if (seed or 0) > MAX_SEED:
        raise PopulateError(f"The seed is {seed}, and a scene stores none above {MAX_SEED}. Give a smaller one.")
    turnover, render = turnover_for(bpy.context, crowd.people), bpy.context.scene.render
    check_crowd(crowd, turnover.others)
    shot = replace(turnover.cast.shot, frames=crowd.frames(render.fps / render.fps_base))
    return Filling(crowd, turnover, read_scene(replace(turnover.cast, shot=shot), seed, idle_amount))


def bake_filling(filling: Filling, filled: Filled) -> tuple[Cast, Report]:
    """The scene also keeps the length, the seed and the idle amount, so that Populate Scene gives the same again."""
    context, turnover, reading = bpy.context, filling.turnover, filling.reading
    if turnover_for(context, filling.crowd.people) != turnover:
        raise PopulateError("The characters were changed while the place was being filled. Fill it again.")
    performance = replace(filled.performance, warnings=(*_notes(turnover), *filled.performance.warnings))
    people = (replace(each, steps=filled.stories.get(each.name, each.steps)) for each in turnover.cast.people)
    cast = replace(turnover.cast, people=tuple(people), shot=reading.cast.shot)

    def store(journal: Journal) -> None:
        store_extras(journal, context, turnover, cast)
        own, settings = context.scene.mammos, reading.settings
        journal.set(own, use_frames=True, frames=cast.shot.frames, seed=settings.seed, idle_amount=settings.idle_amount)

    return cast, bake_scene(reading, performance, store)


def _notes(turnover: Turnover) -> list[str]:
    if not (staying := turnover.staying):
        return []
    names = ", ".join(staying[:NAMED]) + f" and {len(staying) - NAMED} more" * (len(staying) > NAMED)
    return [f"Kept {names}: edited, locked, or involved with somebody who is. Delete them to have them replaced."]
