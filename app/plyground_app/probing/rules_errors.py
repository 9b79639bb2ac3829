"""Tells an error in a game's rules from one in the agent that called them."""

import contextlib
from collections.abc import Iterator
from typing import Any

from plyground_agents.analysis.diagnosis.log import Log
from plyground_common.errors import HostError, PlygroundError
from plyground_games import Game, Mover, Position
from plyground_games.faults import place_of, raised

_LAST_STEPS = 200


@contextlib.contextmanager
def blaming_rules(game: Game[Any]) -> Iterator[None]:
    """Turn an error that the rules raise in this process into a `HostError`."""
    try:
        yield
    except PlygroundError:
        raise
    except Exception as error:
        if place := place_of(error, game):
            raise HostError(f"The rules of {game} {raised(error)}{place}.") from error
        raise


def try_rules(game: Game[Any], log: Log) -> None:
    """Call the rules as a search would, where a failed agent had got to.

    The agent's traceback proves nothing, since it may have given the rules an illegal move.
    """
    nodes = [log.root]
    for _, node in log.steps(start=-_LAST_STEPS):
        nodes += node.line()
    for position in dict.fromkeys(node.position for node in nodes):
        _try_position(game, position)


def _try_position(game: Game[Any], position: Position) -> None:
    mover = position.mover()
    if mover is Mover.NOBODY:
        position.utilities()
    elif mover is not Mover.SEVERAL:
        if mover is Mover.CHANCE:
            game.chances(position)
        else:
            game.evaluate(position)
        for move in game.moves_by_text(position).values():
            position.play(move)
