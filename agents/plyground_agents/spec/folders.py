"""Moved to `plyground_agents.bundles.folders`."""

from plyground_agents.bundles.folders import ENTRY, MANIFEST, holds_one_agent

__all__ = ["ENTRY", "MANIFEST", "holds_one_agent"]
