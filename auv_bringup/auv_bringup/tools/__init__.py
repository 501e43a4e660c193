"""What the commands check, commission, selfcheck and parameters do."""
