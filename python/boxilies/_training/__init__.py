"""Runs and sweeps, with what a caller hands them."""
