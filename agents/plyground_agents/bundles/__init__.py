"""Finds, reads and freezes the files that make up an agent, without running any of them."""
