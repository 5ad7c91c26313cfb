"""Who does what: the types, their file format and their rules."""
