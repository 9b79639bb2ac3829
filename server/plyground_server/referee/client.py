"""One process of an agent, as the referee sees it."""

import asyncio
import math
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from plyground.v1 import agents_pb2 as pb
from plyground_games import Game
from plyground_games.outcomes import Reason
from plyground_server.identity import Version
from plyground_server.launch.machine import Process
from plyground_server.launch.process_trees import Usage
from plyground_server.referee.outbox import Outbox
from plyground_server.referee.pulse import Alarm
from plyground_server.referee.throttle import Throttle

if TYPE_CHECKING:
    from plyground_server.referee.table import Table

_SAMPLING_SHARE = 0.04


class Terms(NamedTuple):
    """What a process is started under. A match on other terms needs another process."""

    memory: float = math.inf
    has_cpu_limit: bool = False
    game: Game[Any] | None = None  # It loads the rules before its first match.


@dataclass(eq=False)
class Client:
    """It may exist before its stream, while we start it, and after, while it reconnects."""

    version: Version
    slots: int = 1
    process_id: str = ""
    outbox: Outbox | None = None  # None while it has no stream.
    grace: Alarm | None = None  # Runs from when its stream is lost.
    overran: Reason | None = None  # The limit that it last broke.
    # The deadline of a turn that it had not answered when its match ended.
    may_think_until: float = -math.inf
    tables: dict[int, "Table"] = field(default_factory=dict)

    # Of one that we start.
    process: Process | None = None
    usage: Usage | None = None  # As last measured.
    terms: Terms = field(default_factory=Terms)
    idle_since: float = 0.0  # By time.monotonic.
    cpu_at_last_end: float = 0.0
    sampling: Throttle = field(default_factory=lambda: Throttle(_SAMPLING_SHARE))
    is_afresh: bool = False  # Whether each match gets a new process.
    has_runner: bool = False  # Whether it starts those itself. If not, it plays one match.
    done: asyncio.Event = field(default_factory=asyncio.Event)  # Its match's process has ended.

    @property
    def is_free(self) -> bool:
        return len(self.tables) < self.slots and not self.grace and not self.overran

    @property
    def is_at_rest(self) -> bool:
        """Whether it is connected, and waiting for the referee."""
        return self.is_listening and not self.tables

    @property
    def is_listening(self) -> bool:
        """Whether it is connected, and is not known to be stuck or thinking."""
        is_busy = self.overran or time.monotonic() < self.may_think_until
        return self.outbox is not None and not is_busy

    def next_event(self) -> pb.RefereeEvent:
        """For the caller to fill in. With no stream it is lost: a new one is told all afresh."""
        return self.outbox.add() if self.outbox else pb.RefereeEvent()
