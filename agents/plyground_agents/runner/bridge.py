"""A proxy agent, which forwards each call to the match's own process."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

from plyground_agents.agent import Agent, Ending, MatchInfo, Report, Resign, Turn
from plyground_agents.asking import START_TIMEOUT, move_timeout
from plyground_agents.failures import ProgramError
from plyground_agents.runner.channel import LONGEST_ANSWER
from plyground_agents.runner.template import EXIT_SECONDS, Template


@dataclass
class ForkingBridge:
    """An agent factory. A template is reused for as long as its matches leave it unchanged."""

    make_template: Callable[[], Template]
    idle: list[Template] = field(default_factory=list)

    def __call__(self) -> Agent:
        return _ForkedAgent(self)


@dataclass
class _ForkedAgent(Agent):
    _bridge: ForkingBridge
    forwards_moves = True  # The real agent may have an `on_move_played`.

    def start(self, match: MatchInfo) -> None:
        idle = self._bridge.idle
        self._template = idle.pop() if idle else self._bridge.make_template()
        self._channel = self._template.begin_match()
        self._is_answering = True
        try:
            self._ask("start", _fields(match, "game"), START_TIMEOUT)
        except (ProgramError, Resign):
            self._release()
            raise

    def choose(self, turn: Turn) -> str:
        request = _fields(turn, "game", "seat", "report")
        answer = self._ask("choose", request, move_timeout(turn))
        if answer.get("report"):
            turn.report = Report(**answer["report"])
        return str(answer.get("move"))

    def end(self, ending: Ending) -> None:
        self._template.expect_exit()
        try:
            if self._is_answering:
                with contextlib.suppress(Resign):
                    self._ask("end", _fields(ending), EXIT_SECONDS)
        finally:
            self._release()

    def _ask(self, step: str, request: dict[str, Any], seconds: float | None) -> dict[str, Any]:
        """Send a request, and return the answer. Between requests, a sandbox is paused."""
        self._channel.socket.settimeout(seconds)
        self._template.resume()
        self._channel.send({"step": step, **request})
        answer = self._channel.receive(LONGEST_ANSWER)
        if answer is None:
            self._is_answering = False
            cause = (
                self._template.explain_missing_answer()
            )  # A paused template could not report it.
            self._template.pause()
            raise ProgramError(cause)
        self._template.pause()
        if answer.get("resigns"):
            raise Resign
        if "failure" in answer:
            raise ProgramError(str(answer["failure"]))
        return answer

    def _release(self) -> None:
        if self._template.end_match():
            self._bridge.idle.append(self._template)
        else:
            self._template.close()


def _fields(value: MatchInfo | Turn | Ending, *left_out: str) -> dict[str, Any]:
    return {f.name: getattr(value, f.name) for f in fields(value) if f.name not in left_out}
