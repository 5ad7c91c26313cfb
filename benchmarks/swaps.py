"""Twenty people swap sides through a door and through a corridor: the timeline beside ORCA, as `pyrvo` has it.

python -m benchmarks.swaps [--seeds 20]
"""

import argparse
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np
import pyrvo
from scipy.spatial.distance import pdist

from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.body.kinematics import Pose
from mammos_blender.body.rotations import facing
from mammos_blender.body.skeleton import JOINTS, Body
from mammos_blender.cast.action_table import Posture
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.compiled import load_kernels
from mammos_blender.core.errors import StepError
from mammos_blender.core.numeric import FPS, UP, Floats, length, unit
from mammos_blender.core.seeds import Seeds
from mammos_blender.plan.floor.traffic import UPRIGHT
from mammos_blender.plan.routes.pacing import cruising_pace
from mammos_blender.plan.types import Anchor, Plan, PlanOptions
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Geometry, Site

from .stages import scheduled

SIDE = 10  # people in each room
ROOM = (7.0, 8.0)  # metres along the way and across it
HEIGHT, WALL = 2.6, 0.1  # metres
OFF_WALLS, OFF_MOUTH, APART = 0.7, 2.0, 1.1  # metres that people begin from the walls, the opening and each other
HOLD = 2.0  # seconds before anybody may move
ARRIVED = 0.2  # metres from one's goal
GIVING_UP = 180.0  # seconds of story
# ORCA's neighbour distance in metres, its count of neighbours, and its horizons in seconds for people and for walls.
ORCA = (3.0, 10, 1.0, 0.5)
SHOULDERS = 0.22  # metres: a radius that leaves out the arms, with which two can pass in the door
JITTER = 0.05  # m/s added to ORCA's wished velocities, which breaks ties
LEAD = 0.6  # metres before and after the opening, at which ORCA's waypoints lie
_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


@dataclass(frozen=True)
class Layout:
    """Two rooms along X, joined at the origin."""

    name: str
    width: float  # metres
    depth: float

    @property
    def walls(self) -> list[tuple[float, float, float, float]]:
        """The least x and y of each, and the greatest."""
        x, y, mouth, jamb = self.depth / 2 + ROOM[0], ROOM[1] / 2, self.depth / 2, self.width / 2
        shell = [(-x - WALL, -y, -x, y), (x, -y, x + WALL, y), (-x, -y - WALL, x, -y), (-x, y, x, y + WALL)]
        return [*shell, (-mouth, -y, mouth, -jamb), (-mouth, jamb, mouth, y)]

    def geometry(self) -> Geometry:
        x, y = self.depth / 2 + ROOM[0] + WALL, ROOM[1] / 2 + WALL
        boxes = [((-x, x), (-y, y), (-WALL, 0)), *(((a, c), (b, d), (0, HEIGHT)) for a, b, c, d in self.walls)]
        faces = np.concatenate([_QUADS[:, [0, 1, 2]], _QUADS[:, [0, 2, 3]]])
        vertices = np.array([corner for box in boxes for corner in product(*box)], float)
        return Geometry(vertices, np.concatenate([faces + 8 * number for number in range(len(boxes))]))


DOOR, CORRIDOR = Layout("0.9 m door", 0.9, WALL), Layout("1.2 m by 5 m corridor", 1.2, 5.0)


@dataclass(frozen=True)
class Row:
    layout: str
    planner: str
    seeds: int
    succeeded: int  # seeds in which everybody arrived
    arrivals: float  # people, as a mean over the seeds
    closest: float  # metres between two centres, the least in any seed
    story: float  # seconds until the last arrival, as a mean over the seeds that succeeded
    compute: float  # CPU seconds a seed


def places(layout: Layout, seed: int) -> tuple[Floats, Floats]:
    """Starts and goals (2 * SIDE, 3). Each goal is where somebody on the other side begins."""
    rng, starts = np.random.default_rng(seed), list[Floats]()
    for side in (-1, 1):
        spots: list[Floats] = []
        while len(spots) < SIDE:
            spot = rng.uniform(
                (OFF_MOUTH, OFF_WALLS - ROOM[1] / 2, 0), (ROOM[0] - OFF_WALLS, ROOM[1] / 2 - OFF_WALLS, 0)
            )
            spots += [spot] * all(length(spot - other) > APART for other in spots)
        starts += [(spot + np.array([layout.depth / 2, 0, 0])) * [side, 1, 1] for spot in spots]
    return np.array(starts), np.array(starts)[np.append(SIDE + rng.permutation(SIDE), rng.permutation(SIDE))]


def cast_of(starts: Floats, goals: Floats) -> Cast:
    steps = [
        tuple(Step("stand", at=tuple(spot)) for spot in pair)
        for pair in zip(starts.tolist(), goals.tolist(), strict=True)
    ]
    return Cast(tuple(Person(f"P{who + 1}", each) for who, each in enumerate(steps)))


@cache
def _scene(layout: Layout) -> Site:
    return survey(layout.geometry())


@cache
def _body() -> Body:
    return make_figure(np.random.default_rng(0)).body


