"""Parses an agent's spec: `[NAME=]KIND[:key=value,…]`, a path, a command or a stored version."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from plyground_agents.builtin import BUILT_IN, built_in
from plyground_agents.builtin.base import EvaluatingAgent
from plyground_agents.bundles import folders
from plyground_agents.bundles.adapter_files import Adapter
from plyground_agents.bundles.declared_seats import declared_max_seats
from plyground_agents.bundles.packages import Layout, layout_of
from plyground_agents.bundles.python_source import declared_games, refuse_notebook, with_its_modules
from plyground_agents.spec.commands import parse_manifest, parse_program
from plyground_agents.spec.kinds import (
    AgentSpec,
    BuiltInSpec,
    LocalSpec,
    PythonSpec,
    RemoteSpec,
    StoredSpec,
)
from plyground_agents.spec.names import as_name, existing_path
from plyground_common.errors import unknown
from plyground_common.user_files import Files, within_limits
from plyground_games import SpecError

_FORMS = [
    "FILE.py",
    "FOLDER",
    "cmd:COMMAND",
    "stdio:COMMAND",
    "uci:COMMAND",
    "gtp:COMMAND",
    "docker:IMAGE",
    "remote:NAME",
    "NAME@VERSION",
]
_PROGRAMS = ("cmd", "stdio", "uci", "gtp", "docker")
KINDS = (*BUILT_IN, *_PROGRAMS, "remote")  # Before a colon, none of these is a path.


def parse_agent(
    text: str,
    folder: Path = Path(),
    parse_other: Callable[[str], LocalSpec | None] = lambda text: None,
) -> AgentSpec:
    """Parse a spec, whose paths are relative to `folder`.

    `parse_other` is tried first on the text after any name. It returns None for an ordinary spec.
    """
    text = text.strip()
    if "\0" in text:
        raise SpecError(f"{text!r} cannot name an agent: it holds a null character.")
    named = re.fullmatch(r"([^:=]+)=(.*)", text)
    if not named or existing_path(folder, text) or named[1].endswith(",max_seats"):
        return parse_other(text) or _parse_unnamed(text, folder)
    file, comma, option = named[1].partition(",")
    if comma and file.endswith(".py") and option.strip().isidentifier():
        raise SpecError(f"Put a colon before a file's options: {text.replace(',', ':', 1)}.")
    unnamed = named[2].strip()
    spec = parse_other(unnamed) or _parse_unnamed(unnamed, folder)
    if isinstance(spec, RemoteSpec):
        raise SpecError("Write remote:NAME, with the name that the agent registers under.")
    return replace(spec, name=named[1].strip(), was_named=True)


def parse_path(path: Path) -> LocalSpec:
    if path.is_dir():
        return parse_bundle(layout_of(folders.entry_file(path), path, path.resolve().name))
    return parse_file(path)


def parse_file(path: Path) -> PythonSpec:
    """Take a Python file as one agent, with the modules beside it that it imports."""
    files = within_limits(with_its_modules(path), path.parent, path)
    return _python_spec(as_name(path.stem), path, files, is_folder=False)


def parse_bundle(
    layout: Layout, adapter: Adapter | None = None, *, runs_here: bool = True
) -> LocalSpec:
    """Take a whole folder as one agent. Its entry is a Python file or a manifest."""
    entry, folder, files = layout.entry, layout.folder, layout.files()
    name = as_name(folder.resolve().name)
    if adapter or entry.name != folders.MANIFEST:
        return _python_spec(name, entry, files, is_folder=True).wrapped_by(adapter)
    return replace(parse_manifest(folder, runs_here=runs_here), name=name, files=files)


def _python_spec(name: str, entry: Path, files: Files, *, is_folder: bool) -> PythonSpec:
    games, max_seats = declared_games(entry), declared_max_seats(entry)
    return PythonSpec(name, entry, files, games, is_folder, max_seats)


def _parse_unnamed(text: str, folder: Path) -> AgentSpec:
    kind, colon, rest = text.partition(":")
    if is_stored_with_options(text):
        agent, _, label = text.rpartition("@")
        return StoredSpec(agent, agent, label)
    if kind in BUILT_IN:
        return _parse_built_in(text, folder)
    if colon and kind in _PROGRAMS:
        return parse_program(text, folder)
    if colon and kind == "remote" and rest.strip():
        return RemoteSpec(rest.strip(), was_named=True)
    if path := existing_path(folder, text):
        if path.is_dir() or path.suffix == ".py":
            return parse_path(path)
        refuse_notebook(path)
        raise SpecError(f"{path} is not a Python file. Enter a program as stdio:… or cmd:….")
    _refuse_mistyped_path(text, folder)
    if "@" in text:
        agent, _, label = text.partition("@")
        return StoredSpec(agent, agent, label)
    raise unknown("agent", kind, [*BUILT_IN, *_FORMS])


def is_stored_with_options(text: str) -> bool:
    """Whether the text is like `mine:depth=4@1a2b`: a default name, and the start of a label."""
    found = re.fullmatch(r"([^:]+):[^@]*=[^@]*@(local-)?[0-9a-f]{3,}(\+[\w+-]+)?", text)
    return bool(found and found[1] not in _PROGRAMS and not found[1].endswith(".py"))


def _refuse_mistyped_path(text: str, folder: Path) -> None:
    file, _, options = text.replace(",max_seats=", ":").partition(":")
    if options and existing_path(folder, file):
        raise SpecError(f"Write a file's options as {file}:key=value, and max_seats in its class.")
    if text.endswith((".py", "/", os.sep)):
        raise SpecError(f"There is no file or folder {folder / text}.")
    if existing_path(folder, f"{text}.py"):
        raise SpecError(f"Unknown agent {text!r}. Did you mean {text}.py?")


def _parse_built_in(text: str, folder: Path) -> BuiltInSpec:
    agent, path = built_in(text), None
    if isinstance(agent, EvaluatingAgent) and agent.eval is not None:
        from plyground_agents.search.models.files import SHIPPED, read_model_file

        if agent.eval != SHIPPED:
            path = existing_path(folder, agent.eval) or folder / agent.eval
            read_model_file(path)
            agent.eval = str(path)
    return BuiltInSpec(as_name(text), text.partition(":")[0], agent, path)
