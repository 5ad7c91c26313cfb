"""What a place offers a crowd: its seats, its standing room, its ways and what each part is for."""
