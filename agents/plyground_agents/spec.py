"""Reads what people type to name an agent: `[NAME=]KIND[:key=value,…]`."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import plyground_games
from plyground_agents.agent import Agent
from plyground_agents.builtin import BUILT_IN, BuiltIn
from plyground_agents.loading import load_agent_class
from plyground_games import SpecError
from plyground_games.options import changed_options, parse_options, unknown


@dataclass(frozen=True)
class BuiltInSpec:
    name: str
    kind: str
    agent: BuiltIn
    was_named: bool

    @property
    def text(self) -> str:
        return f"{self.kind}:{changed_options(self.agent)}".removesuffix(":")

    @property
    def version(self) -> str:
        return _label(self.text.encode() + _built_in_code())

    def load(self) -> Callable[[], Agent]:
        return lambda: replace(self.agent)


@dataclass(frozen=True)
class FileSpec:
    name: str
    path: Path
    code: bytes
    was_named: bool

    @property
    def version(self) -> str:
        return _label(self.code)

    def load(self) -> Callable[[], Agent]:
        return load_agent_class(self.path)


@dataclass(frozen=True)
class RemoteSpec:
    """An agent that connects by itself."""

    name: str


AgentSpec = BuiltInSpec | FileSpec | RemoteSpec


def parse_agent(text: str, folder: Path = Path()) -> AgentSpec:
    """Paths are taken relative to `folder`."""
    text = text.strip()
    named = re.fullmatch(r"([^:=]+)=(.*)", text)
    if named and not _is_file(folder / text):
        name, text = named[1].strip(), named[2].strip()
    else:
        name = ""

    kind, _, options = text.partition(":")
    if kind in BUILT_IN:
        agent = BUILT_IN[kind](**parse_options(kind, BUILT_IN[kind], options))
        return BuiltInSpec(name or text, kind, agent, bool(name))
    if kind == "remote":
        if name or not options.strip():
            raise SpecError("Write remote:NAME, with the name that the agent registers under.")
        return RemoteSpec(options.strip())
    if text.endswith(".py"):
        path = folder / Path(text).expanduser()
        try:
            return FileSpec(name or path.stem, path, path.read_bytes(), bool(name))
        except OSError as error:
            raise SpecError(f"Cannot read {path}: {error.strerror}.") from error
    raise unknown("agent", kind, [*BUILT_IN, "FILE.py", "remote:NAME"])


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # Too long to be a file's name.
        return False


def _label(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:10]


@cache
def _built_in_code() -> bytes:
    """All that decides how a built-in agent plays: the searches and the games' evaluations."""
    here, games = Path(__file__).parent, Path(plyground_games.__file__).parent
    files = [here / "builtin.py", *sorted(here.glob("search/*.py")), *sorted(games.glob("*.py"))]
    return b"".join(file.read_bytes() for file in files)
