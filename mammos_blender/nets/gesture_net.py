"""Recurrent conditional variational autoencoders of the upper body and the hands in conversation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
import torch
from torch import nn

from ..body.kinematics import Pose, forward
from ..body.rotations import from_vector, inverse, rotate
from ..body.skeleton import BODY_JOINTS, FINGER_JOINTS, JOINT, OTHER_SIDE, pair
from ..core.numeric import Bools, Floats
from . import weights

Role = Literal["speak", "listen"]

STRIDE = 2  # frames of the solver for each of the network's
HISTORY, BLOCK = 2, 12  # the network's frames: seen, and generated from one latent code
TRUNK = [JOINT[name] for name in ("spine1", "spine2", "spine3", "neck", "head")] + pair("collar")
UPPER_BODY = [*TRUNK, *pair("shoulder"), *pair("elbow")]
LEFT_ARM = [JOINT["left_shoulder"], JOINT["left_elbow"]]
LEFT_HAND = [JOINT["left_wrist"], *range(FINGER_JOINTS.start, JOINT["right_index1"])]
_MIRROR = np.array([1.0, -1.0, -1.0])  # of a rotation vector
_SPREAD = 0.3  # radians: the usual size of a feature's departure from its mean


@dataclass(frozen=True)
class Streams:
    """Random numbers for a batch, of which each equal part draws from a generator of its own."""

    generators: Sequence[np.random.Generator]

    def standard_normal(self, shape: Sequence[int]) -> Floats:
        part = (shape[0] // len(self.generators), *shape[1:])
        return np.concatenate([rng.standard_normal(part) for rng in self.generators])


Chance = np.random.Generator | Streams


class Continuer(nn.Module):
    """Continues a motion by one block, as GAMMA's marker predictor does. Tensors are (batch, frames, features).

    It writes steps, not poses, so that each block starts where the last one ended.
    """

    mean: torch.Tensor
    bounds: torch.Tensor

    def __init__(self, features: int, context: int, hidden: int, latent: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("bounds", torch.zeros(2, features))  # the least and the most in the training data
        self.memory = nn.Sequential(nn.Linear(2 * features + context, hidden), nn.SiLU(), nn.Linear(hidden, hidden))
        self.prior = nn.Linear(hidden, 2 * latent)
        self.encoder = nn.GRU(2 * features, hidden, batch_first=True)
        self.posterior = nn.Linear(hidden, 2 * latent)
        self.start = nn.Linear(hidden + latent, hidden)
        self.decoder = nn.GRU(latent + context + 1, hidden, batch_first=True)
        self.step = nn.Linear(hidden, features)

    def _seen(self, motion: torch.Tensor) -> torch.Tensor:
        """Each frame but the first, with its velocity."""
        return torch.cat([motion[:, 1:] - self.mean, 4 * motion.diff(dim=1)], -1) / _SPREAD

    def remember(self, history: torch.Tensor, context: torch.Tensor) -> torch.Tensor:
        return torch.tanh(self.memory(torch.cat([self._seen(history)[:, -1], context[:, 0]], -1)))

    def encode(self, memory: torch.Tensor, history: torch.Tensor, block: torch.Tensor) -> torch.Tensor:
        """The posterior's mean and log deviation, side by side, as `prior(memory)` gives the prior's."""
        states, _ = self.encoder(self._seen(torch.cat([history[:, -1:], block], 1)), memory[None])
        return self.prior(memory) + self.posterior(states[:, -1] + states.mean(1))

    def decode(
        self, memory: torch.Tensor, history: torch.Tensor, context: torch.Tensor, code: torch.Tensor
    ) -> torch.Tensor:
        clock = torch.linspace(-1, 1, BLOCK)[:, None].expand(len(code), -1, -1)
        inputs = torch.cat([code[:, None].expand(-1, BLOCK, -1), context, clock], -1)
        states, _ = self.decoder(inputs, torch.tanh(self.start(torch.cat([memory, code], -1)))[None])
        momentum = history.diff(dim=1)[:, -1:] * 0.6 ** torch.arange(1, BLOCK + 1)[:, None]
        return history[:, -1:] + (momentum + 0.5 * _SPREAD * self.step(states)).cumsum(1)

    def sample(self, history: torch.Tensor, context: torch.Tensor, rng: Chance) -> torch.Tensor:
        memory = self.remember(history, context)
        mean, log_deviation = self.prior(memory).chunk(2, -1)
        code = mean + log_deviation.exp() * torch.from_numpy(rng.standard_normal(mean.shape)).float()
        return self.decode(memory, history, context, code).clamp(*self.bounds)

    @torch.no_grad()
    def generate(self, context: Floats, rng: Chance) -> Floats:
        """(batch, frames, joints, 3) rotation vectors, one frame for each of the context's, already under way."""
        count, warm_up = context.shape[1], 2 * BLOCK
        padded = np.pad(context, ((0, 0), (warm_up, -count % BLOCK), (0, 0)), "edge")
        blocks = [self.mean.expand(len(context), HISTORY, -1)]
        for part in torch.from_numpy(padded).float().split(BLOCK, 1):
            blocks.append(self.sample(blocks[-1][:, -HISTORY:], part, rng))
        return torch.cat(blocks[1:], 1)[:, warm_up : warm_up + count].unflatten(-1, (-1, 3)).double().numpy()


