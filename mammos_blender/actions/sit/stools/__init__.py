"""Stools and other high seats."""
