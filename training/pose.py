"""Train the pose CVAE on the calm standing and seated frames of the capture."""

import numpy as np
import torch

from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.rotations import facing, from_six, heading_of, inverse, to_six
from mammos_blender.body.skeleton import BODY_JOINTS, JOINT, pair
from mammos_blender.cast.action_table import Posture
from mammos_blender.core.numeric import FPS, Bools, Floats, length, unit
from mammos_blender.nets import weights
from mammos_blender.nets.pose_net import POSTURES, PoseNet

from . import capture
from .fit import arguments, fit
from .reference import REST

CATEGORIES = ("idle", "talk", "gesture", "two_person", "sit", "sit_idle", "talk_seated")
CALM_SPEED = 0.35  # metres a second, of the fastest joint
FRAMES_PER_CLIP = 120  # so that a long take does not outweigh the others
NOISY_WEIGHT = 0.3  # of a CMU frame against one from the cleaner sources
BATCH = 256
DIVERGENCE_WEIGHT = 0.02


def calm_frames(pose: Pose, posture: Posture) -> Bools:
    """Frames that one could hold for a minute: slow, upright, with both feet down and both hands low."""
    joints = forward(REST[:BODY_JOINTS], pose).positions
    height = joints[..., 2]
    trunk = unit(joints[:, JOINT["neck"]] - joints[:, JOINT["pelvis"]])[:, 2]
    thighs = unit(joints[:, pair("hip")] - joints[:, pair("knee")])[..., 2]
    hands = height[:, pair("wrist")].max(-1) - height[:, pair("hip")].mean(-1)
    calm = length(np.gradient(joints, axis=0)).max(-1) * FPS < CALM_SPEED
    calm &= height[:, pair("ankle")].max(-1) < REST[JOINT["left_ankle"], 2] + 0.06
    if posture is Posture.STANDING:
        return calm & (thighs.min(-1) > 0.93) & (trunk > 0.97) & (hands < 0.12)
    return calm & (thighs.max(-1) < 0.6) & (trunk > 0.85) & (hands < 0.28) & (height[:, 0] > 0.35)


def poses(clips: list[capture.Clip], posture: Posture) -> tuple[Floats, Floats]:
    """Calm poses and their mirror images, facing -Y, as (N, 22, 3, 3), and how often to draw each, as (N,)."""
    found, shares = [], []
    for clip in clips:
        chosen = np.flatnonzero(calm_frames(clip.pose, posture))
        pose = clip.pose[chosen[:: 1 + len(chosen) // FRAMES_PER_CLIP]]
        if len(pose):
            pose = pose.moved(inverse(facing(heading_of(pose.rotations[:, 0]))), np.zeros(3))
            found += [pose.rotations[:, :BODY_JOINTS], pose.mirrored().rotations[:, :BODY_JOINTS]]
            shares.append(np.full(2 * len(pose), NOISY_WEIGHT if clip.source == "cmu" else 1.0))
    share = np.concatenate(shares)
    return np.concatenate(found), share / share.sum()


def joint_error(guess: Floats, truth: Floats) -> float:
    """Mean distance between like joints, in centimetres, with the pelvises together."""
    a, b = (
        forward(REST[:BODY_JOINTS], Pose(np.zeros((len(truth), 3)), np.broadcast_to(each, truth.shape))).positions
        for each in (guess, truth)
    )
    return 100 * float(length(a - b).mean())


def main() -> None:
    options = arguments(__doc__, steps=8000)
    clips = capture.load(options.mocap, CATEGORIES)
    seen = [poses([clip for clip in clips if not clip.held_out], posture) for posture in POSTURES]
    features = torch.tensor(to_six(np.concatenate([found for found, _ in seen])), dtype=torch.float32).flatten(1)
    labels = torch.eye(len(POSTURES)).repeat_interleave(torch.tensor([len(found) for found, _ in seen]), 0)
    shares = np.concatenate([share for _, share in seen]) / len(POSTURES)
    means = np.stack([np.tensordot(share, to_six(found), 1) for found, share in seen])

    torch.manual_seed(0)
    net = PoseNet()
    net.mean.copy_(torch.tensor(means).flatten(1))
    batches = np.random.default_rng(0).choice(len(shares), (options.steps, BATCH), p=shares)

    def loss(step: int) -> torch.Tensor:
        truth, label = features[batches[step]], labels[batches[step]]
        mean, log_variance = net.posterior(truth, label)
        guess = net(mean + torch.randn_like(mean) * (log_variance / 2).exp(), label)
        divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum(-1) / 2
        return (((guess - truth) ** 2).sum(-1) + DIVERGENCE_WEIGHT * divergence).mean()

    fit(net, "pose", loss, options.steps)
    weights.load(net, "pose")
    for posture, (found, _), mean in zip(POSTURES, seen, means, strict=True):
        truth, _ = poses([clip for clip in clips if clip.held_out], posture)
        error = joint_error(net.decode(net.encode(truth, posture), posture), truth)
        print(
            f"{posture}: {len(found)} training and {len(truth)} held-out poses; "
            f"reconstruction error {error:.1f} cm, mean pose {joint_error(from_six(mean), truth):.1f} cm"
        )


if __name__ == "__main__":
    main()
