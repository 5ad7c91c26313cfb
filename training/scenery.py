"""Boxes made up around captured motion, which has no scenery of its own.

They never block the route or the feet, but often stand where the performer's arms swung. Training then charges for
each hand and elbow in a box, which is how the network learns to read the local distance field.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

BOXES = 3
ROUTE_ROOM = 0.23  # metres between the route and any box
ABSENT = 100.0  # a box that would block the route is sunk this far under the floor


@dataclass(frozen=True, eq=False)
class Boxes:
    centre: Tensor  # (B, K, 3)
    heading: Tensor  # (B, K)
    half: Tensor  # (B, K, 3)

    def distances(self, points: Tensor) -> Tensor:
        """Signed, from points (B, P, 3) to each box: (B, K, P)."""
        x, y, z = (points[:, None] - self.centre[:, :, None]).unbind(-1)
        cos, sin = self.heading.cos()[..., None], self.heading.sin()[..., None]
        beyond = torch.stack([cos * x + sin * y, cos * y - sin * x, z], -1).abs() - self.half[:, :, None]
        return beyond.clamp(min=0).norm(dim=-1) + beyond.amax(-1).clamp(max=0)


def around(route: Tensor, heading: Tensor, rng: np.random.Generator) -> Boxes:
    """Walls, counters and posts beside routes (B, T, 3) that are walked along `heading` (B, T)."""
    shape = (len(route), BOXES)

    def uniform(low: float, high: float) -> Tensor:
        return torch.from_numpy(rng.uniform(low, high, shape)).float()

    rows, when = torch.arange(len(route))[:, None], torch.from_numpy(rng.integers(route.shape[1], size=shape))
    along = heading[rows, when] + torch.where(uniform(0, 1) < 0.8, uniform(-0.1, 0.1), uniform(-1.6, 1.6))
    half = torch.stack([uniform(0.2, 1.3) ** 2, uniform(0.03, 0.4), uniform(0.3, 1.1)], -1)
    aside = uniform(-1, 1).sign() * (half[..., 1] + ROUTE_ROOM + uniform(0.05, 0.55) ** 2)
    centre = route[rows, when] + torch.stack([-along.sin() * aside, along.cos() * aside, half[..., 2]], -1)
    blocking = Boxes(centre, along, half).distances(route).amin(-1) < ROUTE_ROOM
    centre[..., 2] -= ABSENT * (blocking | (uniform(0, 1) < 0.25))
    return Boxes(centre, along, half)
