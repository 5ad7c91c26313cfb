"""One walk, among those planned before it."""
