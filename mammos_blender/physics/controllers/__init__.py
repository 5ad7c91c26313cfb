"""Each adds its wishes and limits to a time step."""
