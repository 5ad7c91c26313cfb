"""Train the motion completion network, and measure it on held-out subjects beside two non-learned baselines."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from mammos_blender.body.kinematics import forward
from mammos_blender.body.rotations import facing
from mammos_blender.body.skeleton import BODY_JOINTS, JOINT, PARENTS, pair
from mammos_blender.core.numeric import Floats, Ints, length
from mammos_blender.motion.gait.features import CONDITION_SIZE, FIELD_NEAR, FIELD_POINTS, POSE_SIZE, conditions
from mammos_blender.nets import weights
from mammos_blender.nets.completion_net import CompletionNet

from . import scenery
from .completion_data import WALKING_EMPHASIS, Example, examples
from .fit import arguments, fit
from .reference import REST

BATCH, WINDOW = 20, 88
ARM_JOINTS = pair("elbow") + pair("wrist")
ARM_ROOM = 0.065  # metres that an elbow or a wrist should keep from scenery
OWN_ROOM = 0.22  # and from the middle of the trunk, unless the performer's came nearer


def _bones() -> Tensor:
    """(J, J, 3): joint j lies at the sum over k of orientation k times entry [j, k], from between the hips."""
    bones = np.zeros((BODY_JOINTS, BODY_JOINTS, 3))
    bones[0, 0] = REST[0] - REST[pair("hip")].mean(0)
    for joint, parent in enumerate(PARENTS[1:BODY_JOINTS], 1):
        bones[joint] = bones[parent]
        bones[joint, parent] += REST[joint] - REST[parent]
    return torch.from_numpy(bones).float()


BONES = _bones()


def _positions(encoded: Tensor) -> Tensor:
    """(..., J, 3) in the root's frame, above the ground."""
    six = encoded[..., 3:].unflatten(-1, (BODY_JOINTS, 2, 3))
    axes = torch.cat([six, torch.linalg.cross(six[..., :1, :], six[..., 1:, :])], -2)
    hips = encoded[..., None, :3] + torch.tensor([0, 0, float(REST[pair("ankle")[0], 2])])
    return hips + torch.einsum("...kai,jka->...ji", axes, BONES)


@dataclass(frozen=True, eq=False)
class _Batch:
    conditions: Tensor
    encoded: Tensor
    valid: Tensor
    upright: Tensor
    origin: Tensor
    turn: Tensor
    boxes: scenery.Boxes


