"""From a populated scene to pictures: a camera, lights and the render."""
