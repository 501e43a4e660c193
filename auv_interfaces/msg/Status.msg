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

# The fault that led to `response`, or to disarming; NONE if there is none.
uint16 response_code

# The depth is past its covariance limit, so the way up is flown without it.
bool depth_lost

# The odometry gives no covariance, so a navigation filter that is lost cannot be told from one that is not.
bool covariance_unknown

# The nodes of this stack that are not being heard.
string[] missing_nodes

# Thrusters that were found dead, reversed or stuck in this dive. Every controller does without them.
uint32[] failed_thrusters

# New for each start of the supervisor's process.
uint64 instance

# The vehicle is the stack's own simulator. The driver of a real vehicle ignores such a supervisor.
bool simulated

# New for each release of the emergency stop; 0 until there has been one.
uint64 release

# The emergency stop is on disk, so it will outlive a restart.
bool emergency_stop_stored

# The other nodes of this stack that are being heard, so that a client knows which to wait for.
string[] nodes
