"""What the finished motion says: a trace of each person, and the wishes that are not met."""
