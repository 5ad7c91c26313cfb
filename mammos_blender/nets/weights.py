"""Loading the trained weights."""

from typing import TypeVar

import torch

from .model_folder import FOLDER

Net = TypeVar("Net", bound=torch.nn.Module)


def load(net: Net, name: str) -> Net:
    """Fill `net` from `models/NAME.pt`, ready for inference."""
    net.load_state_dict(torch.load(FOLDER / f"{name}.pt", map_location="cpu", weights_only=True))
    return net.eval().requires_grad_(False)
