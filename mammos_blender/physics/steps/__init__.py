"""When and where a simulated foot is put down."""
