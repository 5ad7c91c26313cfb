"""Held poses, fitted to a body."""
