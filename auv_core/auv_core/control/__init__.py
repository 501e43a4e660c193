"""What every control law shares: the decision loop and thrust allocation."""
