"""The work behind the commands that check a file or a machine, or that operate a running stack."""
