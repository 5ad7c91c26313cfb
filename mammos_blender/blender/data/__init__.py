"""What a .blend stores. These are file formats."""
