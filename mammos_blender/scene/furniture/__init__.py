"""Finding seats and beds."""
