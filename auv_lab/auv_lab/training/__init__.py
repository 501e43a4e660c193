"""A training run: its task, its checkpoints, its learning curve and its losses."""
