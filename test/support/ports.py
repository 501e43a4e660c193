"""Port worlds, and their boxes as shapely's polygons."""

import numpy as np
import shapely

from auv_core.vehicle.loading import load_any_vehicle
from auv_sim import rng
from auv_sim.port.layout import HALF_LENGTH
from auv_sim.port.protocol import PortProtocol
from auv_sim.port.world import PortWorld

VESSEL = load_any_vehicle("port-vessel")
OPEN = {"side": 2000, "quays": 0, "obstacles": 0, "ships": 0}  # the conditions of an empty basin


def port_world(count, **conditions):
    world = PortWorld(VESSEL, PortProtocol(**conditions), count)
    world.reset(world.all_rows, rng.episode_keys(0, np.arange(count)))
    return world


def polygons(boxes):
    def polygon(x, y, cos, sin, length, width):
        return shapely.affinity.affine_transform(
            shapely.box(-length, -width, length, width), [cos, -sin, sin, cos, x, y]
        )

    return [polygon(*box) for box in boxes if box[HALF_LENGTH]]
