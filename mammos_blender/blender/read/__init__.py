"""From the scene to plain data."""
