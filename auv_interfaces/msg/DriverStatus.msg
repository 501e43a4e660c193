# The thruster driver's state. Latched, and published twice a second.

# New for each start of the process, and after each long silence of the supervisor.
# It is 0, and cannot be armed, until a thruster_command has been heard.
uint64 instance

bool armed
bool emergency_stop

# The latest Status.release that it has heard.
uint64 release

# It drives the stack's own simulator.
bool simulated

# New for each start of the process, and never 0, so that a second driver can be told from this one.
uint64 process
