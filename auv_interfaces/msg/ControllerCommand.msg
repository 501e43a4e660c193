# One controller's answer to one odometry, whether it is flying or in shadow.

# The stamp is that of the odometry answered.
std_msgs/Header header

# Newtons, in the order of the vehicle file.
float64[] thrust

# Whether the law decided on this odometry, rather than holding its last thrust.
bool decided

# Why this controller should not fly; empty when it is healthy.
string fault
