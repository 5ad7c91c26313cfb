"""The networks, and loading their weights."""