def _keyed(rng: np.random.Generator, example: Example, frames: Ints) -> Floats:
    """Which frames show their pose: often none, else the window's start or end, as a held step would."""
    now = np.arange(WINDOW)
    if rng.random() < 0.5:
        return np.zeros(WINDOW)
    shown = (now < rng.integers(WINDOW // 2)) | (now > rng.integers(WINDOW // 2, 3 * WINDOW // 2))
    resting = (length(example.contacts[frames, :4]) < 0.15) & (np.abs(example.depth[frames]) > 0.8)
    return (shown & resting).astype(float)


def _draw(pool: list[Example], chances: Floats, mean: Floats, rng: np.random.Generator) -> _Batch:
    rows = []
    for example in (pool[index] for index in rng.choice(len(pool), BATCH, p=chances)):
        span = rng.choice(np.flatnonzero(example.valid)) + np.arange(WINDOW) - WINDOW // 2
        frames = np.clip(span, 0, len(example.valid) - 1)
        tracks = (example.contacts, example.encoded, example.depth, example.root.origin, example.root.heading)
        valid = example.valid[frames] & (span == frames)
        rows.append((*(track[frames] for track in tracks), example.manner, _keyed(rng, example, frames), valid))
    contacts, encoded, depth, origin, heading, manner, keyed, valid = (
        np.array(x, "f4") for x in zip(*rows, strict=True)
    )

    route, turn = torch.from_numpy(origin), torch.from_numpy(facing(heading)).float()
    boxes = scenery.around(route, torch.from_numpy(heading), rng)
    grid = route[:, :, None] + torch.from_numpy(FIELD_POINTS).float() @ turn.mT
    distances = boxes.distances(grid.flatten(1, 2)).abs().amin(1).reshape(BATCH, WINDOW, -1).numpy()
    inputs = conditions(contacts, manner, encoded - mean, keyed, distances, depth)
    return _Batch(
        torch.tensor(inputs), torch.tensor(encoded), torch.tensor(valid), torch.tensor(depth < -0.6), route, turn, boxes
    )


def _from_axis(positions: Tensor) -> Tensor:
    """(..., 4) metres, level, between each elbow or wrist and the middle of the trunk at its height."""
    middle = positions[..., [JOINT["spine2"]] * 2 + [JOINT["pelvis"]] * 2, :2]
    return (positions[..., ARM_JOINTS, :2] - middle).norm(dim=-1)


def _loss(net: CompletionNet, batch: _Batch) -> Tensor:
    guess = net(batch.conditions)
    positions, truth = _positions(guess), _positions(batch.encoded)
    errors = torch.cat([guess - batch.encoded, 4 * (positions - truth).flatten(2)], -1)
    errors = torch.cat([errors, 20 * errors[..., :3]], -1)  # all else hangs from the hips
    loss = torch.zeros(())
    for order, weight in enumerate((1, 3, 3)):  # pose, velocity, acceleration
        valid = batch.valid.unfold(1, order + 1, 1).amin(-1)
        loss = loss + weight * (errors.diff(order, 1).abs().mean(-1) * valid).sum() / valid.sum()
    arms = batch.origin[:, :, None] + positions[:, :, ARM_JOINTS] @ batch.turn.mT
    inside = (ARM_ROOM - batch.boxes.distances(arms.flatten(1, 2))).clamp(min=0).sum(1).reshape(BATCH, WINDOW, -1)
    inside = inside + 1.5 * (_from_axis(truth).clamp(max=OWN_ROOM) - _from_axis(positions)).clamp(min=0)
    return loss + 2 * (inside.sum(-1) * batch.valid * batch.upright).sum() / batch.valid.sum()


def _unaided(net: CompletionNet, example: Example) -> Floats:
    """The network's motion from contacts alone: no key poses, no scenery."""
    count = len(example.valid)
    far = np.full((count, len(FIELD_POINTS)), FIELD_NEAR)
    inputs = conditions(example.contacts, example.manner, 0 * example.encoded, np.zeros(count), far, example.depth)
    return net(torch.from_numpy(inputs)[None])[0].numpy()


def report(nets: dict[str, CompletionNet], everything: list[Example]) -> None:
    unseen = [example for example in everything if example.clip.held_out]
    alike = [example for example in everything if example.clip.source == "cmu" and not example.clip.held_out]
    contacts = np.concatenate([example.contacts[example.valid] for example in alike])
    encoded = np.concatenate([example.encoded[example.valid] for example in alike])
    tree = KDTree(contacts)
    methods: dict[str, Callable[[Example], Floats]] = {
        **{name: partial(_unaided, net) for name, net in nets.items()},
        "nearest captured frame": lambda example: encoded[tree.query(example.contacts, eps=0.5)[1]],
        "mean pose": lambda example: np.broadcast_to(encoded.mean(0), example.encoded.shape),
    }
    print(f"held out: {sum(example.valid.sum() for example in unseen)} frames; mean joint error")
    for name, method in methods.items():
        errors = []
        for example in unseen:
            poses = map(example.root.decode, (method(example), example.encoded))
            guess, truth = (forward(REST[:BODY_JOINTS], pose).positions for pose in poses)
            errors.append(length(guess - truth)[example.valid])
        print(f"  {name}: {100 * np.concatenate(errors).mean():.1f} cm")


def _chances(seen: list[Example]) -> Floats:
    chances = np.array([example.weight * example.valid.sum() for example in seen], float)
    return chances / chances.sum()


def train(net: CompletionNet, name: str, seen: list[Example], steps: int, rate: float = 2e-3) -> CompletionNet:
    print(f"training on {sum(example.valid.sum() for example in seen)} frames", flush=True)
    chances, mean = _chances(seen), net.mean.numpy()
    fit(net, name, lambda step: _loss(net, _draw(seen, chances, mean, np.random.default_rng(step))), steps, rate)
    return weights.load(net, name)


def main() -> None:
    options = arguments(__doc__, steps=5000)
    everything = examples(options.mocap, WALKING_EMPHASIS)
    seen = [example for example in everything if not example.clip.held_out]
    torch.manual_seed(0)
    net = CompletionNet(CONDITION_SIZE, POSE_SIZE)
    net.mean[:] = torch.from_numpy(_chances(seen) @ np.array([each.encoded[each.valid].mean(0) for each in seen]))
    report({"network": train(net, "completion", seen, options.steps)}, everything)


if __name__ == "__main__":
    main()
