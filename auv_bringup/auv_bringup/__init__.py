"""The `auv` command, launch files and benchmarks of the running stack."""
