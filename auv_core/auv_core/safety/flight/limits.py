"""How much the monitors put up with. L and T are the vehicle's length and time scales."""

from typing import NamedTuple


class MonitorLimits(NamedTuple):
    outside_envelope: float  # T for which the vehicle may be outside its envelope
    reversals: float  # of strong thrust, within about 5 T
    mean_rate: float  # rad/T of turning or rocking, over about 5 T
    departure: float  # L from the leg
    without_progress: float  # T


# For a controller with a better one behind it, such as a policy. Handing over costs little, and a policy was never
# trained outside the envelope. A jump of the current costs less than this departure, and this wait is time to stop,
# turn and start again against it. Two reversals for each T are quicker than the vehicle can follow, and a
# half turn on the spot stays under this mean rate.
STRICT = MonitorLimits(outside_envelope=0.0, reversals=10.0, mean_rate=0.9, departure=2.5, without_progress=15.0)

# For the last resort, whose alarm ends the mission. It has time to right the vehicle after a knock, and to outlast a
# current that it can only just stem. The figures lie past what the PID's flights under the harsh protocol show.
PATIENT = MonitorLimits(outside_envelope=3.0, reversals=25.0, mean_rate=1.1, departure=4.0, without_progress=40.0)
