"""Asks an agent for its move in a person's match."""

from dataclasses import astuple
from typing import Any

from plyground_agents import Agent, turn_after
from plyground_games import Game
from plyground_server.records import Report


def answer(agent: Agent, game: Game[Any], moves: list[str], seed: int) -> tuple[str, Report | None]:
    turn = turn_after(game, moves, seed=seed + len(moves), seconds=60)
    text = turn.text_of(agent.choose(turn))
    return text, Report(*astuple(turn.report)) if turn.report else None
