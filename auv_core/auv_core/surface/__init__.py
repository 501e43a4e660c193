"""The research surface vessel. Nothing else in auv_core imports this."""
