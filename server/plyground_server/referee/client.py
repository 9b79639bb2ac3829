"""One process of an agent, as the referee sees it."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from plyground.v1 import agents_pb2 as pb
from plyground_server.identity import Version
from plyground_server.records import Reason
from plyground_server.referee.outbox import Outbox

if TYPE_CHECKING:
    from plyground_server.referee.table import Table


@dataclass(eq=False)
class Client:
    """It may exist before its stream, while we start it, and after, while it reconnects."""

    version: Version
    slots: int = 1
    process_id: str = ""
    outbox: Outbox | None = None  # None while it has no stream.
    grace: asyncio.TimerHandle | None = None  # Runs from when its stream is lost.
    missed: Reason | None = None  # The deadline that it last let pass in silence.
    tables: dict[int, "Table"] = field(default_factory=dict)

    @property
    def is_free(self) -> bool:
        return len(self.tables) < self.slots and not self.grace and not self.missed

    def send(self, event: pb.RefereeEvent) -> None:
        """Without a stream nothing is kept: a new stream is told each match afresh."""
        if self.outbox:
            self.outbox.put(event)
