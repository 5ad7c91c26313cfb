"""From a track on the floor to steps, and a body that takes them."""
