"""Building what is distributed."""
