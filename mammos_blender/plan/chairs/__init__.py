"""Chairs at tables, which one cannot simply stand in front of."""

from .access import tucked_places

__all__ = ["tucked_places"]
