"""Agents' names, their versions, and how a version is started."""

import enum
import io
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from plyground_common.errors import NotFound, Refusal, unknown
from plyground_common.wording import brief

MAX_NAME_LENGTH = 64
# Starts the label of code that a referee hashed and launched. No remote agent may use it.
LOCAL_PREFIX = "local-"
# -P keeps the working folder off sys.path, where an agent's `random.py` would break the SDK.
SDK_COMMAND = ("{python}", "-P", "-m", "plyground_agents")
ENTRY_POINT = "{entrypoint}"  # Starts a command that is only arguments for its image's own.


class Pseudonyms(enum.Enum):
    """Which agents are shown under their pseudonyms."""

    NOBODY = enum.auto()
    STUDENTS = enum.auto()
    ALL_BUT_REFERENCES = enum.auto()  # A student is hidden even as a reference.

    @staticmethod
    def chosen(option: bool | None) -> "Pseudonyms":
        """What --pseudonyms (True), --no-pseudonyms (False) or neither (None) asks for."""
        if option is None:
            return Pseudonyms.STUDENTS
        return Pseudonyms.ALL_BUT_REFERENCES if option else Pseudonyms.NOBODY


@dataclass(frozen=True)
class Version:
    """An agent's code and options at one time. Versions are what is scheduled and rated."""

    id: int
    agent: str = field(compare=False)
    label: str = field(compare=False)
    games: tuple[str, ...] = field(default=(), compare=False)  # Empty if it plays any game.
    has_fixed_budget: bool = field(default=False, compare=False)  # Its moves ignore the clock.
    max_seats: int = field(default=2, compare=False)  # It plays no game of more seats.

    def __hash__(self) -> int:
        return self.id

    def __str__(self) -> str:
        return f"{self.agent}@{self.label}"

    @property
    def is_local(self) -> bool:
        return self.label.startswith(LOCAL_PREFIX)

    @property
    def code_hash(self) -> str:
        """The label without its prefix, and without suffixes such as +sandbox."""
        return self.label.removeprefix(LOCAL_PREFIX).partition("+")[0]

    def plays(self, game_name: str) -> bool:
        return not self.games or game_name in self.games

    def seats_refusal(self, game: str, seats: int) -> str:
        """Say why this version cannot be seated in a game. Empty if it can."""
        if seats <= self.max_seats:
            return ""
        return (
            f"{brief(game, 60)} has {seats} seats, and {self.agent} has not said that it "
            f"understands more than {self.max_seats}. An agent that does sets max_seats: in its "
            "class, in its Hello, or for a program as in stdio:./bot,max_seats=4."
        )


@dataclass(frozen=True)
class Program:
    """How to start a version."""

    # "{python}" stands for the referee's own interpreter, and "{snapshot}" for the unpacked folder.
    command: tuple[str, ...]
    snapshot: bytes  # A zip archive.
    folder: str = ""  # Where it runs, if not in the unpacked folder.
    origin: str = ""  # For a snapshot of one file: the folder whose other files it may need.
    image: str = ""  # The id of a container image. With no command, the image's own is run.
    is_unaided: bool = False  # Whether it is denied the built-in searches, engine and models.
    masked: tuple[str, ...] = ()  # Folders of the image that appear empty to the agent.
    is_sandboxed: bool = False
    is_submission: bool = False
    variables: dict[str, str] = field(default_factory=dict)  # Environment variables.
    passed_names: tuple[str, ...] = ()  # Variables whose values are read when it is started.
    pinned: dict[str, str] = field(default_factory=dict)  # Hashes of files outside the snapshot.
    signature: str = ""  # Made with the signing key of the user who stored the program.

    @property
    def kind(self) -> str:
        """One of built-in, python, stdio, uci and gtp, which the SDK runs; or else cmd."""
        start, rest = self.command[: len(SDK_COMMAND)], self.command[len(SDK_COMMAND) :]
        return rest[0] if start == SDK_COMMAND and rest else "cmd"

    @property
    def is_images_own(self) -> bool:
        """Whether the program is its image's own command, rather than a snapshot."""
        return self.command[:1] in ((), (ENTRY_POINT,))

    @property
    def is_built_in(self) -> bool:
        """Whether the program runs only Plyground's own code, whoever stored it."""
        if self.kind != "built-in" or self != Program(self.command, self.snapshot):
            return False
        with zipfile.ZipFile(io.BytesIO(self.snapshot)) as archive:
            return all(name.endswith(".json") for name in archive.namelist())  # A model, at most.

    def needs_fresh_process(self, slots: int) -> bool:
        """Whether each match gets a new process."""
        return self.is_sandboxed or self.is_submission or (self.kind == "python" and slots == 1)


class LaunchableCode(NamedTuple):
    """All that makes a launched version, but for its agent's name."""

    label: str
    program: Program
    has_fixed_budget: bool
    max_seats: int


def shown_names(versions: Collection[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """Name each (agent, label): NAME, or NAME@VERSION if the agent has several versions."""
    counts = Counter(agent for agent, _ in set(versions))
    return {
        (agent, label): f"{agent}@{label}" if counts[agent] > 1 else agent
        for agent, label in versions
    }


def label_starts_with(label: str, typed: str) -> bool:
    """Whether `typed` is the start of a version's label, with or without the local prefix."""
    return label.startswith((typed, LOCAL_PREFIX + typed))


def versions_named(typed: str, versions: Collection[Version]) -> list[Version]:
    """The versions that NAME or NAME@VERSION stands for. The start of a label is enough."""
    name, _, label = normalized_name(typed).partition("@")
    own = [version for version in versions if version.agent == name]
    if not own:
        raise NotFound(str(unknown("agent", name, sorted({v.agent for v in versions}))))
    exact = [version for version in own if version.label == label]
    fitting = exact or [version for version in own if label_starts_with(version.label, label)]
    if not fitting:
        raise NotFound(str(unknown("version", label, [version.label for version in own])))
    return fitting


def normalized_name(name: str) -> str:
    """Normalize Unicode, so that names that look the same are equal."""
    return unicodedata.normalize("NFC", name)


def checked_name(text: str, what: str = "An agent's name") -> str:
    """Normalize a name, and refuse one that is unsafe to show. `@` is reserved for versions."""
    name = normalized_name(text) if len(text) <= 10 * MAX_NAME_LENGTH else text
    if not 1 <= len(name) <= MAX_NAME_LENGTH:
        raise Refusal(f"{what} must have 1 to {MAX_NAME_LENGTH} characters, not {len(name)}.")
    if not name.isprintable() or name != name.strip() or "@" in name:
        raise Refusal(
            f"{what} must be printable, without '@' or spaces at its ends, unlike {name!r}."
        )
    return name
