"""Starts and stops a referee, with its database, its server and its agents' processes."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from plyground_common.errors import Refusal
from plyground_server.launch.machines import Machines
from plyground_server.launch.trust import Trust
from plyground_server.limits import allow_many_files
from plyground_server.referee.clock import RefereeClock
from plyground_server.referee.referee import Referee
from plyground_server.rpc.access import Access
from plyground_server.rpc.server import Endpoint, RpcServer
from plyground_server.settings import Capacity
from plyground_server.store.attempts import last_attempt_id
from plyground_server.store.database import Database
from plyground_server.store.threads import Store
from plyground_server.tasks import Tasks
from plyground_server.team_settings import TeamSettings
from plyground_server.teams.hosting import TeamHosting


@dataclass(frozen=True)
class Host:
    referee: Referee
    server: RpcServer
    machines: Machines
    teams: TeamHosting


@contextlib.asynccontextmanager
async def open_host(
    database: str,
    endpoint: Endpoint,
    access: Access,
    capacity: Capacity,
    trust: Trust,
    team_settings: TeamSettings | None = None,
) -> AsyncIterator[Host]:
    """Run a referee during the block. A failure in the background interrupts the block."""
    if not (endpoint.is_loopback or endpoint.tls or endpoint.plaintext):
        raise Refusal(
            f"On {endpoint.host}, tokens and the join code would cross the network in the clear. "
            "Give --tls-cert and --tls-key; or --plaintext, on a private network or behind a "
            "proxy that adds TLS."
        )
    if access.takes_remote_agents and not endpoint.is_loopback and not access.join_code:
        raise Refusal("A referee that listens beyond loopback needs a join code.")
    allow_many_files()
    async with contextlib.AsyncExitStack() as stack:  # It unwinds from the bottom up.
        server = RpcServer(endpoint)
        store = Store(Database(database, exclusive=True))
        stack.callback(store.close)
        stack.push_async_callback(server.stop)
        tasks = await stack.enter_async_context(Tasks())

        machines = Machines(str(server.local_endpoint), server.listen_for_launched)
        stack.push_async_callback(machines.close)
        trust = replace(trust, private=[*trust.private, store.database.backend.name])
        last_id = await store.read(last_attempt_id)
        clock = RefereeClock(asyncio.get_running_loop())
        referee = Referee(store, tasks, clock, machines, capacity, trust, last_id)
        stack.push_async_callback(referee.sessions.close)
        teams = TeamHosting(referee, tasks, team_settings or TeamSettings(), access.pseudonyms)
        await server.start(referee, access, teams)
        if capacity.ray is not None:
            await machines.use_cluster(capacity.ray)
        try:
            yield Host(referee, server, machines, teams)
        finally:
            store.stop_waiting()
            if not tasks.failure:
                await referee.stop()
                await store.check_claim()
