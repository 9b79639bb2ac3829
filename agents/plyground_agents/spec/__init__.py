"""Reads what people type to name an agent, and finds its code without running any of it."""

from plyground_agents.spec.kinds import (
    AgentSpec,
    BuiltInSpec,
    CommandSpec,
    ImageSpec,
    LocalSpec,
    PythonSpec,
    RemoteSpec,
    StoredSpec,
)
from plyground_agents.spec.parsing import parse_agent, parse_path

__all__ = [
    "AgentSpec",
    "BuiltInSpec",
    "CommandSpec",
    "ImageSpec",
    "LocalSpec",
    "PythonSpec",
    "RemoteSpec",
    "StoredSpec",
    "parse_agent",
    "parse_path",
]
