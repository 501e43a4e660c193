"""The supervisor's logic, and the monitors that feed it."""
