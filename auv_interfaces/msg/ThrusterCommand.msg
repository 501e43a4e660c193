# The thrust that the supervisor passes on.

# The stamp is that of the odometry answered. A safety zero has the present time.
std_msgs/Header header

# Newtons, in the order of the vehicle file.
float64[] thrust

# The controller's name, "pulse", or why no controller flies: "disarmed", "emergency_stop",
# "no_odometry", "no_attitude", "no_controller", "surfacing_failed" or "shutdown".
# The thrust is then zero or, on the way up, the supervisor's open-loop lift.
string source

# Status.instance of the supervisor that sent it.
uint64 instance
