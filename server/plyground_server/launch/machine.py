"""What the referee needs of a place where agents run: here, in containers, or on a cluster."""

import math
from abc import ABC, abstractmethod
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from signal import Signals
from typing import NamedTuple

from plyground_games.catalogue import MAX_SPEC_LENGTH
from plyground_sandbox.policy import AFRESH_VARIABLE, GAME_VARIABLE
from plyground_server.identity import Program
from plyground_server.launch.output import Output
from plyground_server.launch.process_trees import Pace, Usage


class CannotRun(Exception):
    """The program is at fault, and not the machine."""


class MachineFault(OSError):
    """The machine is at fault, and not the program."""


@dataclass(frozen=True)
class Launch:
    program: Program
    token: str = ""
    memory: float = math.inf  # In bytes.
    has_cpu_limit: bool = False
    rules: dict[str, str] = field(default_factory=dict)  # An own game's files.
    game: str = ""  # For it to load before its first match.
    is_afresh: bool = False
    passed: dict[str, str] = field(default_factory=dict)  # The values of its `passed_names`.
    private: list[str] = field(default_factory=list)  # Paths that its sandbox must hide.

    def runner_variables(self, referee: str, folder: str) -> dict[str, str]:
        """For the process that we start. `folder` is what a match may write to."""
        variables = {"PLYGROUND_SERVER": referee, "PLYGROUND_TOKEN": self.token}
        # The referee chose the address, which may be beyond loopback, as on a Ray cluster.
        variables["PLYGROUND_PLAINTEXT"] = "1"
        if len(self.game) <= MAX_SPEC_LENGTH:  # A tree can be too long for a variable.
            variables[GAME_VARIABLE] = self.game
        if self.is_afresh:
            variables[AFRESH_VARIABLE] = folder
        return variables

    def agent_variables(self) -> dict[str, str]:
        """For the agent's own code, which may run in a sandbox below that process."""
        unaided = {"PLYGROUND_UNAIDED": "1"} if self.program.is_unaided else {}
        return self.passed | self.program.variables | unaided


class Exit(NamedTuple):
    status: int  # For a signal, its number's negative.
    is_out_of_memory: bool = False

    @property
    def signal(self) -> str | None:
        """The name of the one that ended it."""
        return Signals(-self.status).name if -self.status in list(Signals) else None

    def __str__(self) -> str:
        """To complete a sentence that begins with its seat."""
        return f"was ended by {self.signal}" if self.signal else f"exited with status {self.status}"


class Process(ABC):
    """An agent's program, with all that it has started."""

    lags = False  # Whether what is known of it trails behind, until `catch_up`.
    is_remote = False  # Whether its pace must be asked for, with `pace_since`.

    def __init__(self) -> None:
        self.output = Output()
        self.started_at: float | None = None  # By time.monotonic, once the machine has started it.

    @abstractmethod
    def measure(self, memory_limit: float) -> Usage: ...

    def pace(self) -> Pace:
        raise NotImplementedError

    async def pace_since(self, moment: float) -> Pace:
        """Raises `MachineFault` if its machine is lost. The moment is by our time.monotonic."""
        raise NotImplementedError

    def look_around(self) -> None:  # noqa: B027
        """Finds the processes that it has started, sooner than its machine would."""

    @abstractmethod
    def fault(self, has_forfeited: bool) -> str:
        """What its machine did to spoil its match, if anything."""

    @abstractmethod
    def kill(self) -> None: ...

    @abstractmethod
    async def wait(self) -> Exit:
        """Raises `MachineFault` if it was lost with its machine."""

    async def catch_up(self, since: float) -> None:  # noqa: B027
        """Raises `MachineFault` if its machine is lost, or has stalled since then."""


class Machine(ABC):
    """No process outlives the referee, even if that is killed outright."""

    def room(self) -> float:
        """For how many processes at once, at present."""
        return math.inf

    @abstractmethod
    def run(self, launch: Launch) -> AbstractAsyncContextManager[Process]:
        """When the block ends, the process and all that it started are gone."""

    def look_around(self) -> None:  # noqa: B027
        """Finds the processes that agents have started since the last look."""

    @abstractmethod
    async def close(self) -> None: ...
