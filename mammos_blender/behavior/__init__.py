"""What objects carry: how each is used, and the acts that follow from it."""
