"""Doors on the way."""
