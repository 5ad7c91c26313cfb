"""Train the Neural Mapper on real walks. The capture has no scenery, so obstacles are made up around each walk."""

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d

from mammos_blender.core.numeric import FPS, Floats, frames, length, runs, wrap
from mammos_blender.nets import weights
from mammos_blender.nets.mapper import LATENT, SIGHT, Mapper, conditions, draw_codes, probes
from mammos_blender.plan.routes.pacing import distances_along

from . import capture
from .fit import arguments, fit

CATEGORIES = ("walk_turn", "walk_start_stop")  # in a plain walk, performers were told to keep to a straight lane
SOURCES = (*capture.USUAL_SOURCES, "o3de")
SPACING = 0.1  # metres between the points of a trail
SHORTEST = 2.0  # metres of a walk
LONGEST_WAY = 1.2  # times the straight line; beyond it the performer was pacing about and not going anywhere
MOMENTS = 6  # taken along each walk
BOXES = 10  # tried for each walk
BATCH = 128
VEER_NOISE = 0.07  # radians that the decoder need not explain
DRAWS = 8


def trails(clips: list[capture.Clip]) -> list[Floats]:
    """Each unbroken stretch of walking as evenly spaced points (P, 2), without the sway of the steps."""
    found = []
    for clip in clips:
        path = gaussian_filter1d(clip.pose.pelvis[:, :2].astype(float), frames(0.3), axis=0, mode="nearest")
        for first, last in runs(length(np.diff(path, axis=0)) * FPS > 0.3):
            along = distances_along(path[first:last])
            if along[-1] > SHORTEST + SPACING:
                even = np.arange(0, along[-1], SPACING)
                found.append(np.stack([np.interp(even, along, axis) for axis in path[first:last].T], -1))
    return found


def draw_walk(found: list[Floats], shares: Floats, rng: np.random.Generator) -> Floats:
    """A piece of a trail that goes somewhere, mirrored half of the time."""
    while True:
        trail = found[rng.choice(len(found), p=shares)]
        count = min(round(rng.uniform(SHORTEST, SIGHT + 0.5) / SPACING), len(trail))
        first = rng.integers(len(trail) - count + 1)
        walk = trail[first : first + count]
        if (count - 1) * SPACING < LONGEST_WAY * length(walk[-1] - walk[0]):
            return walk * [1, rng.choice([-1, 1])]


def room_among_boxes(walk: Floats, points: Floats, rng: np.random.Generator) -> Floats:
    """Distances from points (..., 2) to furniture and walls that are strewn about the walk and leave it free.

    Some are put on the straight line to the goal, where they survive only if the walker went round. Some walks get
    none, so that the network also learns how people curve for no reason that it can see.
    """
    centres = walk[rng.integers(len(walk), size=BOXES)] + rng.normal(0, 1.2, (BOXES, 2))
    centres[:2] = walk[0] + rng.uniform(0.3, 0.8, (2, 1)) * (walk[-1] - walk[0]) + rng.normal(0, 0.4, (2, 2))
    halves = rng.uniform(0.1, 0.7, (BOXES, 2))
    halves[-3:, 0] = 3.0
    turns = np.exp(1j * rng.uniform(0, np.pi, BOXES))

    def distances(to: Floats) -> Floats:
        local = ((to[..., None, :] - centres) @ [1, 1j]) * turns
        return length(np.maximum(np.abs(np.stack([local.real, local.imag], -1)) - halves, 0))

    kept = (distances(walk).min(0) > rng.uniform(0.25, 0.5)) & (rng.random(BOXES) < rng.uniform(-0.2, 1.6))
    return distances(points)[..., kept].min(-1, initial=np.inf)


def examples(clips: list[capture.Clip], count: int, rng: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    """Conditions (count, MOMENTS, C) and veers (count, MOMENTS)."""
    found = trails(clips)
    metres = SPACING * np.array([len(trail) for trail in found])
    print(f"{len(found)} trails, {metres.sum():.0f} m")
    shares = metres - SHORTEST  # a long take has more walks in it
    seen, veers = [], []
    for _ in range(count):
        walk = draw_walk(found, shares / shares.sum(), rng)
        moments = np.linspace(0, len(walk) - 8, MOMENTS).astype(int)
        places, goal = walk[moments], walk[-1]
        seen.append(conditions(room_among_boxes(walk, probes(places, goal), rng), places, goal))
        veers.append(wrap(np.angle((walk[moments + 3] - places) @ [1, 1j]) - np.angle((goal - places) @ [1, 1j])))
    return torch.stack(seen), torch.tensor(np.array(veers), dtype=torch.float32)


def main() -> None:
    options = arguments(__doc__, steps=5000)
    clips, rng = capture.load(options.mocap, CATEGORIES, SOURCES), np.random.default_rng(0)
    seen, veers = examples([clip for clip in clips if not clip.held_out], 40000 if options.steps else 4000, rng)
    torch.manual_seed(0)
    net = Mapper()
    batches = np.random.default_rng(1).integers(len(seen), size=(options.steps, BATCH))

    def loss(step: int) -> torch.Tensor:
        around, truth = seen[batches[step]], veers[batches[step]]
        mean, log_variance = net.posterior(around, truth)
        guess = net(around, mean + torch.randn_like(mean) * (log_variance / 2).exp())
        divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum(-1) / 2
        return ((((guess - truth) / VEER_NOISE) ** 2).sum(-1) / 2 + divergence).mean()

    fit(net, "mapper", loss, options.steps)
    weights.load(net, "mapper")
    around, truth = examples([clip for clip in clips if clip.held_out], 2000, rng)
    codes = torch.tensor(draw_codes(rng, DRAWS, len(truth)), dtype=torch.float32)
    guesses = {
        "reconstruction": net(around, net.posterior(around, truth)[0])[None],
        "zero code": net(around, torch.zeros(len(truth), LATENT))[None],
        "baseline, straight at the goal": torch.zeros(1, *truth.shape),
        f"best of {DRAWS} drawn codes": torch.stack([net(around, code) for code in codes]),
        f"baseline, best of {DRAWS} training walks": veers[rng.integers(len(veers), size=(DRAWS, len(truth)))],
    }
    for name, guess in guesses.items():
        print(f"{name}: {(guess - truth).abs().mean(-1).min(0).values.mean().rad2deg():.1f} degrees on held-out walks")
    drawn = guesses[f"best of {DRAWS} drawn codes"]
    for name, sample in {"drawn codes": drawn, "held-out walks": truth, "training walks": veers}.items():
        print(f"spread of {name}: {sample.std().rad2deg():.1f} degrees")


if __name__ == "__main__":
    main()
