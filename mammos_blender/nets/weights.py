"""Finding and loading the trained weights."""

from pathlib import Path
from typing import TypeVar

import torch

Net = TypeVar("Net", bound=torch.nn.Module)

_PACKAGE = Path(__file__).parents[1]
# A wheel or an extension has the weights inside the package; a checkout has them beside it.
FOLDER = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"


def load(net: Net, name: str) -> Net:
    """Fill `net` from `models/NAME.pt`, ready for inference."""
    net.load_state_dict(torch.load(FOLDER / f"{name}.pt", map_location="cpu", weights_only=True))
    return net.eval().requires_grad_(False)
