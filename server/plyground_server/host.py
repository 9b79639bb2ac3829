"""A whole referee: its database, its server and its agents' processes, started and stopped."""

import contextlib
import sys
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from plyground_server.errors import Refusal
from plyground_server.launch.machines import Machines
from plyground_server.launch.trust import Trust
from plyground_server.referee.referee import Referee
from plyground_server.rpc.access import Access
from plyground_server.rpc.server import Endpoint, RpcServer
from plyground_server.settings import Capacity
from plyground_server.store.attempts import last_attempt_id
from plyground_server.store.database import Database
from plyground_server.store.threads import Store
from plyground_server.tasks import Tasks

_FILES = 65_536


@dataclass(frozen=True)
class Host:
    referee: Referee
    server: RpcServer


@contextlib.asynccontextmanager
async def open_host(
    database: str, endpoint: Endpoint, access: Access, capacity: Capacity, trust: Trust
) -> AsyncIterator[Host]:
    """If background work fails, as on a full disk, the block is interrupted with its error."""
    if access.takes_remote_agents and not endpoint.is_loopback and not access.join_code:
        raise Refusal("A referee that listens beyond loopback needs a join code.")
    _allow_many_files()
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
        referee = Referee(store, tasks, machines, capacity, trust, last_id)
        stack.push_async_callback(referee.roster.close)
        await server.start(referee, access)
        if capacity.ray is not None:
            await machines.use_cluster(capacity.ray)
        try:
            yield Host(referee, server)
        finally:
            store.stop_waiting()
            if not tasks.failure:
                await referee.stop()


def _allow_many_files() -> None:
    """Each agent takes a connection, and the usual limit is 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _FILES if hard == resource.RLIM_INFINITY else min(_FILES, hard)
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
