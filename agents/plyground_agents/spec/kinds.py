"""The kinds of agent that can be named."""

import atexit
import io
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from plyground_agents.adapters.gtp import PLAYS_GO, is_go
from plyground_agents.adapters.uci_options import read_options
from plyground_agents.agent import Agent
from plyground_agents.builtin import revision_of
from plyground_agents.builtin.base import BuiltIn
from plyground_agents.bundles.adapter_files import STORED_PATH, Adapter
from plyground_agents.bundles.snapshots import Snapshot, take_snapshot
from plyground_agents.loading import load_from_root
from plyground_agents.seating import IN_ITS_CLASS, seats_refusal
from plyground_common.class_options import configured
from plyground_common.options import changed_options
from plyground_common.user_files import Files
from plyground_games import Game
from plyground_games.seats import MAX_SEATS

_MODEL = "model.json"
_AS_A_NUMBER = (
    f"{IN_ITS_CLASS}. Its value now is not a plain number from 2 to {MAX_SEATS}, "
    "and the file is read without being run"
)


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
        return revision_of(self.text)

    def refusal(self, game: Game[Any]) -> str | None:
        return self.agent.refusal(game)

    @property
    def max_seats(self) -> int:
        return self.agent.max_seats

    @property
    def has_fixed_budget(self) -> bool:
        return getattr(self.agent, "time", None) is None

    def snapshot(self) -> Snapshot:
        files = {_MODEL: self.model_file} if self.model_file else {}
        return take_snapshot(files, f"{self.text} {self.revision}".encode())

    def load(self) -> Callable[[], Agent]:
        return self.agent.for_new_match


@dataclass(frozen=True)
class PythonSpec(_Spec):
    """A file with the modules that it imports, or a whole folder."""

    entry: Path
    files: Files
    games: tuple[str, ...]
    is_folder: bool
    declared_max_seats: int | None = 2  # None if it cannot be read from the source.
    adapter: Adapter | None = None  # If set, its class plays, and calls the code in `files`.
    options: dict[str, str] = field(default_factory=dict)  # For `__init__`, sorted by name.

    def refusal(self, game: Game[Any]) -> str | None:
        if self.games and game.name not in self.games:
            games = ", ".join(self.games)
            if self.adapter:
                return f"its adapter plays only {games}"
            return f"its class lists only {games} in `games`"
        remedy = IN_ITS_CLASS if self.declared_max_seats else _AS_A_NUMBER
        return seats_refusal(game, self.max_seats, remedy)

    @property
    def max_seats(self) -> int:
        return self.declared_max_seats or 2

    def wrapped_by(self, adapter: Adapter | None) -> Self:
        """Return this agent under an adapter, whose class declares the games and the seats."""
        if not adapter:
            return self
        seats = adapter.declared_max_seats
        return replace(self, adapter=adapter, games=adapter.games, declared_max_seats=seats)

    @property
    def stored_entry(self) -> str:
        """The entry's path in the snapshot, which begins with any packages that it is in."""
        return next(name for name, path in self.files.items() if path == self.entry)

    @property
    def arguments(self) -> tuple[str, ...]:
        """What `load_from_root` needs, beside the folder of the unpacked snapshot."""
        return (self.stored_entry, STORED_PATH) if self.adapter else (self.stored_entry,)

    def snapshot(self) -> Snapshot:
        """The label is that of the agent's own code, whatever adapter is stored with it."""
        how = self.stored_entry + (json.dumps(self.options) if self.options else "")
        label, archive = take_snapshot(self.files, how.encode())
        return Snapshot(label, self.adapter.added_to(archive) if self.adapter else archive)

    def load(self) -> Callable[[], Agent]:
        """Load the agent in this process. A folder's agent changes the working directory."""
        depth = self.stored_entry.count("/")
        root = self.entry.parent.resolve().joinpath(*[".."] * depth).resolve()
        if self.adapter or not (root / self.stored_entry).is_file():
            root = lasting_folder()
            with zipfile.ZipFile(io.BytesIO(self.snapshot().archive)) as archive:
                archive.extractall(root)
        if self.is_folder:
            os.chdir(root)
        return configured(load_from_root(root, *self.arguments), self.options)


@dataclass(frozen=True)
class CommandSpec(_Spec):
    """A program, which speaks gRPC (`cmd`), lines (`stdio`), UCI or GTP."""

    kind: str
    words: tuple[str, ...]
    folder: Path  # The program's working directory.
    files: Files
    is_folder: bool  # If not, `files` holds at most the program's own file.
    own_word: int | None = None  # The index of the word that names the program's own file.
    options: str = ""  # Those of a UCI engine, or those that were filled into `words`.
    pinned: dict[str, str] = field(default_factory=dict)  # Hashes of files that are not copied.
    max_seats: int = 2
    command: str = ""  # As it was typed, with its kind and its placeholders, but no options.

    def refusal(self, game: Game[Any]) -> str | None:
        if self.kind == "uci":
            return None if game.name == "chess" else "a UCI engine plays chess"
        if self.kind == "gtp":
            return None if is_go(game) else PLAYS_GO
        place = "the `run` command in its agent.toml" if self.is_folder else "its command"
        return seats_refusal(game, self.max_seats, f"end {place} with `,max_seats={{}}`")

    @property
    def uci_options(self) -> str:
        return self.options if self.kind == "uci" else ""

    @property
    def has_fixed_budget(self) -> bool:
        limits = read_options(self.uci_options)
        return bool(limits.depth or limits.nodes) and not limits.time

    def snapshot(self) -> Snapshot:
        # A single file may read its neighbours, so its location is part of its version.
        places = [] if self.is_folder else [*map(str, [self.folder, *self.files.values()])]
        how = [self.kind, self.words, self.uci_options, places, *self.pinned.items()]
        if self.max_seats > 2:  # Without it, a version keeps the hash that 0.1.0 gave it.
            how.append(f"max_seats={self.max_seats}")
        return take_snapshot(self.files, ascii(how).encode())


@dataclass(frozen=True)
class ImageSpec(_Spec):
    """A container image whose command speaks gRPC."""

    image: str
    max_seats: int = 2
    arguments: tuple[str, ...] = ()  # For the image's entry point.
    command: str = ""  # As in a `CommandSpec`.
    options: str = ""

    def refusal(self, game: Game[Any]) -> str | None:
        return seats_refusal(game, self.max_seats, "put `,max_seats={}` after its image")


@dataclass(frozen=True)
class StoredSpec(_Spec):
    """A version that is in the database."""

    agent: str
    label: str


@dataclass(frozen=True)
class RemoteSpec(_Spec):
    """An agent that connects by itself."""


def lasting_folder() -> Path:
    """Make a temporary folder for a spec's files, which lasts until this process exits."""
    folder = tempfile.mkdtemp(prefix="plyground-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


LocalSpec = BuiltInSpec | PythonSpec | CommandSpec
AgentSpec = LocalSpec | ImageSpec | StoredSpec | RemoteSpec
