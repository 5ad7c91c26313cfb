"""What objects carry: how each is used."""
