"""Reads what people type to name an agent, and finds its code without running any of it."""
