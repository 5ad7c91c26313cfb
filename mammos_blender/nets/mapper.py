"""The Neural Mapper: a conditional variational autoencoder of the way a walker heads, given what is around them."""

from functools import cache

import numpy as np
import torch
from torch import nn

from ..core.numeric import Floats, length
from . import weights

LATENT = 2
BOLDNESS, BOLDEST = 1.5, 2.0  # the spread of codes that gives that of real walks, and beyond which routes look aimless
SIGHT = 5.0  # metres ahead, at the most, of the point that a walker makes for
BLOCKED = 0.2  # metres of room under which a place counts as occupied
_HIDDEN = 96
# Where occupancy is read, in metres towards the goal and to the left of it.
_PROBES = (np.arange(-1, 7)[:, None] * 0.35 + 1j * np.arange(-4, 5) * 0.35).ravel()
_CONDITIONS = len(_PROBES) + 1


def probes(places: Floats, goals: Floats) -> Floats:
    """(..., probes, 2) where occupancy is read round walkers at `places` (..., 2), turned towards their goals."""
    bearing = np.exp(1j * np.angle((goals - places) @ [1, 1j]))
    turned = bearing[..., None] * _PROBES
    return places[..., None, :] + np.stack([turned.real, turned.imag], -1)


def conditions(room: Floats, places: Floats, goals: Floats) -> torch.Tensor:
    """What the network sees, from the room (..., probes) at the probes."""
    seen = np.concatenate([room < BLOCKED, length(goals - places)[..., None] / SIGHT], -1)
    return torch.tensor(seen, dtype=torch.float32)


def draw_codes(rng: np.random.Generator, *shape: int) -> Floats:
    return np.clip(BOLDNESS * rng.standard_normal((*shape, LATENT)), -BOLDEST, BOLDEST)


def _layers(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, _HIDDEN), nn.SiLU(), nn.Linear(_HIDDEN, _HIDDEN), nn.SiLU(), nn.Linear(_HIDDEN, outputs)
    )


class Mapper(nn.Module):
    """A veer is the angle from the goal's direction to the walker's, in radians to the left.

    One code stands for a whole walk, so that a route keeps its character instead of wobbling from cell to cell.
    """

    def __init__(self) -> None:
        super().__init__()
        self.encoder = _layers(_CONDITIONS + 1, 2 * LATENT)
        self.decoder = _layers(_CONDITIONS + LATENT, 1)

    def posterior(self, seen: torch.Tensor, veers: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The code's mean and log variance, from the conditions (..., K, C) and veers (..., K) along one walk."""
        both = self.encoder(torch.cat([seen, 5 * veers[..., None]], -1)).mean(-2)
        return both[..., :LATENT], both[..., LATENT:]

    def forward(self, seen: torch.Tensor, latent: torch.Tensor) -> torch.Tensor:
        """The veers (..., K) for conditions (..., K, C) and a code (..., LATENT)."""
        return self.decoder(torch.cat([seen, latent[..., None, :].expand(*seen.shape[:-1], -1)], -1))[..., 0]

    def veers(self, seen: torch.Tensor, latent: Floats) -> Floats:
        return self(seen, torch.tensor(latent, dtype=torch.float32)).detach().double().numpy()


@cache
def mapper() -> Mapper:
    return weights.load(Mapper(), "mapper")
