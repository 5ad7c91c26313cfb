"""From triangles to floors, seats, beds and a distance field."""
