# The leg that controllers follow. With start equal to end it is a hold.

# The stamp is that of the latest odometry. Controllers hold if no newer one comes within 1 s.
std_msgs/Header header

# Status.arming when it was made.
uint64 arming

geometry_msgs/Point start
geometry_msgs/Point end

# m/s over the ground, along the leg and at its end.
float64 speed
float64 end_speed

# Yaw in radians, anticlockwise from east. NaN leaves it to the controller.
float64 heading

# Why it has that heading: it is the one that the vehicle had, it faces along the track and may be given up to keep
# the track, or a user asked for it.
uint8 KEPT=0
uint8 ALONG_TRACK=1
uint8 ASKED=2
uint8 heading_mode

# The leg moves and its heading turns at these rates from the stamp on, in m/s and rad/s. Controllers then hold if no
# newer one comes within 0.5 s.
geometry_msgs/Vector3 velocity
float64 yaw_rate

# Go straight up and float, wherever the current takes the vehicle. The start and the end are then only for display.
bool surface

# New for each start of the mission server.
uint64 instance
