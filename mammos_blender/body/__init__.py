"""The skeleton, its kinematics, and the clothed figures that it moves."""
