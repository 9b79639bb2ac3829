"""Loads games that are not built in: from a user's file, or a package's entry point.

A file is copied, under its name and hash, when a user first names it. Every process of that user
then finds the same rules from a game's spec alone, however the file is edited later.
"""

import copyreg
import dataclasses
import inspect
import sys
import traceback
import types
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from plyground_common.errors import OperatorRefusal, SpecError
from plyground_common.options import parse_options
from plyground_common.text_files import read_source
from plyground_games import kept_rules
from plyground_games.game import Game
from plyground_games.kept_rules import (
    GAME_NAME,
    RULES_OPTION,
    Rulebook,
    copies_of,
    hash_of,
    rules_folder,
)
from plyground_games.traits import Traits

ENTRY_POINTS = "plyground.games"

_HOW_TO_GET_RULES = (
    "If a database holds them, --trust-rules runs them from there, with your rights. "
    "Or get the tournament's file, and name it once: plyground check FILE.py"
)

Rules = type[Game[Any]]

_loaded: dict[str, Rules] = {}  # From files that this process has run, by hash.


class RulesDiffer(OperatorRefusal):
    """The game is known here, but not in the version that was asked for."""


def keep_rules(path: Path, taken_names: set[str]) -> Rules:
    source = _normalized(read_source(path))
    rules = _run(source, path)
    if rules.name in taken_names:
        raise SpecError(f"{path}: {rules.name} is a built-in game. Give yours another name.")
    kept_rules.keep(Rulebook(rules.name, source), is_current=True)
    return rules


def load_own_game(name: str, options: str) -> Game[Any] | None:
    """Load a game by the two halves of its spec. Return None if the name is unknown."""
    wanted = "".join(RULES_OPTION.findall(options))
    if rules := _find_rules(name, wanted):
        return rules(**parse_options(name, rules, RULES_OPTION.sub("", options)))
    if wanted:
        raise OperatorRefusal(f"The rules of {name} are not known here.", _HOW_TO_GET_RULES)
    return None


def _unpickle(spec: str) -> Game[Any]:
    name, _, options = spec.partition(":")
    game = load_own_game(name, options)
    assert game is not None  # The spec has a hash, so unknown rules raise an error.
    return game


def _find_rules(name: str, wanted: str) -> Rules | None:
    """Find the rules with the hash `wanted`, or if that is empty, the installed or current ones."""
    if wanted in _loaded and _loaded[wanted].name == name:
        return _loaded[wanted]
    installed = _installed(name)
    if installed and wanted in ("", installed.rules_hash):
        return installed
    copies = copies_of(name)
    for copy in copies:
        if wanted in ("", copy.stem):
            return _run(_normalized(kept_rules.read_copy(copy).source), copy)
    if installed or copies:
        local = installed.rules_hash if installed else copies[0].stem
        raise RulesDiffer(differing(name, local, wanted), _HOW_TO_GET_RULES)
    return None


def differing(name: str, local: str, wanted: str) -> str:
    return f"Your copy of the rules of {name} ({local}) differs from the tournament's ({wanted})."


def own_names() -> list[str]:
    kept = {copy.parent.name for copy in rules_folder().glob("*/*.py")}
    return sorted(kept | _entry_points().keys())


def known_rules() -> list[str]:
    """List each version on this machine as NAME@HASH, with a game's current one first."""
    known = []
    for name in own_names():
        if installed := _installed(name):
            known.append(f"{name}@{installed.rules_hash}")
        known += [f"{name}@{copy.stem}" for copy in copies_of(name)]
    return known


def _normalized(source: str) -> str:
    """End the source with one line feed, so that trailing blank lines do not change its hash."""
    return source.rstrip() + "\n"


def _run(source: str, path: Path) -> Rules:
    name = f"plyground_rules_{hash_of(source)}"
    if name not in sys.modules:
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            raise SpecError(f"{path} cannot be loaded.\n{own_traceback(error)}") from None
    classes = [cls for cls in vars(sys.modules[name]).values() if inspect.isclass(cls)]
    found = {cls for cls in classes if issubclass(cls, Game) and cls.__module__ == name}
    games = found - {base for cls in found for base in cls.__mro__[1:]}
    if len(games) != 1:
        raise SpecError(f"{path} must define one subclass of Game, and it has {len(games)}.")
    rules = _checked(games.pop(), source, str(path))
    _loaded[rules.rules_hash] = rules
    kept_rules.loaded_rulebooks[rules.rules_hash] = Rulebook(rules.name, source)
    return rules


@cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    return {point.name: point for point in metadata.entry_points(group=ENTRY_POINTS)}


@cache
def _installed(name: str) -> Rules | None:
    if not (point := _entry_points().get(name)):
        return None
    try:
        rules = point.load()
        source = _normalized(inspect.getsource(sys.modules[rules.__module__]))
    except Exception as error:
        raise SpecError(f"{point.value} cannot be loaded.\n{own_traceback(error)}") from None
    is_game = inspect.isclass(rules) and issubclass(rules, Game)
    if not is_game or getattr(rules, "name", "") != name:
        raise SpecError(f"{point.value} must be a subclass of Game whose name is {name!r}.")
    return _checked(rules, source, point.value)


def _checked(rules: Rules, source: str, origin: str) -> Rules:
    if not GAME_NAME.fullmatch(str(getattr(rules, "name", ""))):
        raise SpecError(
            f'{origin}: {rules.__name__} needs a name in lower case, like name = "nim".'
        )
    if missing := sorted(rules.__abstractmethods__):
        raise SpecError(f"{origin}: {rules.__name__} lacks {', '.join(missing)}.")
    if "__dataclass_fields__" not in vars(rules):
        raise SpecError(f"{origin}: write @dataclass(frozen=True) above {rules.__name__}.")
    for field in dataclasses.fields(rules):
        if field.default is dataclasses.MISSING or field.name in ("rules", "name", "summary"):
            raise SpecError(
                f"{origin}: an annotated attribute is a parameter, which needs a default, and "
                f"cannot be called rules, name or summary. See {field.name}."
            )
    try:
        if not isinstance(rules().traits, Traits):
            raise TypeError("traits must be a property that gives a Traits")
    except Exception as error:
        raise SpecError(f"{origin} cannot be loaded.\n{own_traceback(error)}") from None
    rules.rules_hash = hash_of(source)
    # Another process cannot import the class, but can find the rules by the game's spec.
    copyreg.pickle(rules, lambda game: (_unpickle, (game.spec,)))
    return rules


def own_traceback(error: BaseException) -> str:
    """Format a traceback, starting at the first frame outside this package."""
    frames, package = error.__traceback__, str(Path(__file__).parent)
    while frames and frames.tb_frame.f_code.co_filename.startswith(package):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
