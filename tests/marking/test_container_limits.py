"""Engines that cannot apply every limit. A script stands in for Docker's client."""

import asyncio
import json
import os
import sys

import pytest

from plyground_common.errors import HostError
from plyground_server.launch.container_limits import ContainerLimits
from plyground_server.launch.docker import docker
from plyground_server.launch.machine import MachineFault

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
