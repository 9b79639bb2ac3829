"""Prepares what a referee in this process needs: where it listens, and its join code."""

import contextlib
import math
import ssl
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from plyground_agents.transport.tokens import config_folder, keep_secret
from plyground_agents.transport.wire import Address, read_pem
from plyground_app.events import notify, warn
from plyground_app.hosting.settings import NetworkSettings, PageSettings
from plyground_common.errors import Refusal
from plyground_server.host import Host, open_host
from plyground_server.launch.trust import Trust
from plyground_server.rpc.access import Access
from plyground_server.rpc.server import Endpoint, Tls
from plyground_server.settings import Capacity, count_cores


@contextlib.asynccontextmanager
async def scratch_host(capacity: Capacity, trust: Trust) -> AsyncIterator[Host]:
    """A referee whose results are thrown away, and so move no rating."""
    with tempfile.TemporaryDirectory(prefix="plyground-") as folder:
        db = str(Path(folder, "scratch.db"))
        async with open_host(db, Endpoint(), Access(), capacity, trust) as host:
            yield host


def endpoint_for(network: NetworkSettings, usual_port: int = 0) -> Endpoint:
    port = usual_port if network.port is None else network.port
    if not network.tls_cert and not network.tls_key:
        return Endpoint(network.host, port, plaintext=network.plaintext)
    if not network.tls_cert or not network.tls_key:
        raise Refusal("TLS needs both --tls-cert and --tls-key.")
    tls = Tls(read_pem(network.tls_key, "PRIVATE KEY"), read_pem(network.tls_cert, "CERTIFICATE"))
    try:  # gRPC would say only that it cannot listen.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(network.tls_cert, network.tls_key, password="")
    except ssl.SSLError:
        raise Refusal(
            f"{network.tls_key} is not the key of {network.tls_cert}, or it has a password."
        ) from None
    return Endpoint(network.host, port, tls)


def join_code_for(network: NetworkSettings, *, is_private: bool = False) -> str:
    if not (network.join_code_file or is_private) and Endpoint(network.host).is_loopback:
        return ""
    path = network.join_code_file or config_folder() / "join-code"
    code = keep_secret(path)
    notify(f"Agents need the join code, which is in {path}.")
    return code


def published_port(web: PageSettings) -> int | None:
    """The loopback port that --advertise says is forwarded to the referee, as by docker compose."""
    if web.advertise and Address(web.advertise).is_local:
        return Address(web.advertise).host_and_port[1]
    return None


def warn_of_overload(capacity: Capacity) -> None:
    thinking = math.ceil((capacity.concurrency or 0) / capacity.slots)
    cores = count_cores()
    if thinking > cores and not capacity.ray:
        warn(f"{thinking} agents may think at once on {cores} cores, which slows them all.")
