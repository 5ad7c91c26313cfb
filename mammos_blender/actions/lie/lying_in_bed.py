"""Lying on a bed or a long sofa, by way of sitting on its side."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...body.kinematics import Pose
from ...body.passage import Passage
from ...core.numeric import Floats, direction, length
from ...motion.take import Take
from ...plan.places.candidates import Places, joined, under_pin
from ...plan.places.fitting import Fitter
from ...plan.poses.lying import lying_pose, sides_for
from ...plan.poses.resting_arms import rest_arms
from ...plan.poses.seated import smallness
from ...plan.types import NO_REASON, RECLINE, RISE, Anchor, Misfit, Routine, Visit
from ...scene.types import Bed
from ..sit.bracing import braced
from ..sit.seats import sitting_places
from ..sit.sitting import Sit
from ..sit.stools.mounting import Hitch, Mount
from ..sit.ways_on import sat_down
from .bedside import bed_move
from .lying_down import recline, rise
from .turning_over import napping, naps, turn_over

ON_BED = 0.1  # metres by which a pin may lie beside the mattress
Kind = TypeVar("Kind", bound=Routine)


class Lie(Sit):
    thing, things = "bed or long sofa", "beds"
    scarcity = 2
    recognised = "a bed with a pillow or headboard"

    def places(self) -> Places:
        beds = [bed for bed in self.site.beds if self.pin is None or _lies_on(np.array(self.pin), bed)]
        sides = [sitting_places(self.site, sides_for(bed, self.body), bed) for bed in beds]
        if not any(map(len, sides)):
            raise self.nowhere(bool(beds))
        places = self.low_enough(joined(sides))
        if self.pin is None:
            return places
        return places.near_pin(length((places.footprint[:, -2] - self.pin)[:, :2]), np.ones(len(places), bool))

    def fit(self, fitter: Fitter, place: Places, facing: Floats) -> Anchor | Misfit:
        def lying_back(rng: np.random.Generator) -> Anchor | Misfit:
            side, seated = place.seat[0], sat_down(fitter, place, float(place.seat[0].heading), rng)
            if not isinstance(seated, Anchor) and smallness(self.body) < 1:
                seated = Mount(side, side, side.edge, place.spot[0]).fit(self.site, self.body, rng)
            if not isinstance(seated, Anchor):
                return seated
            seated = replace(seated, routine=seated.routine and _longer(seated.routine, RECLINE, RISE))
            perch = rest_arms(self.site.field, self.body, seated.pose, seated.heading, rng)
            pose = lying_pose(self.site, self.body, place.bed[0], perch, self.pin)
            return NO_REASON if pose is None else replace(seated, posture=self.posture, pose=pose, perch=perch)

        return fitter.habit(place.seat[0], place, (self.posture, self.pin), lying_back)

    @property
    def misfit(self) -> Misfit:
        problem = f"no bed {self.where} lets this person sit on its side and lie back"
        return Misfit(problem, "Provide a clear bed at most 0.65 m high with half a metre of floor beside it")

    def settle(self, halt: Visit, take: Take) -> Sequence[Passage]:
        ends = self.site, self.body, _perch_of(halt), halt.anchor.pose
        moves = [(halt.start, halt.anchor.pose.repeated(halt.end - halt.start + 1))]
        moves += [(halt.start - RECLINE, recline(*ends, RECLINE + 1))] if halt.arrive < halt.start else []
        moves += [(halt.end, rise(*ends, RISE + 1))] if halt.end < halt.leave else []
        return [
            *self._perching(halt, take),
            *(Passage(*move, joins=(0, 0), planted=0, on_foot=False) for move in moves),
        ]

    def _perching(self, halt: Visit, take: Take) -> Sequence[Passage]:
        if not isinstance(routine := halt.anchor.routine, Hitch):
            return braced(halt, take)
        start, end = max(halt.start - RECLINE, halt.arrive), min(halt.end + RISE, halt.leave)
        settled = replace(routine.settled, pose=_perch_of(halt))
        anchor = replace(halt.anchor, routine=replace(_longer(routine, -RECLINE, -RISE), settled=settled))
        return super().settle(replace(halt, anchor=anchor, start=start, end=end), take)

    def stir(self, visit: Visit, take: Take, amount: float, rng: np.random.Generator) -> Sequence[Passage]:
        """Whoever has nobody to talk to and nothing to look at sleeps."""
        awake = self.step.interaction is not None or self.step.look_at or take.busy[visit.start : visit.end].any()
        if awake or not (spans := list(naps(visit, len(take.motion), amount, rng))):
            return ()
        move = bed_move(self.site, self.body, _perch_of(visit), visit.anchor.pose, 2)
        turn = None if move.bed.sofa else turn_over(self.site.field, move)
        return () if turn is None else [napping(take, turn, *span) for span in spans]


def _perch_of(visit: Visit) -> Pose:
    assert visit.anchor.perch is not None
    return visit.anchor.perch


def _longer(routine: Kind, settling: int, leaving: int) -> Kind:
    return replace(routine, settling=routine.settling + settling, leaving=routine.leaving + leaving)


def _lies_on(pin: Floats, bed: Bed) -> bool:
    offsets = np.abs(direction(bed.heading + np.array([0, np.pi / 2])) @ (pin - bed.centre))
    return bool((offsets < np.array([bed.length, bed.width]) / 2 + ON_BED).all() and under_pin(pin, bed.centre[2]))
