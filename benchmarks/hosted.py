"""A hosted ladder whose referee can be killed, and its teams, who call it over gRPC."""

import contextlib
import secrets
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import grpc

from benchmarks.commands import free_port, peak_megabytes, scratch, select, start
from benchmarks.sample_uploads import Sample
from plyground_agents.transport.wire import Address, bearer
from plyground_server.results.teams import Upload
from plyground_server.rpc.team_client import TeamClient

Value = TypeVar("Value")

_SERVE = ["serve", "--game", "connect4", "--uploads", "--agent", "random", "greedy", "alphabeta"]
_RESTART_SECONDS = 60
_RATED_AGENTS = """
    SELECT DISTINCT agents.name FROM matches
    JOIN seats ON seats.match_id = matches.id
    JOIN versions ON versions.id = seats.version_id
    JOIN agents ON agents.id = versions.agent_id
    WHERE matches.tournament_id = 1
"""


def wait_until(condition: Callable[[], object], seconds: float, pause: float = 0.05) -> bool:
    """Return False if the time ran out."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
    return True


class Ladder:
    def __init__(self, folder: Path, move_seconds: float) -> None:
        self.folder = folder
        self.megabytes = 0.0  # The highest peak of the referees that have been killed.
        port = free_port()
        self.channel = Address(f"127.0.0.1:{port}").open_channel()
        self._words = [*_SERVE, "--move-time", f"{move_seconds}s", "--port", port, "--no-web"]
        (folder / "log").touch()

    def start(self) -> None:
        earlier = len(self.log())
        self._referee = start(self.folder, *self._words)
        if not wait_until(lambda: "Uploads enter" in self.log()[earlier:], _RESTART_SECONDS):
            raise RuntimeError(self.log()[earlier:])

    def kill(self) -> None:
        if self._referee.poll() is None:
            self.megabytes = max(self.megabytes, peak_megabytes(self._referee))
            self._referee.kill()
            self._referee.wait()

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def rated_agents(self) -> set[str]:
        return {name for (name,) in select(self.folder, _RATED_AGENTS)}


@contextlib.contextmanager
def hosted_ladder(move_seconds: float) -> Iterator[Ladder]:
    with scratch() as folder:
        ladder = Ladder(folder, move_seconds)
        try:
            ladder.start()
            yield ladder
        finally:
            ladder.kill()
            ladder.channel.close()


class Team(TeamClient):
    """While the referee is away, it tries again, as a student would."""

    def __init__(self, ladder: Ladder, name: str) -> None:
        token = secrets.token_hex(16)
        super().__init__(ladder.channel, bearer(token))
        self.name = name
        _retrying(lambda: self.register(name, token))

    def send(self, sample: Sample) -> Upload:
        return _retrying(lambda: self.create_upload(sample.file_name, sample.content))

    def verdict(self, upload: Upload) -> Upload:
        return _retrying(lambda: list(self.watch_upload(upload.id))[-1])


def _retrying(call: Callable[[], Value]) -> Value:
    deadline = time.monotonic() + _RESTART_SECONDS
    while True:
        began = time.monotonic()
        try:
            return call()
        except grpc.RpcError as error:
            now = time.monotonic()
            if now - began > 1:  # The referee was there until now.
                deadline = now + _RESTART_SECONDS
            if error.code() is not grpc.StatusCode.UNAVAILABLE or now > deadline:
                raise
        time.sleep(0.5)
