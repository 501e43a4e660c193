"""Checks each thruster's wiring: it is rocked to and fro, and the motion is matched to the model's."""

import numpy as np
from nav_msgs.msg import Odometry
from tqdm import tqdm

from auv_core.arrays import Array
from auv_core.estimation.odometry import OdometryGate
from auv_core.estimation.state_filter import StateFilter
from auv_core.state import STATE_SIZE, VELOCITY
from auv_core.vehicle.loading import load_vehicle
from auv_core.vehicle.underwater import Vehicle
from auv_interfaces.msg import ThrusterCommand
from auv_runtime.client import Client
from auv_runtime.ros import conversions
from auv_runtime.ros.qos import RELIABLE, SENSOR

_SIGNS = (1, -1, -1, 1) * 3  # ends with no net speed, and near where it began


def commission(client: Client, share: float) -> list[str]:
    """A verdict for each thruster: "ok", or what is wrong."""
    settings = client.read_parameters("supervisor")
    vehicle = load_vehicle(settings["vehicle"])
    gate = OdometryGate(settings["odom_frame"], settings["base_frame"], settings["twist_frame"])
    states: dict[float, list[float]] = {}
    thrusts: dict[float, list[float]] = {}

    def on_odometry(odometry: Odometry) -> None:
        if fix := conversions.accept_odometry(gate, odometry):
            states[fix.stamp] = fix.state

    def on_command(command: ThrusterCommand) -> None:
        thrusts[conversions.seconds(command.header.stamp)] = list(command.thrust)

    client.create_subscription(Odometry, "odom", on_odometry, SENSOR)
    client.create_subscription(ThrusterCommand, "thruster_command", on_command, RELIABLE)
    client.wait(lambda: states and thrusts, "odom and thruster_command")
    beat, verdicts = min(0.75 * vehicle.time_scale, 1.5), []
    for index in tqdm(range(vehicle.thrusters), desc="pulsing", disable=None, leave=False):
        began = max(states)
        for number, sign in enumerate(_SIGNS, 1):
            # Each pulse lapses by itself, so the thruster stops if this command is interrupted.
            client.pulse_thruster(thruster=index, share=sign * share, duration=1.5 * beat)
            client.wait(lambda end=began + number * beat: next(reversed(states)) >= end, "odom")  # type: ignore[misc]
        client.pulse_thruster(thruster=index, share=0.0, duration=0.01)
        stamps = [stamp for stamp in states if stamp > began and stamp in thrusts]
        pushes = np.array([thrusts[stamp][index] for stamp in stamps])
        verdicts.append(judge(vehicle, index, np.array(stamps), np.array([states[stamp] for stamp in stamps]), pushes))
    return verdicts


def judge(vehicle: Vehicle, index: int, stamps: Array, states: Array, pushes: Array) -> str:
    """Which thruster, in which sense, best explains the motion while `index` gave `pushes`."""
    if not pushes.any():
        return "not pulsed: it is disabled"
    count, steps = vehicle.thrusters, np.diff(stamps, prepend=stamps[0])
    # One filter follows the vehicle, to find its twist where odometry has none. The others are the
    # model under each hypothesis, seen through the same filter, and last the model with no thrust.
    hypotheses = np.vstack([np.eye(count), np.zeros(count)])
    model, observer = StateFilter(vehicle, count + 1), StateFilter(vehicle, count + 2, bandwidth=4.0)
    at_rest, unseen = np.zeros((count + 1, STATE_SIZE)), np.full((count + 1, STATE_SIZE), np.nan)
    at_rest[:, :VELOCITY] = model.estimate[:, :VELOCITY]
    twists = np.zeros((len(stamps), count + 2, 6))
    for k, dt in enumerate(steps):
        predicted = model.update(unseen if k else at_rest, hypotheses * pushes[k - 1], np.full(count + 1, dt))
        seen = np.vstack([predicted[:, :STATE_SIZE] + 0 * states[k], states[k]])
        twists[k] = observer.update(seen, np.zeros((count + 2, count)), np.full(count + 2, dt))[:, VELOCITY:STATE_SIZE]
    # Drift and currents are slow, so a cubic in time takes them out. The weights make it kinetic energy.
    trend = np.linalg.qr(np.vander((stamps - stamps.mean()) / np.ptp(stamps), 4))[0]
    signals = twists @ np.linalg.cholesky(vehicle.total_mass)
    signals -= np.einsum("tp,sp,shk->thk", trend, trend, signals, optimize=True)
    expected, measured = signals[:, :count] - signals[:, count, None], signals[:, -1]
    power = np.einsum("thk,thk->h", expected, expected)
    gains = np.einsum("thk,tk->h", expected, measured) / power
    best = int(np.argmax(gains**2 * power))
    if abs(gains[best]) < 0.35:
        return "no response: check its wiring, and that the vehicle floats free"
    if best != index:
        return f"acts as thruster {best}{', reversed' * bool(gains[best] < 0)}: check the order"
    return "ok" if gains[best] > 0 else "reversed: swap two of its motor wires, or its direction in the vehicle file"
