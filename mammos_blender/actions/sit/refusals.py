"""Why a body cannot sit on a seat, where the search for a way on to it has not said so itself."""

import numpy as np

from ...body.ik import LEGS
from ...body.skeleton import Body
from ...contact.still_body import carried_by
from ...core.numeric import UP, direction
from ...plan.types import NO_REASON, Misfit
from ...scene.furniture.sizes import times_life_size
from .chairs.access import TightSeat
from .chairs.parts import describe
from .stools.mounting import highest_hitch, is_high

THIGH_ROOM = 0.17  # metres from a seat up to what is over it
ARM_HEIGHTS = np.array([0.06, 0.1, 0.14])  # metres over a seat at which its width is measured
SOFT_HIPS = 0.03  # metres by which they give on each side


def why_not(tight: TightSeat, body: Body, reason: Misfit) -> Misfit:
    """The seat's own measures come before the `reason` that was found."""
    site, seat = tight.site, tight.seat
    name, height = describe(site.geometry, seat, tight.home), seat.edge[2] - seat.floor
    middle = tight.home[:3] + height * UP
    if times := times_life_size(seat):
        return Misfit(
            f"{name} is about {times:.1f} times life size, at {height:.2f} m high", f"Scale it by {1 / times:.2f}"
        )
    if height > highest_hitch(body):
        hips = body.rest[LEGS[0].root, 2]
        problem = f"{name} is {height:.2f} m high, and this person's hips only {hips:.2f} m"
        return Misfit(problem, f"Lower it to {hips - 0.05:.2f} m, or have them seated for the whole story")
    starts, across = middle + ARM_HEIGHTS[:, None] * UP, 0.6 * direction(seat.heading + np.pi / 2)
    width = site.field.cast(starts, np.stack([starts + across, starts - across])).sum(0).min()
    if width < (breadth := _breadth(body)):
        problem = f"{name} is {width:.2f} m wide between its arms, and this person's hips {breadth:.2f} m"
        return Misfit(problem, f"Widen it to {breadth + 0.08:.2f} m")
    knees = seat.edge + 0.03 * UP
    if (over := 0.03 + float(site.field.cast(knees, knees + THIGH_ROOM * UP))) < THIGH_ROOM:
        problem = f"{name} is only {over:.2f} m below its table, which leaves no room for thighs"
        return Misfit(problem, f"Lower it, or raise the table, by {THIGH_ROOM + 0.06 - over:.2f} m")
    if reason is not NO_REASON:
        return reason
    if is_high(seat) or tight.at_table:
        return Misfit(f"there is no room to get up on to {name}", "Move it to where it has 0.6 m of floor in front")
    problem = f"this person finds no steady, clear place on {name}, or for their feet before it"
    return Misfit(problem, "Take away what lies on it, and leave 0.5 m of even floor in front")


def _breadth(body: Body) -> float:
    hips = carried_by(body, "pelvis", "hip")
    return float(np.ptp(body.rest[body.skin.joints[hips, 0], 0] + body.skin.offsets[hips, 0, 0])) - 2 * SOFT_HIPS
