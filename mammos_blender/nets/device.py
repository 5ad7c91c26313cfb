"""Where the completion network runs. The other networks take such small batches that a GPU would only add delay."""

import os
import threading
from contextlib import nullcontext
from functools import cache

import numpy as np
import torch

from ..core.errors import PopulateError
from ..core.numeric import Floats
from ..core.threads import DEVICE

_one_at_a_time = threading.Lock()  # torch's MPS backend is not safe in threads


@cache
def device() -> torch.device:
    """The CPU, unless a GPU is asked for: only the CPU is tested, and a GPU would give other keys."""
    if (wanted := os.environ.get(DEVICE) or "cpu") == "cpu":
        return torch.device(wanted)
    present = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if wanted not in (names := [name for name, there in present.items() if there]):
        raise PopulateError(f'{DEVICE} is "{wanted}", which torch cannot use here. Set it to {" or ".join(names)}.')
    return torch.device(wanted)


def run(net: torch.nn.Module, inputs: Floats) -> Floats:
    """On the device that holds the network."""
    home = next(net.parameters()).device
    with nullcontext() if home.type == "cpu" else _one_at_a_time:
        return np.asarray(net(torch.from_numpy(inputs).to(home)).cpu(), float)
