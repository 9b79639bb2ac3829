"""Measures Plyground and its peers in one run. Start with `python -m benchmarks --help`."""
