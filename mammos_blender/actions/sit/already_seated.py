"""Somebody who is seated from the start, and never gets up, needs no way in."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ...body.kinematics import Pose
from ...body.passage import Load, Passage
from ...body.skeleton import Body
from ...cast.action_table import Posture
from ...core.numeric import Floats
from ...motion.take import Take
from ...plan.poses.high_seated import high_pose
from ...plan.poses.resting_arms import rest_arms
from ...plan.poses.seated import draw_sitter
from ...plan.poses.standing import set_down, standing_pose
from ...plan.types import NO_REASON, Anchor, Misfit, Routine
from ..use.behaviors.rigid import rigid
from .chairs.access import TightSeat
from .chairs.at_table import at_table, under_hips
from .chairs.level_frames import carried, displacement, shifted
from .chairs.pulling import on_chair, resting_places
from .chairs.sliding import hands_on_lap, seated_in_place
from .chairs.types import NoRoom
from .chairs.way_in import drawn_out
from .stools.mounting import hands_at_table, is_high


@dataclass(frozen=True, eq=False)
class Settled(Routine):
    footed: bool  # on the floor or on a rung
    offset: Floats  # (4, 4) of what it moves

    def passage(self, pose: Pose, take: Take) -> Passage:
        moved = dict.fromkeys(self.moves, self.offset[None])
        return Passage(0, pose.repeated(len(take.motion)), planted=float(self.footed), resting=1.0, moved=moved)


def already_seated(tight: TightSeat, body: Body, rng: np.random.Generator) -> Anchor | Misfit:
    def anchor(pose: Pose, stand: Floats, footed: bool = True, moves: tuple[Load, ...] = ()) -> Anchor:
        hips = under_hips(pose, stand)
        upright, held = set_down(standing_pose(body, rng), hips[:3], hips[3]), shifted(hips, np.array([-0.08, 0.2]))
        offset = rigid(*displacement(tight.home, stand))
        settled = Settled(upright, 0, 0, held[:, :3], footed, offset, held=held[:, :3], moves=moves)
        return Anchor(Posture.SEATED, pose, hips[:3], float(hips[3]), routine=settled)

    field, seat = tight.site.field, tight.seat
    if not is_high(seat):
        with suppress(NoRoom):
            for pose, stand in _on_moved_chair(tight, body, rng):
                return anchor(pose, stand, moves=tight.movable.around.chair.loads)
        with suppress(NoRoom):
            sitter, _, (back, hips, *_) = seated_in_place(tight.fixed, body, rng)
            leaning = at_table(field, body, sitter := carried(sitter, back, hips), tight.fixed.table, rng)
            return anchor(hands_on_lap(body, sitter, hips[3], rng) if leaning is None else leaning, hips)
    if (perch := high_pose(field, body, seat, *draw_sitter(body, rng))) is None:
        return NO_REASON
    return anchor(hands_at_table(field, body, perch.pose, seat, rng), tight.home, perch.on_rung)


def _on_moved_chair(tight: TightSeat, body: Body, rng: np.random.Generator) -> Iterator[tuple[Pose, Floats]]:
    chair, home = tight.movable, tight.home
    sitter = on_chair(chair, body, rng).tucked
    for stand in resting_places(chair, body, sitter):
        if chair.around.lets_pass(drawn_out(home, stand, np.linspace(0, 1, 8)))[-1]:
            pose = at_table(chair.fixed, body, carried(sitter, home, stand), chair.around.table, rng)
            on_lap = carried(rest_arms(chair.own, body, sitter, home[3], rng), home, stand)
            yield on_lap if pose is None else pose, stand
