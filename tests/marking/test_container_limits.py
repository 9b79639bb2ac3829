"""Engines that cannot apply every limit, or miss a kill for memory. A script stands in for them."""

import asyncio
import contextlib
import json
import os
import sys

import pytest

from plyground_common.errors import HostError
from plyground_server.launch import container_limits
from plyground_server.launch.container_limits import ContainerLimits
from plyground_server.launch.containers import Container
from plyground_server.launch.docker import docker
from plyground_server.launch.machine import MachineFault
from plyground_server.launch.process_trees import ProcessScanner

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="containers need Linux")

ABLE = {"MemoryLimit": True, "SwapLimit": True, "PidsLimit": True, "CpuCfsQuota": True}


@pytest.fixture
def client(terminal, monkeypatch):
    def install(script):
        terminal.write("bin/docker", f"#!/bin/sh\n{script}").chmod(0o755)

    monkeypatch.setenv("PATH", str(terminal.folder / "bin"), prepend=os.pathsep)
    return install


def options_on(client, **differences):
    client(f"echo '{json.dumps(ABLE | differences)}'")
    return set(asyncio.run(ContainerLimits.of_engine()).options(2**27))


def test_an_able_engine_is_given_every_limit(client, caplog):
    memory = {f"--memory={2**28}", f"--memory-swap={2**28}"}
    assert options_on(client) == {"--pids-limit=128", "--cpus=1", *memory}
    assert not caplog.text


def test_an_engine_is_not_given_a_lesser_limit_that_it_lacks_and_the_user_is_told(client, caplog):
    options = options_on(client, CpuCfsQuota=False, SwapLimit=False)
    assert options == {"--pids-limit=128", f"--memory={2**28}", "--memory-swap=-1"}
    assert "to one CPU" in caplog.text
    assert "from using swap" in caplog.text


@pytest.mark.parametrize(("key", "what"), [("MemoryLimit", "memory"), ("PidsLimit", "processes")])
def test_an_engine_that_lacks_an_essential_limit_is_refused(client, key, what):
    with pytest.raises(HostError, match=f"cannot limit a container's {what}, so") as raised:
        options_on(client, **{key: False})
    assert not isinstance(raised.value, MachineFault)  # That would only void one match.


def test_an_engine_that_is_down_is_not_said_to_lack_limits(client):
    with pytest.raises(MachineFault, match="Cannot connect"):
        options_on(client, MemoryLimit=False, ServerErrors=["Cannot connect"])


def test_only_a_warning_about_a_limit_stops_a_container(client):
    client("echo 'WARNING: The image is for another platform.' >&2; echo 1234")
    assert asyncio.run(docker("create")) == "1234"
    client("echo 'WARNING: PIDs limit discarded.' >&2; echo 1234")
    with pytest.raises(HostError, match="without one of its limits: WARNING: PIDs limit"):
        asyncio.run(docker("create"))


@pytest.mark.parametrize(
    ("code", "is_flagged", "kills", "expected"),
    [(137, False, 8, True), (137, True, 7, True), (137, False, 7, False), (3, False, 8, False)],
    ids=["missed by Docker", "seen by Docker", "another kill", "a kill elsewhere"],
)
def test_a_kill_for_memory_is_known_from_docker_or_from_the_kernel(
    client, terminal, monkeypatch, code, is_flagged, kills, expected
):
    counters = terminal.write("vmstat", "pgfault 99\noom_kill 7\n")
    monkeypatch.setattr(container_limits, "_KERNEL_COUNTERS", counters)
    state = {"Status": "exited", "Running": False, "Pid": 0, "Error": ""}
    state |= {"ExitCode": code, "OOMKilled": is_flagged}
    client(f"""case $1 in
        start) echo 'oom_kill {kills}' > '{counters}' ;;
        inspect) echo '{json.dumps(state)}' ;;
    esac""")

    async def run():
        container = Container("any", ProcessScanner(known=set()))
        await container.start()
        with contextlib.closing(container.transport):
            return await container.wait()

    assert asyncio.run(run()).is_out_of_memory == expected
