"""The time from an upload to its first rated match: on an idle server, and during a flood."""

import contextlib
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import grpc

from benchmarks import sample_uploads
from benchmarks.commands import select
from benchmarks.figures import Figure
from benchmarks.hosted import Ladder, Team, hosted_ladder, wait_until
from benchmarks.sample_uploads import Sample
from plyground_server.rpc.client import RefereeClient

TARGET_SECONDS = 10
TEAMS = 3  # For each figure.
_MOVE_SECONDS = 2.0
_PATIENCE_SECONDS = 300
_AT_A_LIMIT = (grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.FAILED_PRECONDITION)


class Wait(NamedTuple):
    """Seconds from an upload's first byte."""

    verdict: float
    start: float  # Of its first rated match.
    result: float


def measure() -> Iterator[Figure]:
    yield from on_an_idle_server()
    yield from during_a_flood()


def on_an_idle_server() -> Iterator[Figure]:
    languages = {"Python": sample_uploads.python(), "C++": sample_uploads.cpp()}
    with hosted_ladder(_MOVE_SECONDS) as ladder:
        for name, sample in languages.items():
            waits = []
            for number in range(TEAMS):
                _wait_until_idle(ladder)
                waits.append(_time_upload(ladder, f"{name.strip('+')}-{number}", sample))
            yield _figure(f"{name}, on an idle server", waits)


def during_a_flood() -> Iterator[Figure]:
    slow_moves = sample_uploads.python(0.9 * _MOVE_SECONDS)
    floods = {"endless builds": sample_uploads.endless_build(), "slow moves": slow_moves}
    for name, sample in floods.items():
        with hosted_ladder(_MOVE_SECONDS) as ladder, _flood(ladder, slow_moves, sample):
            python = sample_uploads.python()
            waits = [_time_upload(ladder, f"other-{number}", python) for number in range(TEAMS)]
        yield _figure(f"Python, while one team plays slowly, challenges, and uploads {name}", waits)


def _figure(work: str, waits: list[Wait]) -> Figure:
    verdict, start, result = map(max, zip(*waits, strict=True))
    return Figure(
        f"{work}: the slowest of {len(waits)} uploads",
        f"its verdict after {verdict:.1f} s; its first rated match starts after {start:.1f} s, "
        f"and is stored after {result:.1f} s",
        f"it starts within {TARGET_SECONDS} s",
        start < TARGET_SECONDS,
    )


def _time_upload(ladder: Ladder, name: str, sample: Sample) -> Wait:
    team = Team(ladder, name)

    def is_rated() -> bool:
        return name in ladder.rated_agents()

    def is_playing() -> bool:
        return any(_plays_in_live_matches(team))

    began = time.monotonic()
    _enter(team, sample)
    verdict = time.monotonic() - began
    wait_until(lambda: is_playing() or is_rated(), _PATIENCE_SECONDS)
    start = time.monotonic() - began
    wait_until(is_rated, _PATIENCE_SECONDS)
    return Wait(verdict, start, time.monotonic() - began)


def _enter(team: Team, sample: Sample) -> None:
    verdict = team.verdict(team.send(sample))
    if not verdict.version:
        raise RuntimeError(verdict.report)


def _wait_until_idle(ladder: Ladder) -> None:
    client = RefereeClient(ladder.channel, None)

    def is_idle() -> bool:
        before = select(ladder.folder, "SELECT count(*) FROM matches")
        time.sleep(1)
        after = select(ladder.folder, "SELECT count(*) FROM matches")
        return before == after and not client.live_matches()

    if not wait_until(is_idle, _PATIENCE_SECONDS):
        raise RuntimeError("The ladder never became idle.")


@contextlib.contextmanager
def _flood(ladder: Ladder, playing: Sample, uploaded: Sample) -> Iterator[None]:
    """Enter one team, and during the block have it upload and challenge as often as it may."""
    team, is_over = Team(ladder, "flood"), threading.Event()
    _enter(team, playing)
    wait_until(lambda: set(_plays_in_live_matches(team)) == {True}, _PATIENCE_SECONDS)

    def ask_until_refused() -> None:
        for ask in (lambda: team.send(uploaded), lambda: team.create_challenge(["random"])):
            try:
                while True:
                    ask()
            except grpc.RpcError as error:
                if error.code() not in _AT_A_LIMIT:
                    raise

    def keep_asking() -> None:
        while not is_over.wait(0.5):
            ask_until_refused()

    ask_until_refused()
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking)
        try:
            yield
        finally:
            is_over.set()
        asking.result()


def _plays_in_live_matches(team: Team) -> list[bool]:
    """Say for each match in play whether the team is in it."""
    matches = [live.match for live in team.live_matches()]
    return [team.name in {seat.agent for seat in match.seats} for match in matches]
