"""The motion completion network: dilated temporal convolutions from conditions to all frames at once."""

import torch
from torch import Tensor, nn

WIDTH = 160
DILATIONS = (1, 2, 4, 8, 12, 2, 1)  # it sees their sum of frames each way


class _Block(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(WIDTH)
        self.across_time = nn.Linear(3 * WIDTH, WIDTH)
        self.out = nn.Linear(WIDTH, WIDTH)

    def forward(self, hidden: Tensor) -> Tensor:
        # Three taps through one Linear: on a CPU this trains faster than a dilated Conv1d.
        now, gap = self.norm(hidden), self.dilation
        held = torch.cat([now[:, :1].expand(-1, gap, -1), now, now[:, -1:].expand(-1, gap, -1)], 1)
        taps = torch.cat([held[:, : -2 * gap], now, held[:, 2 * gap :]], -1)
        return hidden + self.out(nn.functional.silu(self.across_time(taps)))


class CompletionNet(nn.Module):
    mean: Tensor

    def __init__(self, conditions: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(outputs))
        self.layers = nn.Sequential(nn.Linear(conditions, WIDTH), *map(_Block, DILATIONS), nn.Linear(WIDTH, outputs))

    def forward(self, conditions: Tensor) -> Tensor:
        """(people, frames, conditions) to (people, frames, outputs)."""
        return self.mean + 0.1 * self.layers(conditions)
