"""A judge of style that shares nothing with the transfer: it sees where joints are, and learns from real walks only."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from mammos_blender.body.ik import LEGS
from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.rotations import facing, heading_of
from mammos_blender.body.skeleton import BODY_JOINTS, JOINT, pair
from mammos_blender.core.numeric import FPS, UP, Floats, frames, length
from mammos_blender.motion.curves import smooth
from training.reference import REST
from training.style_clips import StyledClip, walking

WINDOW, HOP = frames(2.0), 3  # walking frames
POINTS = [JOINT["pelvis"], JOINT["neck"], JOINT["head"]]
POINTS += [joint for part in ("shoulder", "elbow", "wrist", "knee", "ankle") for joint in pair(part)]
MEMBERS, HIDDEN, STEPS, NOISE = 5, 64, 300, 0.7


def windows(pose: Pose) -> Floats:
    """(windows, features): each point's mean place, spread and speed about the hips, and the walk's own speed.

    The pose must be on the reference skeleton, so that a build gives nothing away.
    """
    joints = forward(REST[:BODY_JOINTS], pose)
    nose = joints.positions[:, JOINT["head"]] - 0.2 * joints.orientations[:, JOINT["head"], :, 1]
    points = np.concatenate([joints.positions[:, POINTS], nose[:, None]], 1)
    floor = np.percentile(joints.positions[:, pair("ankle"), 2].min(1), 20)
    track = smooth(pose.pelvis, 0.4) * (1 - UP) + floor * UP
    turn = facing(smooth(np.unwrap(heading_of(pose.rotations[:, 0])), 0.4))
    local = smooth((points - track[:, None]) @ turn, 1 / FPS)
    speeds = np.column_stack([length(np.gradient(local, axis=0)), length(np.gradient(track, axis=0))]) * FPS
    chosen = np.flatnonzero(walking(pose))
    rows = []
    for start in range(0, max(len(chosen) - WINDOW, 0) + 1, HOP):
        span = chosen[start : start + WINDOW]
        sizes = np.append(local[span].std(0), speeds[span].mean(0))
        rows.append(np.append(local[span].mean(0), np.log(sizes + 0.01)))
    return np.array(rows)


def on_reference(rest: Floats, pose: Pose) -> Pose:
    """The same rotations, with the travel scaled to the reference skeleton's legs."""
    hips = forward(rest[:3], pose).positions[:, pair("hip")].mean(1)
    above = pose.rotations[:, 0] @ (REST[0] - REST[pair("hip")].mean(0))
    return Pose(hips * sum(LEGS[0].lengths(REST)) / sum(LEGS[0].lengths(rest)) + above, pose.rotations)


@dataclass(frozen=True, eq=False)
class Classifier:
    names: list[str]
    mean: Floats
    spread: Floats
    nets: list[torch.nn.Module]

    def name(self, pose: Pose) -> str:
        """The style that is likeliest over all of a clip's windows."""
        rows = torch.tensor((windows(pose) - self.mean) / self.spread, dtype=torch.float32)
        return self.names[int(torch.stack([net(rows).log_softmax(1) for net in self.nets]).mean((0, 1)).argmax())]


def train(clips: Sequence[StyledClip]) -> Classifier:
    """On the first part of each clip and its mirror image. Each style, and each clip within it, counts the same."""
    names = sorted({clip.style for clip in clips})
    parts = [np.concatenate([windows(clip.training), windows(clip.training.mirrored())]) for clip in clips]
    counts, rows = [len(part) for part in parts], np.concatenate(parts)
    styles = np.array([names.index(clip.style) for clip in clips])
    chances = torch.tensor(np.repeat(1 / (np.bincount(styles)[styles] * counts), counts))
    mean, spread = rows.mean(0), rows.std(0)
    inputs, labels = torch.tensor((rows - mean) / spread, dtype=torch.float32), torch.tensor(np.repeat(styles, counts))
    torch.manual_seed(0)
    nets: list[torch.nn.Module] = []
    for _ in range(MEMBERS):
        net = torch.nn.Sequential(
            torch.nn.Linear(len(mean), HIDDEN), torch.nn.ReLU(), torch.nn.Linear(HIDDEN, len(names))
        )
        optimiser = torch.optim.AdamW(net.parameters(), 3e-3, weight_decay=0.1)
        for _ in range(STEPS):
            batch = torch.multinomial(chances, 128, replacement=True)
            noisy = inputs[batch] + NOISE * torch.randn(len(batch), len(mean))
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(net(noisy), labels[batch]).backward()
            optimiser.step()
        nets.append(net.requires_grad_(False))
    return Classifier(names, mean, spread, nets)
