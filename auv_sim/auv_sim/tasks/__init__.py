"""The underwater tasks that policies learn on and are measured by."""
