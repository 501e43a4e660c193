"""References that move: a commanded velocity, a stream of goals, and goals relative to the vehicle."""
