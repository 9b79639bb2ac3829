"""Describes an error in a game's rules, with the line at which it arose."""

import traceback
from dataclasses import dataclass
from types import CodeType
from typing import Any

from plyground_games.game import Game
from plyground_games.kept_rules import name_in_rules
from plyground_games.outcomes import Void
from plyground_games.seats import Mover
from plyground_games.untimed_match import UntimedMatch


@dataclass(frozen=True)
class RulesFault(Void):
    """The ending of an attempt in which the rules raised, hung or gave an impossible answer."""


def raised(error: BaseException) -> str:
    return f"raised {traceback.format_exception_only(error)[-1].strip().removesuffix('.')}"


def place_of(error: BaseException, game: Game[Any]) -> str:
    """Name the line of the rules that raised, or else the method whose answer was refused."""
    frames = list(traceback.walk_tb(error.__traceback__))
    for frame, line in reversed(frames):
        if _is_of_rules(str(frame.f_globals.get("__name__")), game):
            return _place(frame.f_code, line)
    variables = (value for frame, _ in frames for value in frame.f_locals.values())
    match = next((value for value in variables if isinstance(value, UntimedMatch)), None)
    position = getattr(match, "position", None)
    if match is None or not hasattr(position, "mover"):
        return ""
    code = getattr(getattr(position, _method_at_fault(match), None), "__code__", None)
    return _place(code, code.co_firstlineno) if code else ""


def _is_of_rules(module: str, game: Game[Any]) -> bool:
    """An own game's modules are all in one package, whereas a built-in game has one module."""
    home = type(game).__module__
    return module.split(".")[0] == home.split(".")[0] if game.rules_hash else module == home


def _method_at_fault(match: UntimedMatch) -> str:
    """Name the position's method that the match relied on last."""
    mover = getattr(match, "_turn", None)  # Calling the faulty rules again could raise or hang.
    if mover is Mover.NOBODY:
        return "utilities"
    if mover is Mover.SEVERAL:
        return "moves_of" if match.movers else "movers"
    return "moves" if mover in match.movers else "mover"


def _place(code: CodeType, line: int) -> str:
    # Anyone may read why a match was void, so the folder that holds the rules is left out.
    return f", in {code.co_name}, at line {line} of {name_in_rules(code.co_filename)}"
