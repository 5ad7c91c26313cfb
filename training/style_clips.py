"""The capture's styled walks, and the split in time that keeps examples, training and testing apart.

There are few clips of each style, so each is cut in three. The grouping is model-labelled, from the clips' titles.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mammos_blender.body.kinematics import Pose
from mammos_blender.core.numeric import FPS, Bools, length
from mammos_blender.motion.curves import smooth

from . import capture

PLAIN = "plain"
CLIPS = {  # CMU's numbers
    "confident": "82_09 91_33 104_44 104_45 104_46 137_42 142_04",
    "drunk": "91_09 137_16",
    "elderly": "137_33 142_07",
    "happy": "104_11 142_06 142_08 142_09",
    "limping": "91_16 91_24 91_25 139_19 139_20 139_22 142_12",
    "sad": "91_13 91_14 142_05 142_15",
    "scared": "91_32 142_16 142_17",
    "sneaking": "139_29 139_31 142_22",
    "zombie": "104_41 104_42 104_43 120_22",
    PLAIN: "91_02 91_29 91_31 91_34 104_19 104_22 137_29",
}
CUTS = (0.4, 0.75)  # shares of a clip's walking frames


@dataclass(frozen=True, eq=False)
class StyledClip:
    style: str
    number: str
    training: Pose  # for the classifier of the benchmark
    example: Pose  # for the shipped styles
    held_out: Pose


def walking(pose: Pose) -> Bools:
    """The frames in which the pelvis travels at half of this clip's brisker pace, or more."""
    speed = length(np.gradient(smooth(pose.pelvis[:, :2], 0.4), axis=0)) * FPS
    return speed > 0.5 * np.percentile(speed, 85)


def load(folder: Path) -> list[StyledClip]:
    styles = {number: style for style, numbers in CLIPS.items() for number in numbers.split()}
    clips = []
    for clip in capture.load(folder, ("style", "walk", "walk_turn")):
        number = Path(clip.name).name.split(".")[0]
        if number in styles:
            pose = Pose(clip.pose.pelvis.astype(float), clip.pose.rotations.astype(float))
            first, second = np.quantile(np.flatnonzero(walking(pose)), CUTS).astype(int)
            clips.append(StyledClip(styles[number], number, pose[:first], pose[first:second], pose[second:]))
    return clips
