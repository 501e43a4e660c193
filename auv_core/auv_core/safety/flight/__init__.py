"""What a controller node watches of its own flying, and the tuning that it goes back to."""
