"""Calls Docker by its command line, which knows the user's engine and context."""

import asyncio
import re
import subprocess

from plyground_common.errors import HostError, Refusal
from plyground_common.processes import own_group
from plyground_server.launch.machine import MachineFault

OUR_IMAGE = "plyground:local"

# Docker's client fills in each of these that is not given from the `proxies` in its config.json,
# passwords included. One that is given as empty stays so.
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY")
NO_PROXIES = {spelling: "" for name in _PROXIES for spelling in (name, name.lower())}


async def docker(*words: str, environment: dict[str, str] | None = None) -> str:
    """Run a `docker` command, and return what it prints."""

    def run() -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["docker", *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env=environment,
            **own_group(),
        )

    try:
        done = await asyncio.to_thread(run)
    except FileNotFoundError:
        raise MachineFault("Docker is not installed") from None
    complaint = done.stderr.strip().removesuffix(".")
    if done.returncode:
        raise MachineFault(f"Docker says: {complaint}")
    if words[0] == "create" and re.search("limit|discarded", complaint, re.IGNORECASE):
        raise HostError(f"Docker would run an agent without one of its limits: {complaint}.")
    return done.stdout.strip()


async def image_id(image: str) -> str:
    """Resolve an image's name to its id, which unlike a tag cannot change."""
    try:
        return await docker("image", "inspect", "--format", "{{.Id}}", "--", image)
    except MachineFault as fault:
        if not re.search("no such image|not known|invalid reference", str(fault), re.IGNORECASE):
            raise HostError(f"Containers need a Docker engine on this machine. {fault}.") from None
    building = f"Build it in Plyground's folder: docker build -t {OUR_IMAGE} ."
    remedy = building if image == OUR_IMAGE else "Build it, or get it with `docker pull`."
    raise Refusal(f"Docker has no image {image}. {remedy}")
