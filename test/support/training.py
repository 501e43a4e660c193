"""Recipes so small that each algorithm trains in a moment."""

from auv_core.vehicle.loading import load_any_vehicle
from auv_lab.recipe import load_recipe

# For each algorithm, a vehicle and a shipped recipe that uses it.
ALGORITHMS = {"sac": ("rexrov2", "quick"), "value-sac": ("rexrov2", "sola-4"), "muzero": ("port-vessel", "port-muzero")}

_TINY = {
    "actor": [12, 8],
    "critic": [10, 8],
    "latent": 8,
    "simulations": 2,
    "vehicles": 32,
    "updates_per_step": 10,
    "batch": 32,
    "replay": 65536,
    "warm_up": 200,
    "precision": "float32",
}


def tiny_setup(algorithm="sac", **changes):
    """A vehicle and a recipe."""
    vehicle, recipe = ALGORITHMS[algorithm]
    return load_any_vehicle(vehicle), load_recipe(recipe).model_copy(update=_TINY | changes)
