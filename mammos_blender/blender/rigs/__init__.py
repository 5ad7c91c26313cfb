"""The artist's own armatures."""
