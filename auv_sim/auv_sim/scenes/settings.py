"""The simulator node's parameters that describe its scene."""

import numpy as np

from auv_core.errors import InputError
from auv_core.settings import Settings, setting
from auv_sim import rng
from auv_sim.physics.world import Simulator
from auv_sim.protocol import MAX_DELAY
from auv_sim.scenes.navigation import NavigationMode

# The parameters that only one kind of scene has. The other kind refuses them, so that none is silently ignored.
BODY_PARAMETERS = ("mass", "added_mass", "drag", "buoyancy")
UNDERWATER_PARAMETERS = (
    "simulator",
    "start",
    "current",
    *BODY_PARAMETERS,
    "noise",
    "delay",
    "dropout",
    "thruster_health",
    "stuck_thruster",
    "stuck_thrust",
    "pull",
    "pull_point",
    "depth_offset",
    "navigation",
)
VESSEL_PARAMETERS = ("vessel_mass", "turn_rate", "vessel_drag")


class SceneSettings(Settings):
    plant: str = setting("", "The simulated vehicle, if it is not the controllers' one.", live=False)
    simulator: Simulator = setting("builtin", "The physics.", live=False)
    seed: int = setting(0, "Of the noise, or of a vessel's port.", live=False, ge=0)
    start: list[float] = setting([], "x, y, z at the start; empty for the protocol's.", "m", live=False)
    protocol: str = setting("", "Draw the conditions from this protocol, in place of those below.", live=False)
    episode: int = setting(0, "Which of the protocol's episodes.", live=False, ge=0)
    current: list[float] = setting([], "East, north, up; empty for 0.15 of the top speed, to the north-east.", "m/s")
    mass: float = setting(1.0, "Scales mass, inertia and volume together.", ge=0.5, le=5)
    added_mass: float = setting(1.0, "Scales the added mass.", ge=0.2, le=5)
    drag: float = setting(1.0, "Scales the damping.", ge=0, le=3)
    buoyancy: float = setting(0.0, "Extra buoyancy, as a fraction of the weight.", ge=-0.5, le=0.5)
    noise: float = setting(1.0, "Scales the paper's sensor and action noise.", ge=0, le=5)
    delay: float = setting(0.0, "From command to thruster.", "s", ge=0, le=MAX_DELAY)
    dropout: float = setting(0.0, "The fraction of odometry that is lost.", ge=0, le=1)
    thruster_health: list[float] = setting([], "The fraction of its thrust that each gives; empty for all of it.")
    stuck_thruster: int = setting(-1, "The thruster that ignores its command; -1 for none.", ge=-1)
    stuck_thrust: float = setting(1.0, "The fraction of full thrust at which it is stuck.", ge=-1, le=1)
    pull: list[float] = setting([], "A steady force, as of a tether: east, north, up; empty for none.", "N")
    pull_point: list[float] = setting([], "Where it acts: forward, left, up; empty for the stern.", "m")
    depth_offset: float = setting(0.0, "By how much the depth reads too deep.", "m", ge=-100, le=100)
    navigation: NavigationMode = setting("healthy", "The state of the navigation filter, which its covariance shows.")
    vessel_mass: float = setting(0.0, "A vessel's mass; 0 for its own.", "kg", ge=0, le=1e9)
    turn_rate: float = setting(0.0, "A vessel's turn rate; 0 for its own.", "mrad/s^2", ge=0, le=1e5)
    vessel_drag: float = setting(0.0, "A vessel's drag at 1 m/s; 0 for the protocol's.", "N", ge=0, le=1e7)

    def episode_keys(self) -> rng.Keys:
        """A batch of one key, that of the chosen seed and episode."""
        return rng.episode_keys(self.seed, np.array([self.episode]))

    def require_defaults(self, names: tuple[str, ...], reason: str) -> None:
        for name in names:
            if getattr(self, name) != SceneSettings.model_fields[name].default:
                raise InputError(f"{name}: {reason}")
