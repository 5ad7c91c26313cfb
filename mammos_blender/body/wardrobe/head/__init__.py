"""Skin, features and hair."""
