"""Physical reactions: joint accelerations and contact forces, optimised together frame by frame."""
