"""Which agents' processes are here, and which of them can take a match."""

import contextlib
import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from plyground.v1 import agents_pb2 as pb
from plyground_common.errors import Dropped, Refusal
from plyground_games.outcomes import Reason, Void
from plyground_server.identity import Version
from plyground_server.launch.machine import Machine
from plyground_server.referee.client import Client, Terms
from plyground_server.referee.launcher import Launcher
from plyground_server.referee.outbox import Outbox
from plyground_server.referee.programs import Programs
from plyground_server.referee.pulse import Alarm, Pulse
from plyground_server.settings import Capacity
from plyground_server.tasks import Tasks

log = logging.getLogger(__name__)

GRACE_SECONDS = 10.0  # For a process to come back to its matches after its stream is lost.
_NOT_READY = "The agent did not say ready in time. A program that prints lines must flush each."


class Roster:
    def __init__(
        self, programs: Programs, tasks: Tasks, pulse: Pulse, machine: Machine, capacity: Capacity
    ) -> None:
        self.launcher = Launcher(
            programs, tasks, machine, capacity.most_processes, on_gone=self._remove
        )
        self.full: set[Version] = set()  # Remote ones known to be here with no free slot.
        self._pulse = pulse
        self._programs = programs
        self._clients: dict[Version, list[Client]] = {}
        self._arriving: Counter[str] = Counter()
        self._left_at: dict[Version, float] = {}

    def is_present(self, version: Version) -> bool:
        return version.is_local or version in self._clients

    def remote_versions(self) -> list[Version]:
        """Those that are here, the latest to arrive first."""
        return [version for version in reversed(self._clients) if not version.is_local]

    def absent_since(self, version: Version) -> float | None:
        """Now, if it is here. None if it has never been."""
        is_here = self.is_present(version) or self._arriving[version.agent]
        return self._pulse.now() if is_here else self._left_at.get(version)

    @contextlib.contextmanager
    def arriving(self, agent: str) -> Iterator[None]:
        """While it is the referee that keeps an agent waiting, the agent is not absent."""
        self._arriving[agent] += 1
        try:
            yield
        finally:
            self._arriving[agent] -= 1

    def count_streams(self) -> int:
        return sum(client.outbox is not None for client in self._everyone())

    def is_free(self, version: Version) -> bool:
        clients = self._clients.get(version, ())
        if not version.is_local:
            if not (is_free := any(client.is_free for client in clients)) and clients:
                self.full.add(version)
            return is_free
        is_at_work = any(client.is_free and client.tables for client in clients)
        return is_at_work or self.launcher.has_room_for_a_match()

    def claim(self, version: Version, terms: Terms) -> Client | None:
        """A client with a free slot, started if need be. None if a remote version has none."""
        free = [client for client in self._clients.get(version, ()) if client.is_free]
        if not version.is_local:
            return min(free, key=lambda client: len(client.tables), default=None)
        if free := [c for c in free if c.terms == terms and not self._drop_if_faulty(c)]:
            client = max(free, key=lambda client: len(client.tables))
            self.launcher.note_use(client)
        else:
            client = self._add(self._programs.new_client(version, terms))
            self.launcher.start(client)
        return client

    def release(self, client: Client) -> None:
        """One of a client's matches is over."""
        self.full.discard(client.version)
        if client.version.is_local:
            client.idle_since = time.monotonic()
            # If it may be stuck or still thinking, its next match gets a new process.
            is_spent = client.is_afresh and not client.done.is_set()
            if is_spent or (not client.tables and not client.is_at_rest):
                self.launcher.stop(client)
            return
        if client.overran is Reason.NO_SHOW and client.outbox:
            client.outbox.close(Dropped(_NOT_READY))
            self.detach(client, client.outbox)
        client.overran = None
        if client.grace and not client.tables:
            self._remove(client)

    def remote_client(self, version: Version, slots: int, process_id: str) -> Client:
        """The client that a new stream belongs to."""
        for client in self._clients.get(version, ()):
            if process_id and client.process_id == process_id:
                return client
        log.info("%s connected.", version)
        return self._add(Client(version, slots, process_id))

    def attach(self, client: Client, outbox: Outbox, tournament_ids: Sequence[int]) -> None:
        if client not in self._clients.get(client.version, ()):
            raise Dropped("The referee has no more use for this process.")
        if client.outbox:
            client.outbox.close(Dropped("A newer stream of this process has taken over."))
        if client.grace:
            client.grace.cancel()
        client.outbox, client.grace = outbox, None
        self.full.discard(client.version)
        name, label = client.version.agent, client.version.label
        welcome = pb.Welcome(name=name, version=label, tournament_ids=tournament_ids)
        client.next_event().welcome.CopyFrom(welcome)
        for table in client.tables.values():
            table.announce(client)

    def detach(self, client: Client, outbox: Outbox) -> None:
        if client.outbox is not outbox:
            return  # A newer stream has taken over, or it is gone already.
        client.outbox = None
        may_return = client.tables and (client.process_id or client.version.is_local)
        ends = self._pulse.now() + (GRACE_SECONDS if may_return else 0)
        client.grace = Alarm(self._pulse, ends, partial(self._give_up, client))
        for table in client.tables.values():
            table.lose_stream(client)

    def expel(self, agent: str, refusal: Refusal) -> None:
        """Ends an agent's streams. Its matches in play are void."""
        for client in self._everyone():
            if client.version.agent == agent:
                for table in client.tables.values():
                    table.abandon(Void(f"{agent}: {refusal}", may_recur=False))
                if client.outbox:
                    client.outbox.close(refusal)
                self.launcher.stop(client)
                self._remove(client)

    async def close(self) -> None:
        for client in self._everyone():
            if not client.version.is_local:
                if client.outbox:
                    client.outbox.close(Dropped("The referee is stopping."))
                self._remove(client)
        await self.launcher.close()

    def _drop_if_faulty(self, client: Client) -> bool:
        """An idle process whose files are gone would spoil the next attempt too."""
        is_faulty = not client.tables and client.process and client.process.fault(True)
        if is_faulty:
            self.launcher.stop(client)
        return bool(is_faulty)

    def _everyone(self) -> list[Client]:
        return [client for clients in self._clients.values() for client in clients]

    def _give_up(self, client: Client) -> None:
        for table in client.tables.values():
            table.forfeit(client, Reason.DISCONNECTED, "lost its connection")
        self.launcher.stop(client)
        self._remove(client)

    def _add(self, client: Client) -> Client:
        self._clients.setdefault(client.version, []).append(client)
        return client

    def _remove(self, client: Client) -> None:
        version = client.version
        client.done.set()
        if client not in self._clients.get(version, ()):
            return
        if client.grace:
            client.grace.cancel()
        if client.outbox:
            client.outbox.close()
            client.outbox = None
        self._clients[version].remove(client)
        self.full.discard(version)
        if not self._clients[version]:
            del self._clients[version]
            self._left_at[version] = self._pulse.now()
        if not version.is_local:
            log.info("%s left.", version)
