"""What the thrusters really do: how late and how strongly they answer, and whether one that is off still runs."""
