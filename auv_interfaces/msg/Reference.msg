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

# Go straight up and float, wherever the current takes the vehicle. The start and the end are then only for display.
bool surface

# New for each start of the mission server.
uint64 instance
