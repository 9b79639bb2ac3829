"""Finds the OpenSpiel bot in a user's module, and makes one for a match."""

import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import pyspiel

from plyground_agents.loading import own_subclasses
from plyground_games import SpecError

_REMEDY = "Add a function `make_bot(game, player_id)` that returns the bot to play."


def bot_maker(module: ModuleType) -> Callable[..., Any]:
    """Return the module's function `make_bot`, or else its one subclass of `pyspiel.Bot`."""
    maker: Callable[..., Any] | None = getattr(module, "make_bot", None)
    if maker:
        return maker
    classes = own_subclasses(module, pyspiel.Bot, library="pyspiel")
    if len(classes) != 1:
        names = ", ".join(sorted(cls.__name__ for cls in classes)) or "none"
        raise SpecError(f"The agent needs one subclass of pyspiel.Bot, and has {names}. {_REMEDY}")
    return classes.pop()


def make_bot(maker: Callable[..., Any], game: Any, player: int, seed: int) -> Any:
    """Call the maker with the arguments that it names, and restart the bot."""
    seed %= 2**31  # The bots that are written in C++ take an int.
    known = {
        "game": game,
        "seed": seed,
        "num_actions": game.num_distinct_actions(),
        **dict.fromkeys(("player_id", "player"), player),
        **dict.fromkeys(("rng", "random_state"), np.random.RandomState(seed)),
    }
    arguments = {}
    for each in _parameters(maker):
        if each.name in known:
            arguments[each.name] = known[each.name]
        elif each.default is each.empty:
            raise SpecError(
                f"{maker.__name__} needs an argument {each.name}, and only these are given: "
                f"{', '.join(known)}. Give {each.name} a default, or choose it in a function "
                "`make_bot(game, player_id)`."
            )
    bot = maker(**arguments)
    if not isinstance(bot, pyspiel.Bot):
        raise SpecError(f"make_bot must return a pyspiel.Bot, not {type(bot).__name__}.")
    bot.restart()
    if inspect.ismethod(bot.restart_at) and inspect.isfunction(bot.restart_at.__func__):
        bot.restart_at(game.new_initial_state())  # The version in C++ only raises an error.
    return bot


def _parameters(maker: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(maker).parameters.values()
    except ValueError:  # The class has only the constructor of `pyspiel.Bot`.
        return []
    return [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
