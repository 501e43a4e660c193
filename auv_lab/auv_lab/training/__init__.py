"""A training run: its task, its checkpoints and its learning curve."""
