"""Styles for the people whom we animate: a gait for the planner, then the transfer on what was planned."""

from dataclasses import replace

import numpy as np

from ...body.kinematics import forward
from ...body.skeleton import BODY_JOINTS, Body, Gait, pair
from ...cast.style_names import PARTS
from ...cast.types import Person
from ...core.numeric import UP, Floats, Ints, length, onto_segment
from ...plan.types import Plan
from ...scene.types import Field
from ..curves import gradual
from ..gait.features import LEG
from ..gait.footsteps import STEP_SECONDS, WALKING_WIDTH
from ..take import Take
from .example import shipped
from .habits import own_gait, with_habits
from .reading import Rhythm, read
from .restyle import Keep, restyle
from .transfer import Styling
from .yielding import distances

# Examples are captured in a few square metres, and slower than anyone would cross a house.
PACES, STEP_TIMES, WIDTHS, LIMPS = (0.48, 1.2), (0.8, 1.45), (0.9, 2.2), (-0.3, 0.3)
EASY_SPEED = 1.14  # m/s at which the planner walks legs of scale 1
EVEN_STEPS = 0.06  # a smaller limp is an error of measurement
PERSON_RADIUS, PERSON_HEIGHT = 0.27, 1.6  # metres round and above someone else's track
YIELD_SECONDS = 0.35


def gait_of(timing: Rhythm) -> Gait:
    """The factors by which the planner and the footsteps would give that rhythm, within what they can do."""
    pace = float(np.clip(timing.step_length * LEG / timing.step_seconds / EASY_SPEED, *PACES))
    return Gait(
        pace,
        float(np.clip(timing.step_seconds / np.interp(pace * EASY_SPEED, *STEP_SECONDS), *STEP_TIMES)),
        float(np.clip(timing.width * LEG / WALKING_WIDTH, *WIDTHS)),
        float(np.clip(timing.limp, *LIMPS)) * (abs(timing.limp) > EVEN_STEPS),
    )


def styled_body(body: Body, person: Person, rng: np.random.Generator) -> Body:
    """The body with a gait of its own, and with its person's style."""
    gait, strength = own_gait(replace(body, style=person.style), rng), person.style_strength
    if person.style is None or strength == 0:
        return replace(body, gait=gait)
    if timing := shipped(person.style).timing:
        wanted, share = gait_of(timing), min(strength, 1.0)
        gait = Gait(
            gait.pace * wanted.pace**share,
            gait.step_time * wanted.step_time**share,
            gait.width * wanted.width**share,
            wanted.limp * strength,
        )
    return replace(body, gait=gait, style=person.style, style_strength=strength)


def in_style(field: Field, plan: Plan, who: int, take: Take, rng: np.random.Generator) -> Take:
    """With the person's habits and style, but not in bed or while any part is busy. Prints and seats stay."""
    body, allowed = take.body, gradual(take.on_foot * (1 - take.busy.max(1)), YIELD_SECONDS)
    habits, wandering = map(np.random.default_rng, rng.integers(2**63, size=2))
    motion = with_habits(body, read(body.rest, take.motion), allowed, habits)
    if body.style is None:
        return replace(take, motion=motion.stored())
    others = [way for number, way in enumerate(plan.itineraries) if number != who]

    def room(points: Floats, when: Ints) -> Floats:
        found = distances(field, points)
        for other in others:
            under, (enters, leaves) = other.position[when, None], other.shown
            axis = onto_segment(points, under, under + PERSON_HEIGHT * UP)
            there = ((enters <= when) & (when <= leaves))[:, None]
            found = np.minimum(found, np.where(there, length(points - axis) - PERSON_RADIUS, np.inf))
        return found

    keep = Keep(room, allowed=allowed, talking=1 - gradual(1 - take.talking, YIELD_SECONDS), laps=False)
    stylings = dict.fromkeys(PARTS, Styling(shipped(body.style), body.style_strength))
    styled = restyle(body.rest, motion, stylings, keep, wandering)
    before, after = (forward(body.rest[:BODY_JOINTS], each).positions[:, pair("ankle")] for each in (motion, styled))
    return replace(take, motion=styled.stored(), feet=replace(take.feet, ankles=take.feet.ankles + after - before))