class GestureNet(nn.Module):
    """The body follows a role and a posture. The hand follows its arm, and learns only from clips with fingers."""

    def __init__(self) -> None:
        super().__init__()
        self.body = Continuer(3 * len(UPPER_BODY), context=2, hidden=128, latent=20)
        self.hand = Continuer(3 * len(LEFT_HAND), context=3 * len(LEFT_ARM), hidden=64, latent=8)

    def move_body(self, role: Role, seated: bool | Bools, takes: int, count: int, rng: Chance) -> Floats:
        """(takes, count, 55, 3) rotation vectors, zero outside `UPPER_BODY`. `seated` is for all takes or for each."""
        vectors = np.zeros((takes, count, len(JOINT), 3))
        labels = np.array([label(role, each) for each in np.broadcast_to(seated, takes)])
        vectors[:, :, UPPER_BODY] = self.body.generate(np.repeat(labels[:, None], count, 1), rng)
        return vectors

    def move_hands(self, vectors: Floats, rng: Chance) -> Floats:
        """Takes (..., count, 55, 3), with wrists and fingers to suit their arms."""
        sides = np.stack([vectors, mirrored(vectors)], -4)
        hands = self.hand.generate(sides[..., LEFT_ARM, :].reshape(-1, sides.shape[-3], 3 * len(LEFT_ARM)), rng)
        sides[..., LEFT_HAND, :] = hands.reshape(*sides.shape[:-2], -1, 3)
        left, right = np.moveaxis(sides, -4, 0)
        left[..., [OTHER_SIDE[joint] for joint in LEFT_HAND], :] = right[..., LEFT_HAND, :] * _MIRROR
        return left


def label(role: Role, seated: bool) -> Floats:
    return np.where([role == "speak", seated], 1.0, -1.0)


def mirrored(vectors: Floats) -> Floats:
    """(..., 55, 3) rotation vectors, left for right."""
    return vectors[..., OTHER_SIDE, :] * _MIRROR


def wrists_of(rest: Floats, vectors: Floats) -> Floats:
    """(..., 2, 3) from the chest joint, in its frame, given (..., 55, 3) rotation vectors."""
    pose = Pose(np.zeros((*vectors.shape[:-2], 3)), from_vector(vectors[..., :BODY_JOINTS, :]))
    joints, chest = forward(rest[:BODY_JOINTS], pose), [JOINT["spine3"]]
    offsets = joints.positions[..., pair("wrist"), :] - joints.positions[..., chest, :]
    return rotate(inverse(joints.orientations[..., chest, :, :]), offsets)


@cache
def gesture_net() -> GestureNet:
    return weights.load(GestureNet(), "gesture")
