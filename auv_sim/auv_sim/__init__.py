"""Simulated plants and tasks. Importing this package registers the tasks with Gymnasium."""

import gymnasium

for _name in ("Waypoint", "Port"):
    gymnasium.register(
        f"auv/{_name}-v0",
        entry_point=f"auv_sim.gym_env:{_name}Env",
        vector_entry_point=f"auv_sim.gym_env:{_name}VectorEnv",
    )
