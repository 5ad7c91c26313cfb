"""Physical reactions: joint accelerations and contact forces, optimised together frame by frame."""

import os

os.environ["MUJOCO_GL"] = "disable"  # nothing is drawn, and importing mujoco would otherwise need a window library
