# Metres, east-north-up.
geometry_msgs/Point position

# m/s on the way here; 0 for the cruise speed.
float64 speed

# Yaw on the way here and while here, in radians anticlockwise from east, if use_heading is set.
bool use_heading
float64 heading

# With no heading, the vehicle faces along the track. This lets the controller face whichever way suits it instead.
bool free_heading

# How near the vehicle must pass, in metres; 0 for the default.
float64 radius

# Seconds to stay.
float64 dwell
