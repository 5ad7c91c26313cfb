"""Train the idling networks on people who stand or sit and wait."""

import numpy as np
import torch

from mammos_blender.core.numeric import Floats, least_jerk, length
from mammos_blender.nets import weights
from mammos_blender.nets.idle_net import (
    CHEST,
    ELBOWS,
    MOVEMENT_LATENT,
    POSTURE_LATENT,
    SHIFT,
    WRISTS,
    Cvae,
    IdleNet,
    tensor,
    waves,
)

from . import capture
from .fit import arguments, fit
from .idle_data import CATEGORIES, LEAST_TRAVEL, SOURCES, TIMES, Movements, Waiting, movements, straight, waiting

BATCH = 192
EVERY = 5  # frames between the postures that are learnt
POSTURE_DIVERGENCE, MOVEMENT_DIVERGENCE = 0.5, 0.6
PROGRESS_WEIGHT = 25.0
BLUR = 0.35  # of a spread, added to what a movement is given, since a few hundred changes are soon learnt by heart
GUESSES = 10


def postures(clips: list[Waiting]) -> tuple[Floats, Floats]:
    """Carriages and their labels."""
    found = [(clip.carriage[clip.posed][::EVERY], clip.labels[clip.posed][::EVERY]) for clip in clips]
    carriages, labels = map(np.concatenate, zip(*found, strict=True))
    return carriages, labels


def _evened(kinds: Floats) -> Floats:
    """How often to draw each row, so that a rare kind is not drowned."""
    _, kind, counts = np.unique(kinds, axis=0, return_inverse=True, return_counts=True)
    shares = counts[kind.ravel()] ** -0.5
    return np.asarray(shares / shares.sum())


