"""Plays an agent's code briefly, from every seat, to find what is wrong with it."""

import asyncio
import contextlib
import itertools
import re
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Any

import plyground_agents.builtin.sparring
from plyground_agents.failures import END_FAILED
from plyground_agents.spec.parsing import parse_path
from plyground_app.checking.findings import AgentCheck
from plyground_app.hosting.entrants import signed_code
from plyground_app.remarking.advice import Subject
from plyground_app.remarking.evidence import Evidence
from plyground_app.remarking.workers import draw_remarks
from plyground_common.errors import HostError
from plyground_games import Game, Mover, load_game
from plyground_games.faults import RulesFault
from plyground_games.move_lists import positions_along
from plyground_games.outcomes import Outcome, Reason
from plyground_server.host import Host
from plyground_server.identity import LaunchableCode, Version
from plyground_server.records import Attempt, Fixture
from plyground_server.referee.trials import Trials
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings

_OPPONENT_NAME = "sparring partner"
_RESIGNATION = r"The \w+ seat resigned\. ?"  # Sparring partners resign a long match.


class AgentTrials:
    def __init__(self, trials: Trials, opponent: Version) -> None:
        self._trials = trials
        self._opponent = opponent

    async def check(
        self,
        name: str,
        code: LaunchableCode,
        settings: TournamentSettings,
        rounds: int,
        subject: Subject | None = None,
        agents_in_all: int = 1,
    ) -> AgentCheck:
        """Stop at the first problem. Raises `HostError` if a match is void.

        Only a `subject` draws remarks, on stronger evidence the more agents are checked in all.
        """
        found, evidence = AgentCheck(name, settings.game), Evidence()
        game = load_game(settings.game)
        seats = game.traits.all_seats
        async with (
            self._trials.version_of(name, code) as version,
            self._opponent_for(game, code) as opponent,
        ):
            for round, seat in itertools.product(range(1, rounds + 1), seats):
                seated = tuple(version if each is seat else opponent for each in seats)
                fixture = Fixture(round, seated)
                attempt = await self._trials.play(settings, fixture, Seed.from_text("check"))
                judged = seat if game.can_offer_moves else _worst(attempt, seat)
                await asyncio.to_thread(_add_match, found, attempt, judged)  # It runs the rules.
                if found.problem:
                    break
                evidence.note(attempt)
        if subject and not found.problem:
            found.remarks = await draw_remarks(evidence, game, {version: subject}, agents_in_all)
        return found

    def _opponent_for(
        self, game: Game[Any], code: LaunchableCode
    ) -> contextlib.AbstractAsyncContextManager[Version]:
        """A sparring partner needs moves to choose from. Without any, the agent plays itself."""
        if game.can_offer_moves:
            return contextlib.nullcontext(self._opponent)
        return self._trials.version_of(_OPPONENT_NAME, code)


@contextlib.asynccontextmanager
async def open_trials(host: Host) -> AsyncIterator[AgentTrials]:
    sparring = parse_path(Path(plyground_agents.builtin.sparring.__file__))
    code, trials = await signed_code(host, sparring), host.referee.trials
    async with trials.version_of(_OPPONENT_NAME, code) as opponent:
        yield AgentTrials(trials, opponent)


def _worst(attempt: Attempt, seat: Mover) -> Mover:
    """Return the seat at fault in a match of an agent against itself, or else `seat`."""
    at_fault = attempt.ending.at_fault if isinstance(attempt.ending, Outcome) else ()
    return min(at_fault, default=seat)


def _add_match(found: AgentCheck, attempt: Attempt, seat: Mover) -> None:
    """Add one match to what has been found of the agent in `seat`."""
    if isinstance(attempt.ending, RulesFault):
        raise HostError(attempt.ending.cause)
    if not isinstance(attempt.ending, Outcome):
        raise HostError(f"A match of {found.agent}'s was void. {attempt.ending.cause}")
    used = attempt.seats[seat]
    times = [round(move.seconds, 4) for move in attempt.moves if move.mover is seat]
    found.matches += 1
    found.slowest_move_seconds = max([found.slowest_move_seconds, *times])
    found.cpu_seconds = max(found.cpu_seconds, used.cpu_seconds or 0)
    found.peak_memory_bytes = max(found.peak_memory_bytes, used.peak_memory or 0)
    if seat in attempt.ending.at_fault:
        own = attempt.ending.seats[seat]
        found.problem = own.reason.value
        found.detail = re.sub(_RESIGNATION, "", attempt.ending.detail).strip()
        found.moves = [move.text for move in attempt.moves[: own.left_at]]
        found.position = _view_after(str(found.game), found.moves, seat)
        found.output, found.traceback = used.output, used.traceback
        if own.reason is Reason.ILLEGAL_MOVE and used.traceback:
            # In a game with hidden information, only the seat's own log names the move.
            found.detail, found.traceback = f"{found.detail} {used.traceback}", ""
        found.has_started = used.cpu_seconds is not None
    elif END_FAILED in used.output:
        found.problem, found.detail = "end_failed", "Its end() raised an error."
        after_heading = used.output.partition(END_FAILED)[2].partition("\n")[2]
        found.traceback = after_heading.partition("\n\n")[0]
    found.ok = not found.problem


def _view_after(spec: str, moves: Sequence[str], seat: Mover) -> str:
    game = load_game(spec)
    *_, last = positions_along(game, moves)
    return game.view(last, seat)
