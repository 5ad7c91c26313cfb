"""What a bake made or borrowed, and taking it back."""
