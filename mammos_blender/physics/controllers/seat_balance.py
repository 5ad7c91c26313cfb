"""Balance on a seat: the hips stay, and the trunk does the rest."""

import numpy as np

from ...body.rotations import facing, heading_of
from ...core.numeric import UP, Floats, length
from ..dynamics import Dynamics
from ..solver import Contact, Task, Wish, spring
from .balance import Balance

SEAT = np.array([(x, y, -0.12) for x in (-0.14, 0.14) for y in (0.16, -0.2)])  # metres from the pelvis, to its corners
SEAT_WEIGHT, SEAT_RATE = 300.0, 25.0
SETTLED = 0.03  # metres between the centre of mass and the planned one


class SeatBalance(Balance):
    def on_plan(self, time: float) -> bool:
        return bool(length(self.escape) < SETTLED)

    def strayed(self, time: float) -> Floats:
        """Nothing: the prints are where one stood to sit, which at a table is far from the feet."""
        return np.zeros((2, 4))

    def wishes(self, state: Dynamics, time: float) -> list[Wish]:
        planned, pelvis = self.script.joints(time), state.point(0, np.zeros(3))
        self.escape = (state.centre_of_mass().value - self.script.centre_of_mass(time))[:2]
        corners = SEAT @ facing(heading_of(planned.orientations[0])).T @ state.orientation(0)
        wishes: list[Wish] = [Task(pelvis, spring(pelvis, planned.positions[0], SEAT_RATE), SEAT_WEIGHT)]
        wishes += [Contact(state.point(0, corner), UP, self.script.setting.friction) for corner in corners]
        for foot in self.feet:
            ankle, turn = state.point(foot.joint, np.zeros(3)), state.turn(foot.joint)
            wishes.append(Task(ankle, spring(ankle, planned.positions[foot.joint], SEAT_RATE), SEAT_WEIGHT))
            wishes.append(Task(turn, spring(turn, planned.orientations[foot.joint], SEAT_RATE), 1.0))
            if foot.flat[2] - foot.place[2] < 0.02:  # on a stool the feet may hang
                wishes += foot.contacts(state)
        return wishes
