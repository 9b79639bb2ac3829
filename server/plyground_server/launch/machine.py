"""What the referee needs of a place where agents run: here, in containers, or on a cluster."""

import math
from abc import ABC, abstractmethod
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from signal import Signals
from typing import NamedTuple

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
    rules: dict[str, str] = field(default_factory=dict)  # Files for a machine that lacks ours.

    def variables(self, referee: str) -> dict[str, str]:
        unaided = {"PLYGROUND_UNAIDED": "1"} if self.program.is_unaided else {}
        return {"PLYGROUND_SERVER": referee, "PLYGROUND_TOKEN": self.token, **unaided}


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

    def __init__(self) -> None:
        self.output = Output()
        self.started_at: float | None = None  # By time.monotonic, once the machine has started it.

    @abstractmethod
    def measure(self, memory_limit: float) -> Usage: ...

    @abstractmethod
    def pace(self) -> Pace: ...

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
