"""Which nodes make up a stack, and how they are started."""
