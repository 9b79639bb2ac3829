"""The limits that the kernel puts on a container, as far as the engine can apply them."""

import json
import logging
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from plyground_common.errors import HostError
from plyground_server.launch.docker import docker
from plyground_server.launch.machine import MachineFault

log = logging.getLogger(__name__)

# The kernel's limit lies this far above the tournament's, which counts memory as it does locally.
_MEMORY_HEADROOM = 128 * 2**20
# By their keys in `docker info`. Without either limit, one agent could bring the machine down.
_ESSENTIAL = {"MemoryLimit": "memory", "PidsLimit": "processes"}
_KERNEL_COUNTERS = Path("/proc/vmstat")


@dataclass(frozen=True)
class ContainerLimits:
    """The limits that an engine may lack and still confine an agent."""

    can_limit_cpus: bool
    can_limit_swap: bool

    @classmethod
    async def of_engine(cls) -> Self:
        """Ask the engine, since a rootless one may ignore a limit without any warning."""
        info = json.loads(await docker("info", "--format", "{{json .}}"))
        if errors := info.get("ServerErrors"):  # An older client exits with 0 even so.
            raise MachineFault(f"Docker says: {errors[0]}")
        lacking = {key for key, value in info.items() if value is False}
        if essential := [what for key, what in _ESSENTIAL.items() if key in lacking]:
            raise HostError(
                f"This Docker engine cannot limit a container's {' or '.join(essential)}, so it "
                "cannot confine an agent. Enable the memory and pids cgroup controllers. A "
                "rootless engine needs cgroup v2 and systemd for them."
            )
        if "CpuCfsQuota" in lacking:
            log.warning(
                "This Docker engine cannot keep a container to one CPU, so an agent may use "
                "several, as it may outside one. --cpu-time still counts them all."
            )
        if "SwapLimit" in lacking:
            log.warning("This Docker engine cannot keep a container from using swap.")
        return cls("CpuCfsQuota" not in lacking, "SwapLimit" not in lacking)

    def options(self, memory: float) -> Iterator[str]:
        """Yield the options of `docker create`, for a tournament's memory limit in bytes."""
        yield "--pids-limit=128"
        if self.can_limit_cpus:
            yield "--cpus=1"
        if memory < math.inf:
            most = int(memory) + _MEMORY_HEADROOM
            yield f"--memory={most}"
            yield f"--memory-swap={most if self.can_limit_swap else -1}"


def out_of_memory_kills() -> int:
    """Count the processes that the kernel has killed for memory, in any container or in none."""
    try:
        found = re.search(rb"^oom_kill (\d+)", _KERNEL_COUNTERS.read_bytes(), re.MULTILINE)
    except OSError:
        return 0
    return int(found[1]) if found else 0
