"""The kinds of agent that can be named."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from plyground_agents.adapters.uci_options import read_options
from plyground_agents.agent import Agent
from plyground_agents.builtin import REVISIONS
from plyground_agents.builtin.base import BuiltIn
from plyground_agents.bundles.snapshots import Files, Snapshot, take_snapshot
from plyground_agents.loading import load_agent_class
from plyground_common.options import changed_options
from plyground_games import Game
from plyground_games.seats import MAX_SEATS

_MODEL = "model.json"


@dataclass(frozen=True)
class _Spec:
    name: str
    was_named: bool = field(default=False, kw_only=True)  # Whether the user chose the name.

    def refusal(self, game: Game[Any]) -> str | None:
        """Say why this agent cannot play a game, if that is known."""
        return None

    @property
    def has_fixed_budget(self) -> bool:
        """Whether the agent's moves are known not to depend on the clock."""
        return False

    @property
    def max_seats(self) -> int:
        """The most seats that the agent has said that it understands."""
        return 2


@dataclass(frozen=True)
class BuiltInSpec(_Spec):
    kind: str
    agent: BuiltIn
    model_file: Path | None = None

    @property
    def text(self) -> str:
        """The agent's kind and options, with any model file named as it is in the snapshot."""
        agent: Any = self.agent
        options = changed_options(replace(agent, eval=_MODEL) if self.model_file else agent)
        return f"{self.kind}:{options}".removesuffix(":")

    @property
    def revision(self) -> int:
        return REVISIONS[self.kind]

    def refusal(self, game: Game[Any]) -> str | None:
        return self.agent.refusal(game)

    @property
    def max_seats(self) -> int:
        return MAX_SEATS  # `refusal` says which games each search cannot play.

    @property
    def has_fixed_budget(self) -> bool:
        return getattr(self.agent, "time", None) is None

    def snapshot(self) -> Snapshot:
        files = {_MODEL: self.model_file} if self.model_file else {}
        return take_snapshot(files, f"{self.text} {self.revision}".encode())

    def load(self) -> Callable[[], Agent]:
        return lambda: replace(self.agent)


@dataclass(frozen=True)
class PythonSpec(_Spec):
    """A file with the modules that it imports, or a whole folder."""

    entry: Path
    files: Files
    games: tuple[str, ...]
    is_folder: bool

    def refusal(self, game: Game[Any]) -> str | None:
        plays_it = not self.games or game.name in self.games
        return None if plays_it else f"its class lists only {', '.join(self.games)} in `games`"

    def snapshot(self) -> Snapshot:
        return take_snapshot(self.files, self.entry.name.encode())

    def load(self) -> Callable[[], Agent]:
        return load_agent_class(self.entry)


@dataclass(frozen=True)
class CommandSpec(_Spec):
    """A program, which speaks gRPC (`cmd`), lines (`stdio`) or UCI."""

    kind: str
    words: tuple[str, ...]
    folder: Path  # The program's working directory.
    files: Files
    is_folder: bool  # If not, `files` holds at most the program's own file.
    own_word: int | None = None  # The index of the word that names the program's own file.
    options: str = ""  # Of a UCI engine.
    pinned: dict[str, str] = field(default_factory=dict)  # Hashes of files that are not copied.

    def refusal(self, game: Game[Any]) -> str | None:
        return "a UCI engine plays chess" if self.kind == "uci" and game.name != "chess" else None

    @property
    def has_fixed_budget(self) -> bool:
        limits = read_options(self.options)
        return bool(limits.depth or limits.nodes) and not limits.time

    def snapshot(self) -> Snapshot:
        # A single file may read its neighbours, so its location is part of its version.
        places = [] if self.is_folder else [*map(str, [self.folder, *self.files.values()])]
        how = [self.kind, self.words, self.options, places, *self.pinned.items()]
        return take_snapshot(self.files, ascii(how).encode())


@dataclass(frozen=True)
class ImageSpec(_Spec):
    """A container image whose command speaks gRPC."""

    image: str


@dataclass(frozen=True)
class StoredSpec(_Spec):
    """A version that is in the database."""

    agent: str
    label: str


@dataclass(frozen=True)
class RemoteSpec(_Spec):
    """An agent that connects by itself."""


LocalSpec = BuiltInSpec | PythonSpec | CommandSpec
AgentSpec = LocalSpec | ImageSpec | StoredSpec | RemoteSpec
