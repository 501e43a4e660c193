"""MuZero. Its planner and its search need no torch, so that a stored model can be evaluated without it."""
