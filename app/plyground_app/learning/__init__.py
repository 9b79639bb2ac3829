"""Runs `train` and `evolve`, here or on a cluster."""
