"""What a step can ask for. Each action says where it can be done, fits a body there, and plays the visit."""
