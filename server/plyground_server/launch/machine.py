"""The interface to a place where agents run: this machine, containers, or a cluster."""

import math
import time
from abc import ABC, abstractmethod
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from signal import Signals
from typing import NamedTuple

from plyground_common.errors import HostError, Refusal
from plyground_games.catalogue import MAX_SPEC_LENGTH
from plyground_sandbox.policy import GAME_VARIABLE, RESTORED_FOLDER_VARIABLE
from plyground_server.identity import Program
from plyground_server.launch.output import Output
from plyground_server.launch.process_trees import CpuTimes, Usage


class CannotRun(Refusal):
    """A program cannot be started, through its own fault."""


class MachineFault(HostError, OSError):
    """A machine failed, through no fault of the program that it ran."""


@dataclass(frozen=True)
class Launch:
    """Everything that a machine needs to start one process of a program."""

    program: Program
    token: str = ""
    memory: float = math.inf  # In bytes.
    has_cpu_limit: bool = False
    rules: dict[str, bytes] = field(default_factory=dict)  # The files of an own game.
    game: str = ""  # The game to load before the first match.
    has_process_per_match: bool = False
    passed: dict[str, str] = field(default_factory=dict)  # The values of `program.passed_names`.
    private: list[str] = field(default_factory=list)  # Paths that the sandbox must hide.

    def runner_variables(self, referee: str, folder: str) -> dict[str, str]:
        """Return the variables of the process that we start. A match may write to `folder`."""
        variables = {"PLYGROUND_SERVER": referee, "PLYGROUND_TOKEN": self.token}
        # The referee chose the address, which may be beyond loopback, as on a Ray cluster.
        variables["PLYGROUND_PLAINTEXT"] = "1"
        if len(self.game) <= MAX_SPEC_LENGTH:  # A tree can be too long for a variable.
            variables[GAME_VARIABLE] = self.game
        if self.has_process_per_match:
            variables[RESTORED_FOLDER_VARIABLE] = folder
        return variables

    def agent_variables(self) -> dict[str, str]:
        """Return the variables of the agent's own code, which may run in a sandboxed child."""
        unaided = {"PLYGROUND_UNAIDED": "1"} if self.program.is_unaided else {}
        return self.passed | self.program.variables | unaided


class Exit(NamedTuple):
    status: int  # Negative for a signal, as in `subprocess`.
    is_out_of_memory: bool = False

    @property
    def signal(self) -> str | None:
        """The name of the signal that ended the process, if one did."""
        return Signals(-self.status).name if -self.status in list(Signals) else None

    def __str__(self) -> str:
        """Completes a sentence that begins "The first seat"."""
        return f"was ended by {self.signal}" if self.signal else f"exited with status {self.status}"


class Process(ABC):
    """An agent's process, together with its descendants."""

    reports_late = False  # Whether its usage, output and faults are out of date until `refresh`.
    is_remote = False  # Whether to call `recent_cpu_times` instead of `cpu_times`.

    def __init__(self) -> None:
        self.output = Output()
        self.started_at: float | None = None  # By time.monotonic, once the machine has started it.

    @property
    def age(self) -> float:
        """Seconds since the machine started the process, or 0 if it has not yet."""
        return time.monotonic() - self.started_at if self.started_at else 0.0

    @property
    def seconds_since_stall(self) -> float:
        """Seconds since the process's machine was last found to have stalled."""
        return math.inf

    def take_output(self) -> str:
        """Return what the process has printed since the last call."""
        return self.output.take()

    @abstractmethod
    def measure(self, memory_limit: float) -> Usage: ...

    def cpu_times(self) -> CpuTimes:
        raise NotImplementedError

    async def recent_cpu_times(self, seconds: float) -> CpuTimes:
        """Return the times of the last `seconds`. Raises `MachineFault` if the machine is lost."""
        raise NotImplementedError

    def find_children(self) -> None:  # noqa: B027
        """Look for new descendants now, rather than at the machine's next scan."""

    @abstractmethod
    def fault(self, has_forfeited: bool) -> str:
        """Describe what the machine did to spoil the process's match. Empty if nothing."""

    @abstractmethod
    def kill(self) -> None: ...

    @abstractmethod
    async def wait(self) -> Exit:
        """Wait for the process to exit. Raises `MachineFault` if the machine is lost."""

    async def refresh(self) -> None:  # noqa: B027
        """Fetch the latest usage and output. Raises `MachineFault` if the machine is lost."""


class Machine(ABC):
    """Runs processes. None outlives the referee, even if the referee is killed outright."""

    def capacity(self) -> float:
        """Return how many processes can run at once, at present."""
        return math.inf

    @abstractmethod
    def run(self, launch: Launch) -> AbstractAsyncContextManager[Process]:
        """Start a process. When the block ends, the process and its descendants are gone."""

    def find_children(self) -> None:  # noqa: B027
        """Look for the processes that agents have started since the last call."""

    @abstractmethod
    async def close(self) -> None: ...
