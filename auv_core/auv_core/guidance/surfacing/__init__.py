"""Finding the surface without trusting the depth reading: the way up, and the ceiling of every other leg."""
