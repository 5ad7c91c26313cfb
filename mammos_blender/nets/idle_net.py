"""Two conditional variational autoencoders: how a waiting body is carried, and how it sways and changes posture.

A carriage is a few numbers that mean the same on every build. Angles are rotation vectors, for a person who faces -Y.
"""

from enum import IntEnum
from functools import cache

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from ..core.numeric import Floats
from . import weights

CHEST, HIP_TURN, HEAD = slice(0, 3), slice(3, 4), slice(4, 7)  # the head's turn is from the chest
COLLARS = slice(7, 11)  # each about Y and Z
SHIFT, STANCE = slice(11, 13), slice(13, 15)  # metres: hips from between the ankles, and left ankle from right
WRISTS = (slice(15, 18), slice(18, 21))  # metres from the shoulder, in the chest's axes
ELBOWS = (slice(21, 24), slice(24, 27))
CHANNELS = 27
ARM, LEG = 0.5, 0.83  # metres: the limbs that those lengths are for
MOVER = np.repeat([0, 1, 2, 1, 2], [15, 3, 3, 3, 3])  # what moves each channel: the body, the left arm or the right

SECONDS, SAMPLES, WAVES = 2.4, 25, 6  # of a movement
POSTURE_LATENT, MOVEMENT_LATENT = 8, 20
_HIDDEN = 128


class Hand(IntEnum):
    """Where a hand is kept."""

    DOWN = 0  # hanging, or on the lap or the table
    HIP = 1
    POCKET = 2
    BEHIND = 3
    CLASPED = 4
    FOLDED = 5
    CHIN = 6


LABELS = 2 * len(Hand) + 3


def label(seated: ArrayLike, left: ArrayLike, right: ArrayLike, side: ArrayLike, lean: ArrayLike) -> Floats:
    """(..., LABELS). `side` is 1 with the weight on the left and -1 on the right; `lean` is 1 forward and -1 back."""
    hands = [np.equal.outer(hand, np.arange(len(Hand))) for hand in (left, right)]
    return np.concatenate([*hands, np.stack([np.asarray(each) for each in (seated, side, lean)], -1)], -1).astype(float)


def waves(times: Floats) -> Floats:
    """(..., WAVES) at shares of a movement. All are zero at both of its ends."""
    return np.sin(np.pi * times[..., None] * np.arange(1, WAVES + 1))


class Cvae(nn.Module):
    def __init__(self, given: int, values: int, latent: int) -> None:
        super().__init__()
        self.encoder, self.decoder = (
            nn.Sequential(
                nn.Linear(given + inputs, _HIDDEN),
                nn.SiLU(),
                nn.Linear(_HIDDEN, _HIDDEN),
                nn.SiLU(),
                nn.Linear(_HIDDEN, outputs),
            )
            for inputs, outputs in ((values, 2 * latent), (latent, values))
        )

    def posterior(self, given: torch.Tensor, values: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """The code's mean and log variance."""
        return tuple(self.encoder(torch.cat([given, values], -1)).chunk(2, -1))

    def forward(self, given: torch.Tensor, code: torch.Tensor) -> torch.Tensor:
        return self.decoder(torch.cat([given, code], -1))  # type: ignore[no-any-return]


class IdleNet(nn.Module):
    """Both priors are the standard normal.

    A movement is each mover's progress from one carriage to another, and a detour from that straight way. Within a
    posture there is only the detour, which is the body's sway.
    """

    mean: torch.Tensor
    spread: torch.Tensor
    detour_spread: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(CHANNELS))
        self.register_buffer("spread", torch.ones(CHANNELS))
        self.register_buffer("detour_spread", torch.ones(2, CHANNELS))  # in a sway, and in a change
        self.posture = Cvae(LABELS, CHANNELS, POSTURE_LATENT)
        self.movement = Cvae(2 * CHANNELS + 2, 3 * (SAMPLES - 1) + WAVES * CHANNELS, MOVEMENT_LATENT)

    def ends(self, start: Floats, end: Floats, seated: ArrayLike, changing: bool) -> torch.Tensor:
        """What a movement is given, from (N, CHANNELS) carriages."""
        flags = np.column_stack([np.broadcast_to(flag, len(start)) for flag in (seated, changing)])
        return torch.cat(
            [(tensor(start) - self.mean) / self.spread, tensor(end - start) / self.spread, tensor(flags)], 1
        )

    def unpacked(self, values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Progress (N, SAMPLES - 1, 3), which only ever rises, and the waves' sizes (N, WAVES, CHANNELS) in spreads."""
        speeds, sizes = values.split([3 * (SAMPLES - 1), WAVES * CHANNELS], 1)
        return speeds.unflatten(1, (-1, 3)).softmax(1).cumsum(1), sizes.unflatten(1, (WAVES, -1))

    @torch.no_grad()
    def carriage(self, labels: Floats, code: Floats) -> Floats:
        """(..., CHANNELS)"""
        return (self.mean + self.spread * self.posture(tensor(labels), tensor(code))).double().numpy()  # type: ignore[no-any-return]

    @torch.no_grad()
    def move(self, start: Floats, end: Floats, seated: bool, changing: bool, code: Floats) -> tuple[Floats, Floats]:
        """Progress (N, SAMPLES, 3) from 0 to 1, and the detour as the sizes (N, WAVES, CHANNELS) of `waves`."""
        progress, sizes = self.unpacked(self.movement(self.ends(start, end, seated, changing), tensor(code)))
        progress = nn.functional.pad(progress, (0, 0, 1, 0))
        return progress.double().numpy(), (sizes * self.detour_spread[int(changing)]).double().numpy()


def tensor(values: Floats) -> torch.Tensor:
    return torch.tensor(np.array(values), dtype=torch.float32)


@cache
def idle_net() -> IdleNet:
    return weights.load(IdleNet(), "idle")