def _recoded(part: Cvae, given: torch.Tensor, values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """What the decoder makes of the encoder's code, and that code's mean divergence from the prior."""
    mean, log_variance = part.posterior(given, values)
    divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum(-1).mean() / 2
    return part(given, mean + torch.randn_like(mean) * (log_variance / 2).exp()), divergence


def train(net: IdleNet, clips: list[Waiting], steps: int) -> None:
    carriages, labels = postures(clips)
    kinds = movements(clips, changing=False), movements(clips, changing=True, retimed=True)
    net.mean.copy_(tensor(carriages.mean(0)))
    net.spread.copy_(tensor(carriages.std(0)))
    net.detour_spread.copy_(tensor(np.array([np.sqrt((kind.detours**2).mean((0, 1))) for kind in kinds])))
    posed, labelled = (tensor(carriages) - net.mean) / net.spread, tensor(labels)
    given = torch.cat([net.ends(own.paths[:, 0], own.paths[:, -1], own.seated, bool(k)) for k, own in enumerate(kinds)])
    sizes = torch.cat([tensor(own.detours) / net.detour_spread[k] for k, own in enumerate(kinds)]).clamp(-5, 5)
    progress = torch.cat([tensor(own.progress) for own in kinds])
    moved = torch.cat([8 * progress.diff(dim=1).flatten(1), sizes.flatten(1)], 1)
    rng = np.random.default_rng(0)
    posture_rows, movement_rows = (
        rng.choice(len(each), (steps, BATCH), p=_evened(each)) for each in (labels, given[:, -2:].numpy())
    )

    def loss(step: int) -> torch.Tensor:
        rows = posture_rows[step]
        guess, divergence = _recoded(net.posture, labelled[rows], posed[rows])
        total = ((guess - posed[rows]) ** 2).sum(-1).mean() + POSTURE_DIVERGENCE * divergence
        rows = movement_rows[step]
        blurred = given[rows] + torch.nn.functional.pad(BLUR * torch.randn_like(given[rows, :-2]), (0, 2))
        guess, divergence = _recoded(net.movement, blurred, moved[rows])
        gone, detour = net.unpacked(guess)
        errors = PROGRESS_WEIGHT * ((gone - progress[rows, 1:]) ** 2).sum() + ((detour - sizes[rows]) ** 2).sum()
        return total + 0.25 * errors / BATCH + 0.25 * MOVEMENT_DIVERGENCE * divergence

    fit(net, "idle", loss, steps)
    print(f"{len(labels)} postures, {len(kinds[0].paths)} sways and {len(movements(clips, True).paths)} changes")


def _arms(carriages: Floats) -> Floats:
    """(..., 4, 3) in centimetres."""
    return 100 * np.stack([carriages[..., joint] for joint in (*WRISTS, *ELBOWS)], -2)


def report_postures(net: IdleNet, seen: list[Waiting], unseen: list[Waiting], rng: np.random.Generator) -> None:
    (known, known_labels), (truth, labels) = postures(seen), postures(unseen)
    drawn = np.stack([net.carriage(labels, rng.standard_normal((len(labels), POSTURE_LATENT))) for _ in range(GUESSES)])
    alike = [np.flatnonzero((gaps := np.abs(known_labels - each).sum(1)) == gaps.min()) for each in labels]
    code = net.posture.posterior(tensor(labels), (tensor(truth) - net.mean) / net.spread)[0].numpy()
    guesses = {
        "reconstruction": net.carriage(labels, code)[None],
        "best drawn": drawn,
        "best pasted": np.stack([known[rng.choice(rows, GUESSES)] for rows in alike], 1),
        "the label's mean": np.stack([known[rows].mean(0) for rows in alike])[None],
    }
    for name, guess in guesses.items():
        print(f"{len(truth)} postures, {name}: {length(_arms(guess) - _arms(truth)).mean(-1).min(0).mean():.1f} cm")
    for name, each in (("drawn", drawn[0]), ("captured", truth)):
        print(f"spread of postures, {name}: {length(_arms(each).std(0)).mean():.1f} cm")


def _played(net: IdleNet, own: Movements, changing: bool, code: Floats) -> tuple[Floats, Floats]:
    """Paths between the same ends, and their detours."""
    progress, detours = np.empty_like(own.progress), np.empty_like(own.detours)
    for seated in (False, True):
        rows = own.seated == seated
        progress[rows], detours[rows] = net.move(own.paths[rows, 0], own.paths[rows, -1], seated, changing, code[rows])
    return straight(own.paths, progress) + waves(TIMES) @ detours, waves(TIMES) @ detours


def report_movements(net: IdleNet, unseen: list[Waiting], rng: np.random.Generator) -> None:
    changes, sways = movements(unseen, changing=True), movements(unseen, changing=False)
    moving = length(np.diff(_arms(changes.paths[:, [0, -1]]), axis=1))[:, 0, :2] > 100 * LEAST_TRAVEL[1]
    codes = rng.standard_normal((GUESSES, len(moving), MOVEMENT_LATENT))
    drawn, detours = map(np.stack, zip(*(_played(net, changes, True, code) for code in codes), strict=True))
    blends = [least_jerk(((TIMES - 0.5) / share + 0.5).clip(0, 1))[:, None] for share in np.linspace(1, 0.3, GUESSES)]
    blended = np.stack([straight(changes.paths, np.tile(blend, 3)) for blend in blends])
    guesses = {"zero code": _played(net, changes, True, 0 * codes[0])[0][None], "best drawn": drawn}
    guesses |= {"a straight blend of 1.7 s": blended[4:5], "the best of straight blends": blended}
    for name, guess in guesses.items():
        errors = length(_arms(guess) - _arms(changes.paths)).mean(2)[..., :2][:, moving]
        print(f"{moving.sum()} moves of a wrist, {name}: {errors.min(0).mean():.1f} cm")
    swayed = _played(net, sways, False, rng.standard_normal((len(sways.paths), MOVEMENT_LATENT)))[1]
    captured = [waves(TIMES) @ own.detours for own in (changes, sways)]
    for name, (change, sway) in {"drawn": (detours[0], swayed), "captured": captured}.items():
        arc = length(_arms(change)).mean(1)[:, :2][moving].mean()
        hips, chest = 1000 * length(sway[~sways.seated][..., SHIFT]).mean(), np.degrees(length(sway[..., CHEST]).mean())
        print(f"{name}: a wrist's detour {arc:.1f} cm; in {len(sway)} sways, hips {hips:.1f} mm and chest {chest:.2f}°")


def main() -> None:
    options = arguments(__doc__, steps=6000)
    clips = capture.load(options.mocap, CATEGORIES, SOURCES)
    seen = [waiting(pose) for clip in clips if not clip.held_out for pose in (clip.pose, clip.pose.mirrored())]
    unseen = [waiting(clip.pose) for clip in clips if clip.held_out]
    torch.manual_seed(0)
    net = IdleNet()
    train(net, seen, options.steps)
    weights.load(net, "idle")
    rng = np.random.default_rng(0)
    report_postures(net, seen, unseen, rng)
    report_movements(net, unseen, rng)


if __name__ == "__main__":
    main()
