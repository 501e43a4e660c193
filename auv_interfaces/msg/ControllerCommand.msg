# One controller's answer to one odometry, whether it is flying or in shadow.

# The stamp is that of the odometry answered.
std_msgs/Header header

# Newtons, in the order of the vehicle file.
float64[] thrust

# Whether the law decided on this odometry, rather than holding its last thrust.
bool decided

# Why this controller should not fly, as text for people and as a code from Fault.msg. Empty and NONE when healthy.
string fault
uint16 fault_code

# ControllerStatus.instance of the controller that sent it.
uint64 instance
