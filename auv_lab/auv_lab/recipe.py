"""Everything that decides how a policy is trained. `auv train --config` sets any of it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from auv_core.errors import InputError, error_context
from auv_core.estimation.estimators import EstimatorKind
from auv_core.io import files
from auv_core.observations.builder import DEFAULT_FEATURES

SHIPPED = Path(__file__).parent / "recipes"

# s; with less time, the small networks of `quick` get further. With more, the larger ones of `thorough` do.
_THOROUGH_BUDGET = 100

Layers = Annotated[list[Annotated[int, Field(ge=1, le=4096)]], Field(min_length=1, max_length=8)]


class Recipe(files.StrictModel):
    # The task
    task: Literal["missions", "goals", "sola", "port"] = Field(
        "missions",
        description="missions: legs, corners and holds. goals: the protocol's single goals. "
        "sola: those goals with the reward of Sola et al. port: a vessel in random ports.",
    )
    algorithm: Literal["sac", "value-sac", "muzero"] = Field(
        "sac", description="sac is soft actor-critic. value-sac is its first form, which Sola et al. ran."
    )
    protocol: str = Field("training", description="The protocol that episodes are drawn from.")
    features: list[str] = Field(list(DEFAULT_FEATURES), min_length=1, description="The terms of the observation.")
    senses: EstimatorKind = Field("filtered", description="The estimator that the features are computed from.")
    privileged: Literal["none", "truth", "all"] = Field(
        "truth",
        description="What critics see besides the observation. truth: values that only the simulator knows. "
        "all: those and the whole true state.",
    )
    period: float | None = Field(None, ge=0.01, le=1, description="Seconds between decisions, if not the vehicle's.")
    rewards: dict[str, float] = Field({}, description="Cost weights that differ from the defaults.")

    # The networks
    actor: Layers = Field([192, 192], description="Hidden layer widths of the actor, or of MuZero's representation.")
    critic: Layers = Field(
        [256, 256], description="Hidden layer widths of each critic, or of MuZero's dynamics and prediction."
    )

    # Collecting and replaying transitions
    vehicles: int = Field(2048, ge=1, le=65536, description="How many are simulated at once.")
    updates_per_step: int = Field(4, ge=1, le=1000, description="Critic updates for each step of all the vehicles.")
    actor_every: int = Field(2, ge=1, le=100, description="Critic updates for each actor update.")
    batch: int = Field(1536, ge=1, le=65536, description="Transitions in an update.")
    replay: int = Field(1_000_000, ge=65536, le=20_000_000, description="Transitions that the replay buffer holds.")
    n_step: int = Field(2, ge=1, le=20, description="Steps of real reward before the critic's estimate.")
    horizon: float = Field(
        2.5, ge=0.5, le=100, description="The discount's effective horizon, in multiples of the vehicle's time scale."
    )
    discount: float | None = Field(None, gt=0, lt=1, description="The discount of each step, in place of the horizon.")
    warm_up: int | None = Field(None, ge=1, description="Transitions before the first update; 20 batches if not given.")

    # Learning
    learning_rate: float = Field(3e-3, gt=0, le=1, description="Adam's learning rate at the start.")
    decay_updates: int = Field(4000, ge=1, description="Updates after which the learning rate has halved.")
    tau: float = Field(0.04, gt=0, le=1, description="The Polyak coefficient of the target critics, for each update.")
    entropy: float = Field(0.1, ge=-10, le=0.6, description="The target entropy at the start, in nats per actuator.")
    final_entropy: float = Field(
        -0.6, ge=-10, le=0.6, description="What the target entropy tends to as the learning rate decays."
    )
    temperature: float = Field(1.0, ge=0, description="value-sac: the fixed weight of the entropy.")
    simulations: int = Field(24, ge=1, le=1000, description="muzero: simulations of the tree search for each decision.")
    unroll: int = Field(4, ge=1, le=20, description="muzero: steps for which the model is trained to predict.")
    latent: int = Field(64, ge=2, le=1024, description="muzero: the width of the model's latent state.")

    # Output and speed
    curve_every: int = Field(10_000, ge=1, description="Episodes for each point of the learning curve.")
    keep_policies: bool = Field(False, description="Write policy-EPISODES.onnx at each of those points.")
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto", description="The precision of matrix products. auto takes bfloat16 on a processor that has it."
    )
    threads: int = Field(1, ge=1, le=256, description="torch's threads. More help only large batches on idle cores.")


def load_recipe(name: str | Path) -> Recipe:
    """A shipped recipe by name, or a recipe file. Its key `base` names a shipped recipe to start from."""
    path = files.named_file(name, SHIPPED, ".yaml")
    with error_context(name):
        data = files.read_yaml(path)
        if isinstance(data, dict) and "base" in data:
            base = data.pop("base")
            shipped = sorted(file.stem for file in SHIPPED.glob("*.yaml"))
            if base not in shipped:
                raise InputError(f"base: should be one of {', '.join(shipped)}")
            data = load_recipe(base).model_dump() | data
        return files.validate(Recipe, data)


def recipe_for(budget: float, vessel: bool = False) -> Recipe:
    """The default recipe for a budget of so many seconds."""
    if vessel:
        return load_recipe("port")
    return load_recipe("quick" if budget < _THOROUGH_BUDGET else "thorough")
