"""The quality-of-service profiles in use."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

# A best-effort subscription hears reliable and best-effort publishers alike.
SENSOR = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
# Only the newest command matters, so a node that was held up finds no backlog of old thrust.
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
# Room for the newest of two nodes under one name, so that the second cannot push out the first's.
NEWEST_OF_TWO = QoSProfile(depth=2, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=50)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED_OF_TWO = QoSProfile(depth=2, durability=DurabilityPolicy.TRANSIENT_LOCAL)
DIAGNOSTICS = QoSProfile(depth=50)  # every node of every vehicle publishes on the one topic

STATUS_PERIOD = 0.5  # s between repeats of a latched status, by which others know that its node is alive
