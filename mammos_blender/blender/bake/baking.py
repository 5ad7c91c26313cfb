"""A performance as armatures with plain keyframes."""

from collections.abc import Set

import bpy

from ...job.performance import Performance, Role
from ...job.report import PersonReport, Report, StepReport
from ..clock import Clock
from ..record import result
from ..space import Space
from .roles import recasting


def bake(
    scene: bpy.types.Scene, performance: Performance, space: Space, seed: int, kept: Set[str] = frozenset()
) -> Report:
    """Replace the scene's earlier result, all or nothing, and end its frame range with the story."""
    clock = Clock(scene.frame_start, scene.render.fps / scene.render.fps_base)
    with result.replacing(scene, kept) as made, recasting(scene, kept) as bake_roles:
        names = (role.person.name for role in performance.roles)
        rigs = dict(zip(names, bake_roles(performance.roles, space, clock), strict=True))
        made |= {role.person.name: rigs[role.person.name] for role in performance.roles if not role.person.rig}
    scene.frame_end = int(clock.frames(len(performance.roles[0].motion))[-1])
    people = tuple(_report(role, rigs[role.person.name], clock) for role in performance.roles)
    return Report(people, scene.frame_start, scene.frame_end, clock.fps, seed)


def _report(role: Role, rig: bpy.types.Object, clock: Clock) -> PersonReport:
    steps = tuple(
        StepReport(step.action, step.interaction or None, clock.frame(start), clock.frame(end))
        for step, (start, end) in zip(role.person.steps, role.holds, strict=True)
    )
    return PersonReport(role.person.name, rig.name, steps)
