"""Anchors and a timeline that can be played together."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..body.skeleton import Body
from ..cast import Cast
from ..errors import StepError
from ..scene.types import Scene
from ..settings import Settings
from .anchors import place_anchors
from .timeline import schedule
from .types import Plan

RETRIES = 3


def make_plan(scene: Scene, cast: Cast, bodies: Sequence[Body], settings: Settings) -> Plan:
    """Where the places chosen turn out to block someone, others are chosen before the artist is troubled."""
    anchors = place_anchors(scene, cast, bodies, settings)
    try:
        return schedule(scene, cast, bodies, anchors, settings)
    except StepError:
        if any(step.at is None for person in cast.people for step in person.steps):
            for seed in settings.random("retries").integers(2**31, size=RETRIES).tolist():
                with suppress(StepError):
                    anchors = place_anchors(scene, cast, bodies, replace(settings, seed=seed))
                    return schedule(scene, cast, bodies, anchors, settings)
        raise
