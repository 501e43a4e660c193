"""Training, export, evaluation, sweeps and reports."""
