"""Distances and rays."""
