"""The subcommands of `auv`. They import what they need when run, so that each starts quickly."""
