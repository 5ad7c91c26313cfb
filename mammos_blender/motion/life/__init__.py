"""Idling, attention and conversation."""
