# The thruster driver's state. Latched, and published twice a second.

# New for each start of the process, and after each long silence of the supervisor.
uint64 instance

bool armed
bool emergency_stop
