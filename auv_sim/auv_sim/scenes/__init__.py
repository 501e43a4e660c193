"""What the simulator node simulates: one vehicle, in conditions that can be changed as it runs."""
