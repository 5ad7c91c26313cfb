"""The sidebar's buttons."""
