"""Pushes, throws and their cost: `python -m benchmarks.reactions [pushes] [throws]`."""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mammos_blender.body.kinematics import forward
from mammos_blender.body.skeleton import JOINT
from mammos_blender.cast.events import Hazard, HazardPath
from mammos_blender.core.numeric import FPS, UP, direction, frames
from mammos_blender.physics.controllers.dodge import gaps, threats
from mammos_blender.physics.controllers.pushes import Shove
from mammos_blender.physics.dynamics import GRAVITY
from mammos_blender.physics.planned_motion import Setting
from mammos_blender.physics.reacting import Episode, react

from .subjects import hall, sheet, subject

BEARINGS = range(0, 360, 45)  # degrees from straight ahead, to the left
PUSHED, SECONDS = 4.0, 0.2
RUNG = 20.0  # N s between the impulses that are tried
WALL = 0.75  # metres from the pelvis
BALL = 0.11  # metres


def pushed(setting: Setting, degrees: float, impulse: float, when: float = PUSHED) -> Episode:
    return react(setting, [Shove(when, SECONDS, impulse / SECONDS * direction(np.radians(degrees)))])


def walled(setting: Setting, degrees: float) -> Setting:
    way, along = direction(np.radians([degrees, degrees + 90]))
    return replace(setting, scenery=hall(sheet(tuple(WALL * way - 2 * along), tuple(4 * along), (0, 0, 2.5))))


def largest(survives: Callable[[float], bool], least: float = 0.0, rung: float = RUNG) -> float:
    """Going up, the last impulse before the first that is not survived."""
    impulse = least
    while impulse < 300 and survives(impulse + rung):
        impulse += rung
    return impulse


def limits(degrees: float) -> dict[str, float]:
    standing, walking = subject(0, False), subject(0, True)

    def stays_up(setting: Setting, steps: float = np.inf, when: float = PUSHED) -> float:
        def survives(impulse: float) -> bool:
            reaction = pushed(setting, degrees, impulse, when).reaction
            return not reaction.fallen and reaction.steps <= steps

        return largest(survives, rung=RUNG if steps else RUNG / 2)

    return {
        "sway": stays_up(standing, steps=0),
        "steps": stays_up(standing),
        "wall, feet still": stays_up(walled(standing, degrees), steps=0),
        "wall": stays_up(walled(standing, degrees)),
        "friction 0.1": stays_up(replace(standing, friction=0.1)),
        "strength 0.5": stays_up(replace(standing, strength=0.5)),
        "walking, left foot down": stays_up(walking, when=float(walking.prints[0].plant[3]) / FPS + 0.2),
        "walking, right foot down": stays_up(walking, when=float(walking.prints[1].plant[3]) / FPS + 0.2),
    }


def throw(seed: int) -> tuple[Setting, HazardPath]:
    """A ball at the head or the trunk, from any side at 4 to 12 m/s. Every fourth person is walking."""
    rng = np.random.default_rng(seed)
    setting, due = subject(seed % 5, seed % 4 == 3), frames(rng.uniform(4, 5))
    joints = forward(setting.body.rest, setting.motion[due]).positions
    low, high = joints[JOINT["spine1"]], joints[JOINT["head"]] + 0.1 * UP
    target = low + rng.uniform() * (high - low) + rng.normal(0, 0.04, 3)
    velocity = rng.uniform(4, 12) * direction(rng.uniform(0, 2 * np.pi)) - rng.uniform(0, 2) * UP
    times = (np.arange(due + FPS) - due).clip(-FPS)[:, None] / FPS
    return setting, HazardPath((target + velocity * times - GRAVITY / 2 * times**2 * UP)[:, None], np.array([BALL]))


def dodged(seed: int) -> tuple[float, Episode]:
    """The least gap between the ball and any of the skin."""
    (setting, flight), hazard = throw(seed), Hazard("Ball")
    episode = react(setting, threats(setting.body, setting.motion, hazard, flight))
    return float(gaps(setting.body, episode.after.motion, hazard, flight).min()), episode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["pushes", "throws"])
    parts = parser.parse_args().parts
    if "pushes" in parts:
        for number, degrees in enumerate(BEARINGS):
            found = limits(degrees)
            if not number:
                print("| Largest impulse in N s, towards |", " | ".join(found), "|")
            print(f"| {degrees} degrees |", " | ".join(f"{each:.0f}" for each in found.values()), "|", flush=True)
    if "throws" in parts:
        for seed in range(20):
            throw(seed)  # the people's own walks are not timed
        began = time.process_time()
        results = [dodged(seed) for seed in range(100)]
        seconds = sum(len(episode.frames) for _, episode in results) / FPS
        print(f"{sum(gap > 0 for gap, _ in results)} of {len(results)} throws miss")
        print(
            f"{(time.process_time() - began) / seconds:.2f} CPU seconds for each second of reaction, all tries counted"
        )


if __name__ == "__main__":
    main()