def _standing(spot: Floats, heading: float) -> Anchor:
    rotations = np.tile(np.eye(3), (len(JOINTS), 1, 1))
    rotations[0] = facing(heading)
    return Anchor(Posture.STANDING, Pose(spot + 0.9 * UP, rotations), spot, heading)


def plan_swap(layout: Layout, starts: Floats, goals: Floats, seed: int) -> Plan:
    headings = np.where(starts[:, 0] < 0, 0, np.pi)
    anchors = [
        [_standing(start, way), _standing(goal, way)] for start, goal, way in zip(starts, goals, headings, strict=True)
    ]
    return scheduled(_scene(layout), cast_of(starts, goals), [_body()] * len(starts), anchors, PlanOptions(Seeds(seed)))


def _timeline(layout: Layout, starts: Floats, goals: Floats, seed: int) -> Floats:
    """(T, people, 2), as from `_orca`. In a refused story nobody moves."""
    try:
        return np.stack([way.position[:, :2] for way in plan_swap(layout, starts, goals, seed).itineraries], 1)
    except StepError:
        return starts[None, :, :2]


def _orca(layout: Layout, starts: Floats, goals: Floats, seed: int, radius: float) -> Floats:
    """With the timeline's paces and first hold. Each makes for the opening's near end, its far end, and their goal."""
    rng, simulator = np.random.default_rng(seed), pyrvo.RVOSimulator()
    simulator.set_time_step(1 / FPS)
    paces = np.array(
        [cruising_pace(_body(), Seeds(seed).random("pace", p.name)) for p in cast_of(starts, goals).people]
    )
    for start, pace in zip(starts[:, :2].tolist(), paces, strict=True):
        simulator.add_agent(start, *ORCA, radius, pace)
    for a, b, c, d in layout.walls:
        simulator.add_obstacle([(a, b), (c, b), (c, d), (a, d)])  # counter-clockwise
    simulator.process_obstacles()
    track, goals, agents = [starts[:, :2]] * round(HOLD * FPS), goals[:, :2], range(len(starts))
    while len(track) < GIVING_UP * FPS and (length(track[-1] - goals) > ARRIVED).any():
        ahead = _waypoints(layout, track[-1], goals) - track[-1]
        wished = unit(ahead) * np.minimum(paces, 2 * length(goals - track[-1]))[:, None]
        for agent, velocity in enumerate((wished + rng.normal(0, JITTER, wished.shape)).tolist()):
            simulator.set_agent_pref_velocity(agent, velocity)
        simulator.do_step()
        track.append(np.array([simulator.get_agent_position(agent).to_tuple() for agent in agents]))
    return np.array(track)


def _waypoints(layout: Layout, now: Floats, goals: Floats) -> Floats:
    """Chosen afresh in each step, so that whoever is pushed back or aside finds the opening again."""
    way, mouth = np.sign(goals[:, 0]), layout.depth / 2
    gone = way * now[:, 0]
    lined_up = (gone > -mouth) | ((gone > -mouth - 2 * LEAD) & (np.abs(now[:, 1]) < layout.width / 2))
    ends = np.column_stack([way * np.where(lined_up, 1, -1) * (mouth + LEAD), np.zeros(len(now))])
    return np.where((gone > mouth + LEAD / 2)[:, None], goals, ends)


PLANNERS: dict[str, Callable[[Layout, Floats, Floats, int], Floats]] = {
    "Timeline": _timeline,
    **{f"ORCA, radius {radius} m": partial(_orca, radius=radius) for radius in (UPRIGHT, SHOULDERS)},
}


def swap_rows(seeds: int = 20) -> list[Row]:
    """Reading the rooms and loading the planner are not timed."""
    load_kernels()
    rows = []
    for layout, (name, planner) in product((DOOR, CORRIDOR), PLANNERS.items()):
        starts, goals = places(layout, 0)
        _timeline(layout, starts[:1], goals[:1], 0)
        arrivals, closest, stories, seconds = [], [], [], 0.0
        for seed in range(seeds):
            starts, goals = places(layout, seed)
            began = time.process_time()
            track = planner(layout, starts, goals, seed)
            seconds += time.process_time() - began
            there = length(track - goals[:, :2]) <= ARRIVED
            arrivals.append(there[-1].sum())
            closest.append(min(pdist(frame).min() for frame in track))
            stories += [there.all(1).argmax() / FPS] * bool(there[-1].all())
        story = float(np.mean(stories)) if stories else np.nan
        rows.append(
            Row(layout.name, name, seeds, len(stories), np.mean(arrivals), min(closest), story, seconds / seeds)
        )
    return rows


def table(rows: Sequence[Row]) -> str:
    lines = ["| Opening | Planner | Seeds with all through | Arrivals | Closest pass | Story | Compute |"]
    lines.append("| --- " * 7 + "|")
    for row in rows:
        story = f"{row.story:.0f} s" if row.succeeded else "-"
        figures = f"{row.arrivals:.1f} of {2 * SIDE} | {row.closest:.2f} m | {story} | {row.compute:.2f} s"
        lines.append(f"| {row.layout} | {row.planner} | {row.succeeded} of {row.seeds} | {figures} |")
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    print(table(swap_rows(parser.parse_args().seeds)))
