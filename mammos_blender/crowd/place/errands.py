"""What can be done with the scene's things: a few steps that leave a thing where and as it was found."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...actions.use.acts.composing import Chore, act_for
from ...actions.use.acts.stance import find_stance
from ...actions.use.acts.types import Doer
from ...actions.use.approach import approach_of, place_near
from ...actions.use.behaviors.props import Prop
from ...actions.use.behaviors.types import CARRY, SHUT, Behavior
from ...actions.use.story import moved_by
from ...body.skeleton import Body
from ...cast.types import Step
from ...core.errors import PopulateError
from ...core.numeric import Floats, length
from ...plan.floor.traffic import Stop, discs, join, standing_stop
from ...plan.poses.standing import standing_pose
from ...scene.floor.walkable import nearest_cell, walkable
from .venue import Venue

ABSORBED = (8.0, 20.0)  # seconds for which a behaviour that repeats is kept up
RECOVERY = 1.2  # seconds from an act's last key to the next act
SHIFTING = 0.15  # metres by which another body may stand elsewhere to do the same


@dataclass(frozen=True, eq=False)
class Errand:
    name: str  # of the thing
    routines: tuple[tuple[Behavior, ...], ...]
    stop: Stop  # the floor that its user takes, if they stand
    seat: Floats | None  # (3,) or the pin of the seat that it is used from

    def steps(self, rng: np.random.Generator, most: float) -> tuple[list[Step], list[float]]:
        """One of its routines, and about how many seconds each step takes. No steps if that is more than `most`."""
        steps, seconds = [], []
        for behavior in self.routines[rng.integers(len(self.routines))]:
            longest = max(most / 2, ABSORBED[0] / 2)
            kept_up = round(float(min(rng.uniform(*ABSORBED), longest)), 1) if behavior.loop else None
            steps.append(Step("use", seconds=kept_up, object=self.name, behavior=behavior.name))
            seconds.append((kept_up or behavior.keys[-1].time) + RECOVERY)
        return (steps, seconds) if sum(seconds) < most else ([], [])


def routines_of(prop: Prop) -> Iterator[tuple[Behavior, ...]]:
    """Doors are left to those who pass, and what needs a second thing is left to the artist."""
    own = [each for each in prop.repertoire.behaviors if each.relation == "independent" and _is_playable(prop, each)]
    for first in (each for each in own if not (each.held or each.passage) and each.needs in (None, SHUT)):
        if first.has("take"):
            held = [each for each in own if each.held and each.name != CARRY and not each.has("give")]
            uses = [each for each in held if not (each.has("release") or each.needs or each.leaves)]
            for last in [each for each in held if each.has("release")][:1]:
                yield from [(first, use, last) for use in uses] if uses else [(first, last)]
        elif first.leaves in (None, SHUT):
            yield (first,)
        else:
            undoing = (each for each in own if (each.needs, each.leaves) == (first.leaves, SHUT) and not each.held)
            yield from ((first, each) for each in undoing)


def _is_playable(prop: Prop, behavior: Behavior) -> bool:
    try:
        return bool(behavior.keys) and all(prop.geometry.things[index].movable for index in moved_by(prop, behavior))
    except PopulateError:  # a fan without blades
        return False


def errand_at(venue: Venue, prop: Prop, body: Body) -> Errand | None:
    """None unless that body can get at the thing from the crowd's floor."""
    site, routines = venue.site, tuple(routines_of(prop))
    if not routines or (approach := approach_of(first := routines[0][0], np.eye(4), 1)) is None:
        return None
    if (near := place_near(site, body, first, approach, [])) is None:
        return None
    seated, pin = near[0], np.array(near[1])
    routines = tuple(routine for routine in routines if routine[0] is first)
    if seated:
        there = (length((venue.seats.head - pin)[:, :2]) < 0.4).any()
        return Errand(prop.name, routines, standing_stop(pin, 0.0), pin) if there else None
    region = int(site.floor.region[nearest_cell(site.floor, pin, walkable(site.floor))[0]])
    upright, task = standing_pose(body, np.random.default_rng(0)), Chore(prop, first, np.eye(4))
    found = region in venue.regions and find_stance(
        site, body, upright, approach, lambda at: act_for(Doer(body, at, None, site.field), task), None, region
    )
    if not found:
        return None
    spot = found[0].spot
    area = np.reshape(first.area, (-1, 3)) * [1, 1, 0] + [0, 0, spot[2]]
    taken = join([standing_stop(spot, 0.0).held, discs(area, 0.1)])
    return Errand(prop.name, routines, Stop(spot, found[0].heading, taken, taken.grown(SHIFTING)), None)
