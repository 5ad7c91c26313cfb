"""Lying on a bed or a sofa."""
