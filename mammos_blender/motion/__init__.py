"""From a plan to a pose in every frame."""
