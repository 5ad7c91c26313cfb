"""Fill This Place, for the button, the command line and scripts: read, write a cast and solve it, bake, store it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import cycle, pairwise

import bpy
from mathutils import Vector

from ..body.figure.casting import Likeness
from ..cast.types import MAX_INTERACTION, Cast, Person
from ..core.errors import PopulateError
from ..core.numeric import Floats
from ..core.work import Work, finished
from ..crowd.families import with_looks
from ..crowd.terms import Filled, PinGrid, Terms
from ..crowd.wish import Crowd, check_crowd
from ..job.changes import as_written
from ..job.report import Report
from ..worker import jobs
from .data.doubles import add_double
from .data.extras import Turnover, extras_collections, store_extras, turnover_for
from .populate import Snapshot, bake_scene, read_scene
from .read.fill_choices import area_of, characters_in
from .record.journal import Journal

MAX_SEED = 2**31 - 1  # that a scene can store
NAMED = 3  # of the extras that are kept, in a warning


@dataclass(frozen=True, eq=False)
class Filling:
    """The scene at the click, as in `Snapshot`."""

    crowd: Crowd
    turnover: Turnover
    reading: Snapshot  # in which newcomers have the originals for their rigs
    area: Floats | None

    @property
    def problem(self) -> tuple:
        reading, (x, y, z) = self.reading, self.reading.space.origin.tolist()
        cast, grid = self.turnover.cast, PinGrid(reading.space.metres, (x, y, z))
        things = frozenset(step.object for person in cast.people for step in person.steps if step.object)
        terms = Terms(reading.cast, self.turnover.newcomers, _first_free_id(cast), grid, things, self.area)
        return "crowd.filling.fill", reading.geometry, self.crowd, reading.settings, terms


def _first_free_id(cast: Cast) -> int:
    """The start of the longest run of free interaction ids."""
    taken = [0, *sorted({*cast.interactions(), *cast.parties()}), MAX_INTERACTION]
    return max(pairwise(taken), key=lambda pair: pair[1] - pair[0])[0] + 1


def fill_scene(crowd: Crowd, seed: int | None = None, idle_amount: float | None = None) -> tuple[Cast, Report]:
    """Fill the current scene, and wait for it."""
    filling = read_filling(crowd, seed, idle_amount)
    return finished(bake_filling(filling, jobs.call(*filling.problem)))


def read_filling(crowd: Crowd, seed: int | None = None, idle_amount: float | None = None) -> Filling:
    """No data is changed."""
    check_crowd(crowd)
    if (seed or 0) > MAX_SEED:
        raise PopulateError(f"The seed is {seed}, and a scene stores none above {MAX_SEED}. Give a smaller one.")
    turnover, render = turnover_for(bpy.context, crowd.people), bpy.context.scene.render
    check_crowd(crowd, turnover.others)
    alone = len(turnover.newcomers) == len(turnover.cast.people)  # or somebody's story has its clock already
    shot = crowd.shot(turnover.cast.shot, render.fps / render.fps_base, lead_in=alone)
    reading = read_scene(replace(turnover.cast, shot=shot), seed, idle_amount)
    reading = _recast(reading, with_looks(reading.cast, turnover.newcomers, crowd, reading.settings.seeds))
    if crowd.characters is not None:
        reading = _cast_from(reading, turnover, characters_in(bpy.context, crowd.characters))
    return Filling(
        crowd, turnover, reading, None if crowd.area is None else area_of(bpy.context, crowd.area, reading.space)
    )


def _cast_from(reading: Snapshot, turnover: Turnover, likenesses: dict[str, Likeness]) -> Snapshot:
    """In turn, in a random order, so that those who are placed one after another differ."""
    rigs = cycle(reading.settings.seeds.random("characters").permutation([*likenesses]).tolist())
    people = tuple(
        replace(each, rig=next(rigs)) if each.name in turnover.newcomers else each for each in reading.cast.people
    )
    casting = replace(reading.settings.casting, likenesses={**reading.settings.casting.likenesses, **likenesses})
    return replace(
        reading, cast=replace(reading.cast, people=people), settings=replace(reading.settings, casting=casting)
    )


def _recast(reading: Snapshot, cast: Cast) -> Snapshot:
    casting, solved = reading.settings.casting, {person.name: person for person in cast.people}
    casting = replace(casting, everyone=tuple(solved.get(each.name, each) for each in casting.everyone))
    return replace(reading, cast=cast, settings=replace(reading.settings, casting=casting))


def bake_filling(filling: Filling, filled: Filled) -> Work[tuple[Cast, Report]]:
    """The scene also keeps the length, the seed and the idle amount, so that Populate Scene gives the same again."""
    context, turnover, reading = bpy.context, filling.turnover, filling.reading
    if turnover_for(context, filling.crowd.people) != turnover:
        raise PopulateError("The characters were changed while the place was being filled. Fill it again.")
    looks = {each.name: each.appearance for each in reading.cast.people if each.name in turnover.newcomers}
    with _doubles(filling, filled) as rigs:

        def recast(person: Person) -> Person:
            return replace(
                person, rig=rigs.get(person.name, person.rig), appearance=looks.get(person.name, person.appearance)
            )

        roles = tuple(replace(role, person=recast(role.person)) for role in filled.performance.roles)
        performance = replace(
            filled.performance, roles=roles, warnings=(*_notes(turnover), *filled.performance.warnings)
        )
        people = (
            replace(recast(each), steps=filled.stories.get(each.name, each.steps)) for each in turnover.cast.people
        )
        cast = replace(turnover.cast, people=tuple(people), shot=reading.cast.shot)

        def store(journal: Journal) -> Work[None]:
            yield from store_extras(journal, context, turnover, cast)
            own, shot, settings = context.scene.mammos, cast.shot, reading.settings
            journal.set(own, use_frames=True, frames=shot.frames, lead_in=shot.lead_in, open_end=shot.open_end)
            journal.set(own, seed=settings.seed, idle_amount=settings.idle_amount)

        direction = replace(reading.direction, written=as_written(cast, reading.settings))
        return cast, (yield from bake_scene(replace(reading, direction=direction), performance, store))


@contextmanager
def _doubles(filling: Filling, filled: Filled) -> Iterator[dict[str, str]]:
    """The names of the copies that play newcomers. They go again if the block fails."""
    scene, before, made, rigs = bpy.context.scene, set(bpy.data.collections), list[bpy.types.ID](), {}
    try:
        for person in (each for each in filling.reading.cast.people if each.rig and each.name in filled.stories):
            if (original := scene.objects.get(person.rig)) is None:
                raise PopulateError(f'"{person.rig}" was removed or renamed meanwhile. Fill the place again.')
            place = Vector(filled.stories[person.name][0].at or original.matrix_world.translation)
            made += (copies := add_double(original, person.name, extras_collections(scene)[0], place))
            rigs[person.name] = copies[0].name
        bpy.context.view_layer.update()
        yield rigs
    except BaseException:
        bpy.data.batch_remove([*made, *(set(bpy.data.collections) - before)])
        raise


def _notes(turnover: Turnover) -> list[str]:
    if not (staying := turnover.staying):
        return []
    names = ", ".join(staying[:NAMED]) + f" and {len(staying) - NAMED} more" * (len(staying) > NAMED)
    return [f"Kept {names}: edited, locked, or involved with somebody who is. Delete them to have them replaced."]
