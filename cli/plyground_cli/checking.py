"""Plays each agent briefly, from both seats, to find what is wrong with it."""

import asyncio
import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import plyground_agents.sparring
from plyground.v1.match_pb2 import Match
from plyground.v1.results_pb2 import GetMatchRequest
from plyground_agents.player import END_FAILED
from plyground_agents.spec import CommandSpec, LocalSpec, PythonSpec, parse_agent, parse_path
from plyground_agents.spec.folders import holds_one_agent, members
from plyground_agents.spec.snapshots import TooLarge, is_clutter
from plyground_cli.entrants import install
from plyground_cli.hosting import scratch_host
from plyground_cli.output import say
from plyground_cli.plan import named_apart, settings_of
from plyground_games import SEATS, Mover, SpecError, load_game
from plyground_server import queries
from plyground_server.errors import HostError, Refusal
from plyground_server.host import Host
from plyground_server.identity import Version
from plyground_server.records import Attempt, Fixture, Outcome, SeatRecord
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Capacity, Settings, count_cores

DEFAULT_GAME = "connect4"
_WRAPPED_CODE = (".py", ".ipynb", ".zip", ".tar", ".gz", ".tgz", ".rar", ".7z")
_SPARRING_NAME = "sparring partner"


@dataclass
class Verdict:
    agent: str
    game: str = ""
    problem: str = ""  # Empty if there is none.
    detail: str = ""
    matches: int = 0
    slowest_move: float = 0.0
    cpu_seconds: float = 0.0  # The most in one match.
    peak_memory: int = 0
    # Of the match that went wrong.
    match: Match | None = None
    seat_record: SeatRecord = field(default_factory=SeatRecord)


def find_candidates(texts: Sequence[str]) -> list[LocalSpec | Verdict]:
    """A verdict stands for an agent that cannot even be entered."""
    found = [candidate for text in texts for candidate in _candidates(text)]
    specs = iter(named_apart([spec for spec in found if not isinstance(spec, Verdict)]))
    return [candidate if isinstance(candidate, Verdict) else next(specs) for candidate in found]


def game_for(spec: LocalSpec) -> str:
    if isinstance(spec, CommandSpec) and spec.kind == "uci":
        return "chess"
    return spec.games[0] if isinstance(spec, PythonSpec) and spec.games else DEFAULT_GAME


async def check_all(
    candidates: Sequence[LocalSpec | Verdict],
    values: dict[str, Any],
    capacity: Capacity,
    advance: Callable[[int], None],
) -> list[Verdict]:
    """`values` are a tournament's settings. With no game among them, each agent plays its own."""
    async with scratch_host(capacity) as host:
        checker = await _Checker.at(host)
        room = asyncio.Semaphore(capacity.concurrency or count_cores())

        async def check(candidate: LocalSpec | Verdict) -> Verdict:
            async with room:
                if not isinstance(candidate, Verdict):
                    candidate = await checker.check(candidate, values)
            advance(1)
            return candidate

        return await asyncio.gather(*map(check, candidates))


class _Checker:
    def __init__(self, host: Host, partner: Version) -> None:
        self._host = host
        self._partner = partner
        self._attempts: dict[int, Attempt] = {}  # The last of each tournament.
        host.referee.listeners.append(lambda a: self._attempts.update({a.tournament_id: a}))

    @staticmethod
    async def at(host: Host) -> "_Checker":
        spec = parse_path(Path(plyground_agents.sparring.__file__))
        return _Checker(host, await install(host, replace(spec, name=_SPARRING_NAME)))

    async def check(self, spec: LocalSpec, values: dict[str, Any]) -> Verdict:
        try:
            settings = settings_of({"game": game_for(spec)} | values)
            if reason := spec.refusal(load_game(settings.game)):
                raise SpecError(f"It cannot play {settings.game}: {reason}.")
            version = await install(self._host, spec)
        except (SpecError, Refusal) as error:
            return _refused(spec.name, error)
        verdict = Verdict(spec.name, settings.game)
        for round, seat in itertools.product(range(1, settings.rounds + 1), SEATS):
            seated = (version, self._partner) if seat is Mover.FIRST else (self._partner, version)
            await self._play(settings, Fixture(round, *seated), seat, verdict)
            if verdict.problem:
                break
        return verdict

    async def _play(
        self, settings: Settings, fixture: Fixture, seat: Mover, verdict: Verdict
    ) -> None:
        referee = self._host.referee
        tournament = await referee.create_match(settings, fixture, Seed.from_text("check"))
        await tournament.ended.wait()
        attempt = self._attempts.pop(tournament.id)
        if not isinstance(attempt.ending, Outcome):
            raise HostError(f"A match of {verdict.agent}'s was void. {attempt.ending.cause}")

        used = attempt.seats[seat]
        times = [move.seconds for move in attempt.moves if move.mover is seat]
        verdict.matches += 1
        verdict.slowest_move = max([verdict.slowest_move, *times])
        verdict.cpu_seconds = max(verdict.cpu_seconds, used.cpu_seconds or 0)
        verdict.peak_memory = max(verdict.peak_memory, used.peak_memory or 0)
        if seat in attempt.ending.forfeiters:
            request = GetMatchRequest(id=attempt.id)
            verdict.match = (await referee.store.read(queries.get_match, request)).match
            verdict.problem, verdict.detail = attempt.ending.reason, attempt.ending.detail
            verdict.seat_record = used
        elif END_FAILED in used.output:  # It shows in the log of the match after.
            verdict.problem, verdict.detail = "end_failed", "Its end() raised an error."
            trace = used.output.partition(END_FAILED)[2].partition("\n")[2].partition("\n\n")[0]
            verdict.seat_record = SeatRecord(traceback=trace)


def _candidates(text: str) -> Iterator[LocalSpec | Verdict]:
    path = Path(text)
    if not os.path.isdir(path) or holds_one_agent(path):  # noqa: PTH112  # Long text must not raise.
        try:
            spec = parse_agent(text)
        except TooLarge as error:
            yield _refused(path.stem, error)
            return
        if not isinstance(spec, LocalSpec):
            raise Refusal(f"Only code can be checked, and {text} names none.")
        yield spec
        return
    if not members(path):
        raise Refusal(f"{path} holds no Python file and no folder.")
    for member in members(path):
        try:
            yield parse_path(member)
        except SpecError as error:
            yield _refused(member.stem, error)
    for other in sorted(set(path.iterdir()) - set(members(path))):
        if other.suffix.lower() in _WRAPPED_CODE:
            yield _refused(other.name, Refusal(f"{other} is not a .py file or a folder."))
        elif not is_clutter(other):
            say(f"Skipped {other}: it is not a .py file or a folder.")


def _refused(name: str, error: Exception) -> Verdict:
    return Verdict(
        name, problem="too_large" if isinstance(error, TooLarge) else "refused", detail=str(error)
    )
