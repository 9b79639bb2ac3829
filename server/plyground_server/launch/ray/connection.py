"""Joins a cluster that is running."""

import logging
import os
import re
import socket

from plyground_common.errors import HostError, Refusal, require_extra

OTHER_VERSION = "A node of the cluster has another version of Plyground than this machine."

_ANSWER_SECONDS = 5


def check_address(address: str) -> None:
    """Refuse a bad address. Ray would start a cluster for some, and retry others for minutes."""
    require_extra("--ray", "ray", "ray>=2.61")
    if address == "auto":
        return
    found = re.fullmatch(r"\[?([\w.:-]+?)\]?:(\d{1,5})", address)
    if not found or int(found[2]) > 65535:
        raise Refusal(f"--ray takes the head node's HOST:PORT, or auto, and not {address!r}.")
    try:
        socket.create_connection((found[1], int(found[2])), _ANSWER_SECONDS).close()
    except OSError as error:
        raise HostError(
            f"No Ray cluster answers at {address}: {error.strerror or error}."
        ) from None


def token_files() -> list[str]:
    """List the token files for a sandbox to hide. Ray's default one is in the hidden home."""
    named = os.environ.get("RAY_AUTH_TOKEN_PATH")
    return [named] if named else []


def connect(address: str) -> None:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:
        raise HostError(f"Cannot join the Ray cluster at {address}: {error}") from None
