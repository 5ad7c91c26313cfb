"""Solving in a second process, so that Blender's window stays alive, torch stays out of it, and a crash is survived."""
