"""MAMMOS for Blender: populate an interior with people who walk, sit, lie down and talk."""
