"""Teach a copy of the completion network to run, and measure it on held-out runners beside baselines."""

from mammos_blender.motion.gait.features import CONDITION_SIZE, POSE_SIZE
from mammos_blender.nets import weights
from mammos_blender.nets.completion_net import CompletionNet

from .completion import report, train
from .completion_data import RUNNING_EMPHASIS, examples
from .fit import arguments


def _walker() -> CompletionNet:
    return weights.load(CompletionNet(CONDITION_SIZE, POSE_SIZE), "completion")


def main() -> None:
    options = arguments(__doc__, steps=1600)
    everything = examples(options.mocap, RUNNING_EMPHASIS)
    seen = [example for example in everything if not example.clip.held_out]
    runner = train(_walker().requires_grad_(), "running", seen, options.steps, rate=1e-3)
    runs = [example for example in everything if example.clip.category == "run"]
    report({"running network": runner, "walking network": _walker()}, runs)


if __name__ == "__main__":
    main()
