# What a controller is. Latched, and published when it changes.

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

# Thrusters that seem to give no thrust.
uint32[] suspect_thrusters
