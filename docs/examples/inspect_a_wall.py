"""Goes to a wall, sidesteps along it at two depths, backs away and surfaces. Start `auv up` first."""

import math

from auv_runtime.client import Client, connect


def inspect_a_wall(client: Client) -> None:
    client.arm()
    client.write_parameters("mission", max_speed=0.6)
    x, y, _ = client.state().position

    result = client.go_to(x + 2, y, depth=client.state().depth, yaw=math.radians(90)).wait()
    if not result.succeeded:
        raise SystemExit(result.reason)
    for step in ({"left": 2.0}, {"up": -1.0}, {"left": -2.0}):
        client.move_by(**step).wait()

    client.set_velocity(forward=-0.3, duration=3)
    client.surface()


if __name__ == "__main__":
    with connect() as client:
        inspect_a_wall(client)
