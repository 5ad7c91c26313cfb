"""From triangles to the ground that can be walked on."""
