"""Writes a game's positions as arrays, and numbers its moves, for reinforcement learning.

The environments and `adapter=pettingzoo` share these encodings. Users' trained policies depend on
every one of them, so none may change.
"""

from functools import lru_cache
from typing import Any

from plyground_agents.adapters.encodings.built_in import BUILT_IN
from plyground_agents.adapters.encodings.derived import derived_encoding
from plyground_agents.adapters.encodings.encoding import Encoding
from plyground_games import Game
from plyground_games.adapters.openspiel import OpenSpiel


@lru_cache(maxsize=16)
def encoding_of(game: Game[Any]) -> Encoding:
    """Return a game's encoding, or raise `SpecError` with the method that its rules need."""
    if isinstance(game, OpenSpiel):
        from plyground_agents.adapters.encodings.openspiel import openspiel_encoding

        return openspiel_encoding(game)
    if type(game) in BUILT_IN:  # A user's subclass may have other positions and moves.
        return BUILT_IN[type(game)](game)
    return derived_encoding(game)
