"""The training loop and the command line that every trainer shares."""

import argparse
from collections.abc import Callable
from pathlib import Path

import torch

from mammos_blender.nets.model_folder import FOLDER

CHECKPOINTS = Path(__file__).parents[1] / "out" / "checkpoints"
CHECKPOINT_STEPS = 200


def arguments(description: str | None, steps: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("mocap", type=Path, help="the folder that holds catalog.csv")
    parser.add_argument("--steps", type=int, default=steps, help="0 only measures the shipped weights")
    return parser.parse_args()


def fit(net: torch.nn.Module, name: str, loss: Callable[[int], torch.Tensor], steps: int, rate: float = 2e-3) -> None:
    """Minimise `loss(step)` and write `models/NAME.pt`. An interrupted run of the same length resumes.

    With no steps it does nothing. Either way, `weights.load(net, name)` then gives the weights as they ship.
    """
    if not steps:
        return
    optimiser = torch.optim.AdamW(net.parameters(), rate, weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.08)
    checkpoint = CHECKPOINTS / f"{name}.{steps}.pt"
    CHECKPOINTS.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        net.load_state_dict(saved["net"])
        optimiser.load_state_dict(saved["optimiser"])
        schedule.load_state_dict(saved["schedule"])
    net.train()
    total = 0.0
    for step in range(schedule.last_epoch, steps):
        optimiser.zero_grad()
        value = loss(step)
        value.backward()
        torch.nn.utils.clip_grad_norm_(net.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        total += value.item()
        if (step + 1) % CHECKPOINT_STEPS == 0:
            print(f"step {step + 1} of {steps}: loss {total / CHECKPOINT_STEPS:.4f}", flush=True)
            total = 0.0
            state = {"net": net.state_dict(), "optimiser": optimiser.state_dict(), "schedule": schedule.state_dict()}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    halved = {key: value.half() if value.is_floating_point() else value for key, value in net.state_dict().items()}
    torch.save(halved, FOLDER / f"{name}.pt")
    checkpoint.unlink(missing_ok=True)
