"""Train the conversation gestures, and measure them on held-out capture."""

from collections.abc import Callable

import numpy as np
import torch

from mammos_blender.body.skeleton import JOINT
from mammos_blender.core.numeric import FPS, Floats, length
from mammos_blender.nets import weights
from mammos_blender.nets.gesture_net import BLOCK, HISTORY, STRIDE, UPPER_BODY, Continuer, GestureNet, wrists_of

from . import gesture_data
from .fit import arguments, fit
from .gesture_data import Windows
from .reference import REST

STEPS = 4000
BODY_BATCH, HAND_BATCH = 96, 32
BODY_TOLERANCE, HAND_TOLERANCE = 0.15, 0.3  # radians: the deviation that the likelihood allows each feature
VELOCITY_WEIGHT = 12.0
KNOCK = 0.07  # radians
GUESSES = 10


def block_loss(net: Continuer, data: Windows, batch: int, tolerance: float, divergence_weight: float) -> torch.Tensor:
    """The negative evidence bound of one block.

    Each window is knocked off course at its start and comes back by its end. That teaches the network to return to
    the capture's poses, so that its own errors do not add up over a long turn.
    """
    picks = torch.multinomial(data.odds, batch, replacement=True)
    motion, context = data.motion[picks], data.context[picks]
    recovery = torch.cat([torch.ones(HISTORY), torch.linspace(0, torch.pi / 2, BLOCK).cos() ** 2])[:, None]
    motion = motion + KNOCK * torch.randn(batch, 1, 1) * torch.randn_like(motion[:, :1]) * recovery
    history, block = motion[:, :HISTORY], motion[:, HISTORY:]

    memory = net.remember(history, context)
    prior, posterior = (
        torch.distributions.Normal(mean, log_deviation.exp(), validate_args=False)
        for mean, log_deviation in (net.prior(memory).chunk(2, -1), net.encode(memory, history, block).chunk(2, -1))
    )
    error = net.decode(memory, history, context, posterior.rsample()) - block
    slip = error.diff(dim=1, prepend=torch.zeros_like(error[:, :1]))
    misfit = (error**2 + VELOCITY_WEIGHT * slip**2).sum((1, 2)) / (2 * tolerance**2)
    return (misfit + divergence_weight * torch.distributions.kl_divergence(posterior, prior).sum(-1)).mean()


def _wrists(features: torch.Tensor) -> Floats:
    vectors = np.zeros((*features.shape[:-1], len(JOINT), 3))
    vectors[..., UPPER_BODY, :] = features.unflatten(-1, (-1, 3)).numpy()
    return wrists_of(REST, vectors)


def wrist_error_cm(guess: torch.Tensor, truth: torch.Tensor) -> Floats:
    return 100 * length(_wrists(guess) - _wrists(truth)).mean((1, 2))


def joint_error_degrees(guess: torch.Tensor, truth: torch.Tensor) -> Floats:
    return np.degrees(length((guess - truth).unflatten(-1, (-1, 3)).numpy()).mean((1, 2)))


def compare(
    net: Continuer, train: Windows, test: Windows, error: Callable[[torch.Tensor, torch.Tensor], Floats]
) -> dict[str, float]:
    """Errors over one block. Gestures cannot be foretold, so guesses are scored by the best of several."""
    rng = np.random.default_rng(0)
    every = max(len(test.motion) // 500, 1)
    history, truth, context = test.motion[::every, :HISTORY], test.motion[::every, HISTORY:], test.context[::every]
    memory = net.remember(history, context)
    code = net.encode(memory, history, truth).chunk(2, -1)[0]

    def pasted() -> torch.Tensor:
        other = train.motion[torch.multinomial(train.odds, len(truth), replacement=True)]
        return history[:, -1:] + other[:, HISTORY:] - other[:, HISTORY - 1 : HISTORY]

    def best(guess: Callable[[], torch.Tensor]) -> Floats:
        return np.min([error(guess(), truth) for _ in range(GUESSES)], axis=0)

    errors = {
        "reconstruction": error(net.decode(memory, history, context, code), truth),
        f"best of {GUESSES} samples": best(lambda: net.sample(history, context, rng)),
        f"baseline, best of {GUESSES} pasted training movements": best(pasted),
        "baseline, holding still": error(history[:, -1:].expand_as(truth), truth),
    }
    return {name: float(values.mean()) for name, values in errors.items()}


def liveliness(hands: Floats) -> str:
    speed = length(np.diff(hands, axis=1)).mean() * FPS / STRIDE
    return f"wrist speed {100 * speed:.0f} cm/s, spread {100 * length(hands.std((0, 1))).mean():.1f} cm"


def main() -> None:
    options = arguments(__doc__, STEPS)
    torch.manual_seed(0)
    data = gesture_data.load(options.mocap)
    (body, body_test), (hand, hand_test) = data["body"], data["hand"]
    net = GestureNet()
    for part, windows in ((net.body, body), (net.hand, hand)):
        features = windows.motion[:, 0]
        part.mean.copy_(windows.odds @ features / windows.odds.sum())
        part.bounds.copy_(torch.stack([features.amin(0), features.amax(0)]))

    def loss(step: int) -> torch.Tensor:
        weight = min(0.1 + 4 * step / options.steps, 1.0)
        return block_loss(net.body, body, BODY_BATCH, BODY_TOLERANCE, weight) + block_loss(
            net.hand, hand, HAND_BATCH, HAND_TOLERANCE, weight
        )

    fit(net, "gesture", loss, options.steps, rate=3e-3)
    weights.load(net, "gesture")
    print(f"{sum(values.numel() for values in net.parameters())} parameters")
    for title, part, train, test, error in (
        ("Wrist error in cm, held-out speaker", net.body, body, body_test, wrist_error_cm),
        ("Hand joint error in degrees, held-out clip", net.hand, hand, hand_test, joint_error_degrees),
    ):
        print(f"{title} ({len(train.motion)} windows trained on, {len(test.motion)} held out)")
        for name, value in compare(part, train, test, error).items():
            print(f"  {name}: {value:.1f}")
    speaking = body.odds * (body.context[:, 0] == torch.tensor([1.0, -1.0])).all(-1)
    print("Standing speakers, captured:", liveliness(_wrists(body.motion[torch.multinomial(speaking, 2000, True)])))
    minute = net.move_body("speak", False, 32, 60 * FPS // STRIDE, np.random.default_rng(0))
    print("Generated, the last 10 s of a minute:", liveliness(wrists_of(REST, minute[:, -10 * FPS // STRIDE :])))


if __name__ == "__main__":
    main()
