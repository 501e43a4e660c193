# What a controller is. Latched, and published on every change and twice a second.

# New for each start of the process.
uint64 instance

# The lifecycle state: "unconfigured", "inactive", "active" or "finalized".
string state

# Why the last transition failed; empty if it did not.
string error

# The law in words, such as the policy file.
string law

# The topics it reads, how many thrusters it drives, and the controller that takes over from it.
string[] inputs
uint32 actuators
string fallback

# Thrusters that it has found to have failed, and for each of them how, as a code from Fault.msg.
uint32[] suspect_thrusters
uint16[] suspect_codes

# It can hold a depth and surface with no horizontal position.
bool can_surface

# It follows neither a heading nor a velocity, so the controller that can surface flies the legs that ask for those.
bool position_only

# How often it has gone back to its last good tuning.
uint32 tuning_restored
