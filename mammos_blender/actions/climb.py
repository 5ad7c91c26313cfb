"""The `climb` step. The planner sees somebody stand at the foot of the wall, and the climb is played in that time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.kinematics import Pose
from ..body.skeleton import Body
from ..cast.types import Cast, Step
from ..core.errors import StepError
from ..core.numeric import FPS, UP, Floats, ease, frames
from ..job.shot_constraints import ShotConstraints
from ..physics.controllers.climbing import STAND_OFF, ascend, ascent_frames
from ..physics.holds import LARGEST, Stance, Wall, find_route, wall_of
from ..physics.planned_motion import Setting
from ..scene.floor.walkable import nearest_cell, walkable
from ..scene.types import Site

SETTLING = frames(0.6)  # on the floor, before and after
LONGEST_SWAY = frames(2.0)  # of a pause that is simulated; a longer one plays that back and forth
OFF_FLOOR = 0.1  # metres


@dataclass(frozen=True, eq=False)
class Outing:
    name: str  # the person's
    number: int  # of their step
    step: Step
    wall: Wall
    route: list[Stance]
    complete: bool
    returns: bool  # a last step stays at the top

    @property
    def pause(self) -> int:
        """Frames from reaching the top to the turning point."""
        return max(frames(self.step.least_seconds / (1 + self.returns)), 2)

    def error(self, problem: str, cure: str) -> StepError:
        return StepError(self.name, self.number, "climb", problem, cure)


def stage_climbs(site: Site, cast: Cast, bodies: Sequence[Body]) -> tuple[Cast, list[list[Outing]]]:
    """The cast as the planner should see it, and each person's climbs."""
    people, outings = [], list[list[Outing]]()
    for person, body in zip(cast.people, bodies, strict=True):
        steps = list(person.steps)
        outings.append([])
        for number, step in enumerate(person.steps):
            if step.action == "climb":
                wall, spot = _approach(site, step, person.name, number)
                outing = Outing(person.name, number, step, wall, *find_route(wall, body, spot), number < len(steps) - 1)
                seconds = (1 + outing.returns) * (SETTLING + ascent_frames(outing.route) + outing.pause) / FPS + 0.1
                at, face = (tuple(point.tolist()) for point in (spot, spot - wall.normal))
                steps[number] = replace(step, action="stand", object=None, seconds=seconds, at=at, face=face)
                outings[-1].append(outing)
        people.append(replace(person, steps=tuple(steps)))
    return replace(cast, people=tuple(people)), outings


def _approach(site: Site, step: Step, name: str, number: int) -> tuple[Wall, Floats]:
    """From the side that has the more room to stand."""
    names = [thing.name for thing in site.geometry.things]
    if step.object not in names:
        raise StepError(name, number, "climb", f'the scene has no object "{step.object}"', "Check its name")
    if (wall := wall_of(site.geometry, names.index(step.object))) is None:
        cure = f"Make each rung or hold a child of it, visible and under {LARGEST} m tall"
        raise StepError(name, number, "climb", f'"{step.object}" has fewer than two holds', cure)
    middle = wall.tops[wall.tops[:, 2] < wall.tops[0, 2] + 1.8].mean(0) * (1 - UP) + wall.tops[0, 2] * UP
    spots = middle + np.outer([1, -1], STAND_OFF * wall.normal)
    cells, distances = nearest_cell(site.floor, spots, walkable(site.floor))
    blocked = np.isfinite(site.field.cast(middle + 0.3 * (spots - middle) + UP, spots + UP))
    room = np.where((distances < OFF_FLOOR) & ~blocked, site.floor.clearance[cells], 0)
    if not room.any():
        problem = f'there is no floor to stand on at the foot of "{step.object}"'
        raise StepError(name, number, "climb", problem, "Clear a square metre in front of it")
    behind = site.field.cast(spots + UP, spots + UP + 4 * (spots - middle))
    side = int((np.where(room > 0, np.minimum(behind, 2), -1)).argmax())
    spot = np.append(spots[side, :2], site.floor.positions[cells[side], 2])
    return replace(wall, normal=wall.normal * (1 - 2 * side)), spot


def climbed(setting: Setting, outing: Outing, arrival: int, constraints: ShotConstraints) -> Setting:
    """With the climb in the motion. The way down is the way up reversed: it obeys the same laws."""
    first, top = arrival + SETTLING, ascent_frames(outing.route)
    if not outing.complete:
        height = outing.wall.tops[max(outing.route[-1][2:]), 2] - setting.prints[0].position[:, 2].min()
        frame = constraints.scene_frame(first + top)
        problem = f'at frame {frame} the next holds of "{outing.step.object}" are out of reach'
        problem += f", with a hand {height:.1f} m up" if len(outing.route) > 1 else ", from the floor"
        raise outing.error(problem, "Put holds at most half a metre apart, from knee height up")
    ascent = ascend(setting, outing.wall, outing.route, first, min(outing.pause, LONGEST_SWAY))
    if ascent.slipped:
        problem = (
            f'at frame {constraints.scene_frame(first + len(ascent.motion))} they slip from "{outing.step.object}"'
        )
        raise outing.error(problem, "Put the holds nearer together, or raise their strength")
    count = top + outing.pause if outing.returns else len(setting.motion) - first
    sway = len(ascent.motion) - 1 - top
    rows = np.arange(count)
    rows[top:] = top + sway - np.abs((rows[top:] - top) % (2 * sway) - sway)
    rows = np.concatenate([rows, rows[-2::-1], np.zeros(SETTLING, int)]) if outing.returns else rows
    span = slice(first, first + len(rows))
    share = ease(np.arange(len(rows))[::-1], SETTLING, 0) * outing.returns
    part = ascent.motion[rows].towards(setting.motion[span], share)
    motion = Pose(setting.motion.pelvis.copy(), setting.motion.rotations.copy())
    motion.paste(span, part)
    return replace(setting, motion=motion)
