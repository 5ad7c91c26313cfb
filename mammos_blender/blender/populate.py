"""The one way through, for the operators, the command line and scripts: read, solve, bake."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import bpy

from ..cast.rules import check_cast, check_options
from ..cast.types import Cast
from ..core.errors import PopulateError
from ..core.threads import repeatable
from ..core.work import Work, finished
from ..job.report import Report
from ..job.settings import Settings
from ..scene.types import Geometry
from ..worker import jobs
from .data.stored_cast import read_settings
from .read.characters import read_cast_at_start
from .read.clips import read_clips, with_lengths
from .read.direction import Direction, read_shot
from .read.players import read_casting
from .record import borrowed_keys, borrowed_rigs, ledger
from .space import Space

if TYPE_CHECKING:
    from ..job.performance import Performance
    from .bake.baking import Also


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The scene at the click. Plain data only, since the artist may edit and undo while it is being solved."""

    geometry: Geometry
    cast: Cast  # without the locked people, and with pins in the geometry's space
    settings: Settings
    space: Space
    direction: Direction

    @property
    def problem(self) -> tuple:
        """The worker's job: a function and its arguments."""
        return "pipeline.perform", self.geometry, self.cast, self.settings


def populate_scene(cast: Cast | None = None, seed: int | None = None, idle_amount: float | None = None) -> Report:
    """Populate the current scene, and wait for it."""
    reading = read_scene(cast, seed, idle_amount)
    return finished(bake_scene(reading, jobs.call(*reading.problem)))


def read_scene(
    cast: Cast | None = None,
    seed: int | None = None,
    idle_amount: float | None = None,
    reroll: str | None = None,
    only_changes: bool = False,
) -> Snapshot:
    """What is None comes from the current scene's character empties and its settings. No data is changed."""
    scene = bpy.context.scene
    if scene.library:
        raise PopulateError(f'The scene "{scene.name}" is linked from another file. Populate it there.')
    check_options(seed, idle_amount)
    settings = read_settings(scene, seed, idle_amount)
    cast = cast or read_cast_at_start(scene)
    check_cast(cast)
    _check_not_shared(scene, cast)
    jobs.warm_up()
    leave_edit_modes()  # a mesh in Edit Mode reads as empty
    casting, clips = read_casting(scene, cast), read_clips(scene, cast)
    check_cast(timed := with_lengths(cast, clips))
    geometry, space, solved, constraints, direction = read_shot(scene, cast, reroll, timed, only_changes)
    settings = replace(settings, constraints=constraints, casting=casting, clips=clips)
    return Snapshot(geometry, solved, settings, space, direction)


def bake_scene(reading: Snapshot, performance: "Performance", also: "Also | None" = None) -> Work[Report]:
    from .bake.baking import bake  # it loads scipy, which enabling the add-on should not wait for

    scene = bpy.context.scene
    _check_still_there(scene, reading.cast, performance)
    with repeatable(), object_mode():
        return (yield from bake(scene, performance, reading.space, reading.settings.seed, reading.direction, also))


def _check_not_shared(scene: bpy.types.Scene, cast: Cast) -> None:
    """An object has one animation, whichever scene shows it."""
    taken = {block: other for block, other in borrowed_keys.lent_elsewhere(scene).items() if block.id_type == "OBJECT"}
    taken |= {rig: other for other in ledger.rivals(scene) for rig in borrowed_rigs.borrowed(other).values()}
    wanted = {name for person in cast.people for name in (person.rig, *(step.object for step in person.steps))}
    for obj, other in taken.items():
        if obj.name in wanted and scene in obj.users_scene:
            raise PopulateError(
                f'"{obj.name}" is animated for the people of the scene "{other.name}". Clear that scene, or give this '
                "one a copy of the object that has no keys."
            )


def _check_still_there(scene: bpy.types.Scene, cast: Cast, performance: "Performance") -> None:
    for name in (*(person.rig for person in cast.people), *(movement.thing for movement in performance.movements)):
        if name and name not in scene.objects:
            raise PopulateError(f'"{name}" was removed or renamed while the scene was being solved. Populate again.')


def leave_edit_modes() -> None:
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


@contextmanager
def object_mode() -> Iterator[None]:
    """Making and deleting armatures needs Object Mode. The selection comes back afterwards, as far as it survives."""
    leave_edit_modes()
    objects = bpy.context.view_layer.objects
    active_id = objects.active and objects.active.session_uid
    selected_ids = {obj.session_uid for obj in objects.selected}
    try:
        yield
    finally:
        bpy.context.view_layer.update()
        for obj in objects:
            obj.select_set(obj.session_uid in selected_ids)
        objects.active = next((obj for obj in objects if obj.session_uid == active_id), None)
