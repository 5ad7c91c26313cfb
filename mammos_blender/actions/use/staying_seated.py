"""Which steps in a row are held on one seat, because what is used between them can be used from there."""

from collections.abc import Sequence

import numpy as np

from ...cast.action_table import Posture
from ...cast.schema import Point
from ...plan.places.step_links import SAME_PIN
from ..action import Action
from .use import Use


def keep_seats(actions: Sequence[Action]) -> None:
    """Of one person's steps. A `use` stays on the seat of the step before, and so does a sit that follows it,
    or that only turns to something else, or to visitors who stand.
    """
    run: list[Action] = []
    for action in actions:
        pin = next((each.pin for each in run if each.pin), None)
        if run and not (action.step.via or action.step.together or action.step.gait == "run"):
            if isinstance(action, Use):
                action.stay_seated(pin, may_choose=not any(each.step.face for each in run))
            elif isinstance(run[-1], Use) and action.posture is Posture.SEATED:
                action.stays_on = _same_seat(action.pin, pin) if action.pin else not action.step.face
            elif action.posture is Posture.SEATED and (
                action.step.activity or run[-1].step.activity or _is_visited(action)
            ):
                moves = action.pin or action.step.face or (action.step.interaction and not _is_visited(action))
                action.stays_on = not moves and action.scarcity <= run[0].scarcity
        run = [*run, action] if action.stays_on else [action] * (action.posture is Posture.SEATED)


def _is_visited(action: Action) -> bool:
    cast = action.production.story.cast
    members = cast.interactions()[action.step.interaction] if action.step.interaction else []
    others = [cast.people[who].steps[number] for who, number in members if who != action.key[0]]
    return bool(others) and all(step.posture is Posture.STANDING and step.at is None for step in others)


def _same_seat(pin: Point, other: Point | None) -> bool:
    return other is not None and bool(
        np.hypot(*np.subtract(pin, other)[:2]) < SAME_PIN and abs(pin[2] - other[2]) < 1.2
    )
