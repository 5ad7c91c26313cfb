"""The solver's stages one at a time, for measuring each by itself."""

from collections.abc import Mapping, Sequence

from mammos_blender.actions.action import Production
from mammos_blender.actions.directing import actions_of, direct
from mammos_blender.actions.use.story import prepare
from mammos_blender.body.skeleton import Body
from mammos_blender.cast.types import Cast
from mammos_blender.motion.animate import Animation, animate
from mammos_blender.motion.options import MotionOptions
from mammos_blender.plan.places.anchors import place_anchors
from mammos_blender.plan.timeline.schedule import schedule
from mammos_blender.plan.types import Anchor, Cue, Plan, PlanOptions, Stay
from mammos_blender.scene.types import Site

Anchors = Sequence[Sequence[Anchor]]


def production_of(site: Site, cast: Cast, bodies: Sequence[Body]) -> Production:
    return Production(site, prepare(site.geometry, cast), bodies)


def anchors_of(site: Site, cast: Cast, bodies: Sequence[Body], options: PlanOptions) -> Anchors:
    """For each person and step."""
    actions = actions_of(production_of(site, cast, bodies))
    anchors = place_anchors(cast, actions, options)
    return [[anchors[action] for action in own] for own in actions]


def scheduled(
    site: Site,
    cast: Cast,
    bodies: Sequence[Body],
    anchors: Anchors,
    options: PlanOptions,
    cues: Mapping[tuple[int, int], Cue] | None = None,
) -> Plan:
    """With one stay for each step."""
    stays = [
        [Stay(n, step, anchors[who][n], (cues or {}).get((who, n), Cue())) for n, step in enumerate(person.steps)]
        for who, person in enumerate(cast.people)
    ]
    return schedule(site, cast, bodies, stays, options)


def plan_of(site: Site, cast: Cast, bodies: Sequence[Body], options: PlanOptions) -> Plan:
    return direct(production_of(site, cast, bodies), options).plan


def animated(site: Site, cast: Cast, plan: Plan, bodies: Sequence[Body], options: MotionOptions) -> Animation:
    return animate(site, plan, bodies, options, actions_of(production_of(site, cast, bodies)))
