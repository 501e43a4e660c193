"""From goals to the reference that controllers follow."""
