"""Lets a chess engine play by the Universal Chess Interface."""

import contextlib
import math
import subprocess
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chess.engine

from plyground_agents.adapters.uci_options import (
    EngineOption,
    UciOptions,
    parse_declaration,
    setoption_commands,
)
from plyground_agents.agent import Agent, Ending, MatchInfo, Report, Turn
from plyground_agents.asking import START_TIMEOUT, move_timeout
from plyground_agents.failures import ProgramError
from plyground_agents.pacing import has_only_match_clock, thinking_time
from plyground_games import Move, SpecError

_PROBE_SECONDS = 10
_CENTIPAWNS_HALFWAY = 300  # From a draw to a win, as in chess's own evaluation.


class _Protocol(chess.engine.UciProtocol):
    """Takes the handling of options and `ucinewgame` away from python-chess.

    The library gives up on an engine at one odd option line, takes any value but "false" for true,
    and sends `ucinewgame` only with the first `go`, when the clock is already running.
    """

    def __init__(self) -> None:
        super().__init__()
        self.declared: list[EngineOption] = []
        self.first_game = False

    def _line_received(self, line: str) -> None:
        if line.split(maxsplit=1)[:1] != ["option"]:
            super()._line_received(line)
        elif not self.initialized and (option := parse_declaration(line)):
            self.declared.append(option)


@dataclass
class UciAgent(Agent):
    command: Sequence[str]
    options: UciOptions
    idle: list[chess.engine.SimpleEngine]
    _is_healthy = False

    def start(self, match: MatchInfo) -> None:
        if self.idle:
            self._engine = self.idle.pop()
            with contextlib.suppress(chess.engine.EngineError, TimeoutError):
                _tell(self._engine, ["ucinewgame"])
                self._is_healthy = True
                return
            self._engine.close()
        try:
            self._engine = _launch(self.command, START_TIMEOUT)
            with contextlib.ExitStack() as on_failure:
                on_failure.callback(self._engine.close)
                _tell(self._engine, _setoptions(self._engine, self.options.settings))
                _tell(self._engine, ["ucinewgame"])
                on_failure.pop_all()
        except (chess.engine.EngineError, OSError, SpecError) as error:
            raise ProgramError(f"The engine could not be started: {error}") from None
        self._is_healthy = True

    def choose(self, turn: Turn) -> Move:
        # python-chess has no timeout for a search that is limited by depth or nodes.
        watchdog = threading.Timer(move_timeout(turn) or threading.TIMEOUT_MAX, self._engine.close)
        watchdog.daemon = True
        self._is_healthy = False
        watchdog.start()
        try:
            board, limit = turn.position.board(), self._limit(turn)
            played = self._engine.play(board, limit, info=chess.engine.INFO_SCORE)
        except chess.engine.EngineError as error:
            raise ProgramError(f"The engine failed: {error}") from None
        finally:
            watchdog.cancel()
        self._is_healthy = True
        info = played.info
        lead = info["score"].relative.score(mate_score=10**6) if "score" in info else None
        value = None if lead is None else lead / (abs(lead) + _CENTIPAWNS_HALFWAY)
        turn.report = Report(value, max(0, info.get("depth", 0)), max(0, info.get("nodes", 0)))
        return played.move

    def end(self, ending: Ending) -> None:
        if self._is_healthy:
            self.idle.append(self._engine)
        else:
            self._engine.close()

    def _limit(self, turn: Turn) -> chess.engine.Limit:
        """Limit one search. With only a match clock, the engine manages its own time."""
        options = self.options
        limit = chess.engine.Limit(depth=options.depth, nodes=options.nodes)
        if options.time or not has_only_match_clock(turn):
            limit.time = max(0.001, min(options.time or math.inf, thinking_time(turn)))
        else:  # An agent is not told its opponent's clock.
            limit.white_clock = limit.black_clock = max(0.001, turn.time_left - 0.05)
            limit.white_inc = limit.black_inc = turn.increment
        return limit


def ask_for_options(
    command: Sequence[str], folder: Path, variables: Mapping[str, str]
) -> list[EngineOption] | None:
    """Start an engine, and return the options that it declares. Return None if it fails."""
    try:
        engine = _launch(
            command, _PROBE_SECONDS, cwd=folder, env=variables, stderr=subprocess.DEVNULL
        )
    except (chess.engine.EngineError, OSError):
        return None  # The first match allows more time to start, and reports any failure.
    with contextlib.closing(engine):
        assert isinstance(engine.protocol, _Protocol)
        return engine.protocol.declared


def _setoptions(engine: chess.engine.SimpleEngine, settings: Mapping[str, str]) -> list[str]:
    assert isinstance(engine.protocol, _Protocol)
    return setoption_commands(settings, engine.protocol.declared)


def _tell(engine: chess.engine.SimpleEngine, lines: Sequence[str]) -> None:
    """Send commands that have no answer, and wait until the engine has carried them out."""
    with contextlib.suppress(RuntimeError):  # The loop closes if the engine dies. `ping` says so.
        for line in lines:
            engine.protocol.loop.call_soon_threadsafe(engine.protocol.send_line, line)
    engine.ping()


def _launch(command: Sequence[str], seconds: float, **popen: Any) -> chess.engine.SimpleEngine:
    """Start an engine from a daemon thread, so that python-chess's thread cannot block exit."""
    launched: Future[chess.engine.SimpleEngine] = Future()

    def launch() -> None:
        try:
            launched.set_result(
                chess.engine.SimpleEngine.popen(_Protocol, [*command], timeout=seconds, **popen)
            )
        except Exception as error:
            launched.set_exception(error)

    threading.Thread(target=launch, daemon=True).start()
    return launched.result()
