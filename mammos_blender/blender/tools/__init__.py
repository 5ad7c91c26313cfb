"""What an artist can do apart from populating."""
