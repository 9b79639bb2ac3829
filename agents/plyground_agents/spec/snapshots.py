"""Moved to `plyground_agents.bundles.snapshots`."""

from plyground_agents.bundles.snapshots import (
    CLUTTER,
    MAX_BYTES,
    MAX_FILES,
    TooLarge,
    is_clutter,
    take_snapshot,
)

__all__ = ["CLUTTER", "MAX_BYTES", "MAX_FILES", "TooLarge", "is_clutter", "take_snapshot"]
