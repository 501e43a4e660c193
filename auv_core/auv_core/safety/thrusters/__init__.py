"""Finding a thruster that has failed."""
