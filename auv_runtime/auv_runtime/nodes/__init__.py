"""The nodes that run beside the controllers."""
