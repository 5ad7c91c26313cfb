"""One behaviour, fitted to one body in one place."""
