"""MuZero. Its planner and its search need no torch, so that a stored model can be evaluated without it.

A move is one of MuZero's discrete actions. The planner's table turns its index into an action for the vehicle.
"""
