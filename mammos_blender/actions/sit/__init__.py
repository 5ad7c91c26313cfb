"""Sitting."""
