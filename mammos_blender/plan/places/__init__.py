"""Where each step is held."""
