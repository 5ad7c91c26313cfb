"""The one way through, for the operators, the command line and scripts: read, solve, bake."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import bpy

from ..cast import Cast
from ..cast_rules import check_cast, check_options
from ..errors import PopulateError
from ..report import Report
from ..scene.types import Geometry
from ..settings import Settings
from ..worker import jobs
from . import borrowed
from .casting import read_casting
from .characters import read_characters, read_settings
from .direction import Direction, read_shot
from .space import Space
from .staging import bake_shot

if TYPE_CHECKING:
    from ..performance import Performance


@dataclass(frozen=True, eq=False)
class Reading:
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
    return bake_scene(reading, jobs.call(*reading.problem))


def read_scene(
    cast: Cast | None = None, seed: int | None = None, idle_amount: float | None = None, reroll: str | None = None
) -> Reading:
    """What is None comes from the current scene's character empties and its settings. No data is changed."""
    scene = bpy.context.scene
    if scene.library:
        raise PopulateError(f'The scene "{scene.name}" is linked from another file. Populate it there.')
    check_options(seed, idle_amount)
    settings = read_settings(scene, seed, idle_amount)
    with borrowed.at_rest(scene):
        cast = cast or read_characters(bpy.context.evaluated_depsgraph_get())
    check_cast(cast)
    jobs.warm_up()
    leave_edit_modes()  # a mesh in Edit Mode reads as empty
    casting = read_casting(scene, cast)
    geometry, space, solved, brief, direction = read_shot(scene, cast, reroll)
    return Reading(geometry, solved, replace(settings, brief=brief, casting=casting), space, direction)


def bake_scene(reading: Reading, performance: "Performance") -> Report:
    # These load scipy, which enabling the add-on should not wait for.
    from .bake import bake
    from .clock import Clock
    from .movements import bake_movements

    scene = bpy.context.scene
    _check_still_there(scene, reading.cast, performance)
    space, seed, kept = reading.space, reading.settings.seed, reading.direction.kept

    def bake_solved() -> Report:
        report = bake(scene, performance, space, seed, kept)
        warnings = bake_movements(scene, performance, space, Clock(report.frame_start, report.fps), kept)
        return replace(report, warnings=(*report.warnings, *warnings))

    with object_mode():
        return bake_shot(scene, reading.direction, performance, space, seed, bake_solved)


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
