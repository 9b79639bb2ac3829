"""Plays a function that was written for Kaggle's ConnectX."""

import sys
from typing import Any

from plyground_agents.adapters.actions import move_for
from plyground_agents.agent import Agent, Turn
from plyground_agents.loading import import_submission
from plyground_agents.pacing import thinking_time
from plyground_games import SpecError

submission = import_submission()


class Struct(dict[str, Any]):
    """As on Kaggle, a field is both a key and an attribute."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(fields)
        self.__dict__ = self


class ConnectX(Agent):
    games = ("connect4",)

    def __init__(self) -> None:
        callables = list(filter(callable, vars(submission).values()))
        if not callables:
            raise SpecError("A Kaggle agent ends with `def agent(observation, configuration):`.")
        self._act = callables[-1]

    def choose(self, turn: Turn) -> str:
        rows, seconds = turn.position.rows(), thinking_time(turn)
        spare_seconds = max(0.0, turn.time_left - seconds)
        observation = Struct(
            remainingOverageTime=spare_seconds,
            step=turn.position.plies,
            board=[".XO".index(cell) for row in rows for cell in row],
            mark=turn.seat + 1,
        )
        configuration = Struct(
            episodeSteps=1000,
            actTimeout=seconds,
            runTimeout=1200,
            columns=len(rows[0]),
            rows=len(rows),
            inarow=4,
            agentTimeout=spare_seconds,
            timeout=seconds,
            __raw_path__=submission.__file__,
        )
        count = self._act.__code__.co_argcount if hasattr(self._act, "__code__") else 2
        column = self._act(*[observation, configuration][:count])
        if column is None:
            print("The agent returned None, which Kaggle plays as column 0.", file=sys.stderr)
            column = 0
        return move_for(column, {int(text) - 1: text for text in turn.move_texts})
