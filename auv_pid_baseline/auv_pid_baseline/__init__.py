"""The PID laws and their node."""
