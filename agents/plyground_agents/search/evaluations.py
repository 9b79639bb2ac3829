"""Lets a user's own agent evaluate by a model."""

import os
from typing import Any

from plyground_agents.search.tree import Evaluation
from plyground_games import Game


def load_evaluation(model: str | os.PathLike[str], game: Game[Any]) -> Evaluation:
    """Load a model's file, or "learned", as a function to use in place of `game.evaluate`.

    Raises:
        SpecError: The file cannot be read, is damaged, or is for another game.
    """
    from plyground_agents.search.models.files import load_model  # It imports NumPy, which is slow.

    return load_model(os.fspath(model), game).evaluator(game)
