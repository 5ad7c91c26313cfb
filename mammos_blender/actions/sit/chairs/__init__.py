"""Chairs at tables, which one cannot simply stand in front of."""
