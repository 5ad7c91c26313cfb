"""A conditional variational autoencoder of calm standing and seated poses."""

from functools import cache

import numpy as np
import torch
from torch import nn

from ..body.rotations import from_six, to_six
from ..body.skeleton import BODY_JOINTS
from ..cast.action_table import Posture
from ..core.numeric import Floats
from . import weights

POSTURES = (Posture.STANDING, Posture.SEATED)
LATENT = 16
_FEATURES = BODY_JOINTS * 6
_HIDDEN = 160
_SPREAD = 0.2  # the usual size of a feature's departure from its mean


def _layers(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs + len(POSTURES), _HIDDEN),
        nn.SiLU(),
        nn.Linear(_HIDDEN, _HIDDEN),
        nn.SiLU(),
        nn.Linear(_HIDDEN, outputs),
    )


class PoseNet(nn.Module):
    """Poses are the 22 body joints' local rotations, the pelvis's being that of a person who faces -Y.

    The latent's prior is the standard normal: zero decodes to a plain pose, and a code's squared length says how
    unusual its pose is. `encode` and `decode` take NumPy arrays with any leading axes.
    """

    mean: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(len(POSTURES), _FEATURES))
        self.encoder = _layers(_FEATURES, 2 * LATENT)
        self.decoder = _layers(LATENT, _FEATURES)

    def posterior(self, features: torch.Tensor, label: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The code's mean and log variance, from (..., 132) features and a one-hot (..., 2) posture."""
        both = self.encoder(torch.cat([(features - label @ self.mean) / _SPREAD, label], -1))
        return both[..., :LATENT], both[..., LATENT:]

    def forward(self, latent: torch.Tensor, label: torch.Tensor) -> torch.Tensor:
        return label @ self.mean + _SPREAD * self.decoder(torch.cat([latent, label], -1))

    @torch.no_grad()
    def encode(self, rotations: Floats, posture: Posture) -> Floats:
        """(..., 22, 3, 3) to the likeliest code, (..., LATENT)."""
        features = torch.tensor(to_six(rotations), dtype=torch.float32).flatten(-2)
        return self.posterior(features, _label(posture, features))[0].double().numpy()

    @torch.no_grad()
    def decode(self, latent: Floats, posture: Posture) -> Floats:
        """(..., LATENT) to rotations (..., 22, 3, 3)."""
        code = torch.tensor(np.array(latent), dtype=torch.float32)
        return from_six(self(code, _label(posture, code)).unflatten(-1, (BODY_JOINTS, 6)).double().numpy())


def _label(posture: Posture, like: torch.Tensor) -> torch.Tensor:
    return torch.eye(len(POSTURES))[POSTURES.index(posture)].expand(*like.shape[:-1], -1)


@cache
def pose_net() -> PoseNet:
    return weights.load(PoseNet(), "pose")
