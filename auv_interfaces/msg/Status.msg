# The supervisor's state. Latched, and published on every change and twice a second.

std_msgs/Header header

bool armed
bool emergency_stop

# New for each arming. A reference made under another is not followed.
uint64 arming

# The driver instance that may pass thrust; 0 for none.
uint64 driver

# The controller that is flying, or would be once armed; empty if none is healthy.
string controller

# How often another controller has had to take over, and the latest fault of any kind.
uint32 fallbacks
string last_fault

# Why arming would be refused now; empty if it would not.
string not_ready

# "hold" or "surface" after an abort, a dive timeout or a lost heartbeat; otherwise empty.
string response

# The odometry's covariance is past its limit, so only depth and attitude are held.
bool navigation_lost

# Settings that every node shares.
uint32[] disabled_thrusters
float64 thrust_limit 1.0
float64 surface_z

# last_fault and not_ready as codes from Fault.msg. Programs should read these; the texts are for people.
uint16 last_fault_code
uint16 not_ready_code

# How many faults there have been, so that the same fault twice in a row can be told from once.
uint32 fault_count
