"""Moved to `plyground_agents.bundles.python_source`."""

from plyground_agents.bundles.python_source import defines_game, imports

__all__ = ["defines_game", "imports"]
