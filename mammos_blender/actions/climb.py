"""Climbing a ladder, or a wall with holds. One stands at its foot, and the climb is simulated from there."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..body.kinematics import Pose
from ..body.passage import Passage
from ..cast.types import Step
from ..core.numeric import FPS, UP, Floats, frames
from ..motion.take import Take
from ..physics.controllers.climbing import STAND_OFF, ascend, ascent_frames
from ..physics.holds import LARGEST, Wall, find_route, wall_of
from ..physics.planned_motion import Setting
from ..plan.places.candidates import Places
from ..plan.places.fitting import Fitter
from ..plan.types import Anchor, Misfit, Visit
from ..scene.floor.walkable import nearest_cell, walkable
from .action import Production
from .stand import Stand

SETTLING = frames(0.6)  # on the floor, before and after
LONGEST_SWAY = frames(2.0)  # of a pause that is simulated; a longer one plays that back and forth
OFF_FLOOR = 0.1  # metres


class Climb(Stand):
    doing = "climbing"

    def __init__(self, production: Production, who: int, number: int, step: Step) -> None:
        super().__init__(production, who, number, step)
        self._wall, self._foot = self._approach()
        self._route, self._complete = find_route(self._wall, self.body, self._foot)
        self._returns = number < len(self.person.steps) - 1  # a last step stays at the top
        self._pause = max(frames(step.least_seconds / (1 + self._returns)), 2)  # from the top to the turning point
        self.pin = tuple(self._foot.tolist())
        self.seconds = (1 + self._returns) * (SETTLING + ascent_frames(self._route) + self._pause) / FPS + 0.1

    def fit(self, fitter: Fitter, place: Places, facing: Floats) -> Anchor | Misfit:
        return super().fit(fitter, place, (self._foot - self._wall.normal)[None])

    def play(self, visit: Visit, take: Take) -> Sequence[Passage]:
        """The way down is the way up reversed: it obeys the same laws."""
        first, top = visit.start + SETTLING, ascent_frames(self._route)
        motion = self._ascent(take, first)
        sway, rows = len(motion) - 1 - top, np.arange(top + self._pause if self._returns else len(take.motion) - first)
        rows[top:] = top + sway - np.abs((rows[top:] - top) % (2 * sway) - sway)
        rows = np.concatenate([rows, rows[-2::-1], np.zeros(SETTLING, int)]) if self._returns else rows
        return [Passage(first, motion[rows], joins=(0, SETTLING), busy=self.engrossed, planted=1, gripping=1)]

    def _ascent(self, take: Take, first: int) -> Pose:
        name, scene_frame = self.step.object, self.production.constraints.scene_frame
        if not self._complete:
            height = self._wall.tops[max(self._route[-1][2:]), 2] - self._foot[2]
            frame = scene_frame(first + ascent_frames(self._route))
            problem = f'at frame {frame} the next holds of "{name}" are out of reach'
            problem += f", with a hand {height:.1f} m up" if len(self._route) > 1 else ", from the floor"
            raise self.error(problem, "Put holds at most half a metre apart, from knee height up")
        assert take.prints
        friction = self.production.story.cast.events.friction
        setting = Setting(self.body, take.motion, take.prints, self.site.field, self.person.strength, friction)
        ascent = ascend(setting, self._wall, self._route, first, min(self._pause, LONGEST_SWAY))
        if ascent.slipped:
            problem = f'at frame {scene_frame(first + len(ascent.motion))} they slip from "{name}"'
            raise self.error(problem, "Put the holds nearer together, or raise their strength")
        return ascent.motion

    def _approach(self) -> tuple[Wall, Floats]:
        """From the side that has the more room to stand."""
        site, name, names = self.site, self.step.object, [thing.name for thing in self.site.geometry.things]
        if name not in names:
            raise self.error(f'the scene has no object "{name}"', "Check its name")
        if (wall := wall_of(site.geometry, names.index(name))) is None:
            cure = f"Make each rung or hold a child of it, visible and under {LARGEST} m tall"
            raise self.error(f'"{name}" has fewer than two holds', cure)
        middle = wall.tops[wall.tops[:, 2] < wall.tops[0, 2] + 1.8].mean(0) * (1 - UP) + wall.tops[0, 2] * UP
        spots = middle + np.outer([1, -1], STAND_OFF * wall.normal)
        cells, distances = nearest_cell(site.floor, spots, walkable(site.floor))
        blocked = np.isfinite(site.field.cast(middle + 0.3 * (spots - middle) + UP, spots + UP))
        room = np.where((distances < OFF_FLOOR) & ~blocked, site.floor.clearance[cells], 0)
        if not room.any():
            problem = f'there is no floor to stand on at the foot of "{name}"'
            raise self.error(problem, "Clear a square metre in front of it")
        behind = site.field.cast(spots + UP, spots + UP + 4 * (spots - middle))
        side = int((np.where(room > 0, np.minimum(behind, 2), -1)).argmax())
        spot = np.append(spots[side, :2], site.floor.positions[cells[side], 2])
        return replace(wall, normal=wall.normal * (1 - 2 * side)), spot
