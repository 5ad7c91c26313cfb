"""Solving in a second process, so that Blender's window stays alive and torch stays out of it."""
