"""Getting on and off stools and other high seats."""

from . import hitch  # noqa: F401  (registers its routine)
