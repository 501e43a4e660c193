"""Simulated plants and tasks. Importing this package registers the tasks with Gymnasium."""

import gymnasium

gymnasium.register(
    "auv/Waypoint-v0",
    entry_point="auv_sim.gym_env:WaypointEnv",
    vector_entry_point="auv_sim.gym_env:WaypointVectorEnv",
)
gymnasium.register(
    "auv/Port-v0",
    entry_point="auv_sim.gym_env:PortEnv",
    vector_entry_point="auv_sim.gym_env:PortVectorEnv",
)
