"""Garments and shoes."""
