"""A step's `activity`: behaviours that are played again and again, on the scene's things or on brought ones."""
