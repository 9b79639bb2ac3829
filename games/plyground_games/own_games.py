"""Loads games that are not built in: from a user's file or folder, or a package's entry point.

Rules are copied, under their name and hash, when a user first names them. Every process of that
user then finds the same rules from a game's spec alone, however the files are edited later.
"""

import copyreg
import dataclasses
import importlib
import inspect
import shutil
import traceback
from functools import cache
from itertools import dropwhile
from pathlib import Path
from typing import Any

from plyground_common.errors import OperatorRefusal, SpecError
from plyground_common.options import parse_options
from plyground_common.user_files import refuse_unreadable
from plyground_games import kept_rules
from plyground_games.game import Game
from plyground_games.kept_rules import GAME_NAME, RULES_OPTION, Rulebook, copies_of
from plyground_games.rulebooks.entries import entry_of
from plyground_games.rulebooks.importing import import_rules, package_of
from plyground_games.rulebooks.installed import entry_points, module_hash, whole_hash
from plyground_games.rulebooks.sources import Sources, normalized_source
from plyground_games.traits import Traits

_HOW_TO_GET_RULES = (
    "If a database holds them, --trust-rules runs them from there, with your rights. "
    "Or get the tournament's file or folder, and name it once: plyground check PATH"
)

Rules = type[Game[Any]]

_loaded: dict[str, Rules] = {}  # From files that this process has run, by hash.


class RulesDiffer(OperatorRefusal):
    """The game is known here, but not in the version that was asked for."""


def keep_rules(path: Path, taken_names: set[str]) -> Rules:
    """Copy the rules in a file or a folder, and run the copy."""
    try:
        entry = entry_of(path) if path.is_dir() else path
        sources = Sources(entry)
        if path.is_dir():
            sources.add_folder(path)
    except OSError as error:
        refuse_unreadable(error)
    if sources.is_lone and not path.is_dir():
        rulebook = Rulebook("", normalized_source(path))
        rules = _run(rulebook, path, str(path))
    else:
        sources.require_storable(path)
        rulebook = sources.rulebook()
        rules = _run_new_copy(rulebook, entry, sources.entry.root)
    if rules.name in taken_names:
        raise SpecError(f"{path}: {rules.name} is a built-in game. Give yours another name.")
    kept_rules.keep(rulebook._replace(name=rules.name), is_current=True)
    return rules


def _run_new_copy(rulebook: Rulebook, entry: Path, root: Path) -> Rules:
    """Copy and run several files. If they fail, remove the copy and name the user's own files."""
    is_new = not (kept_rules.data_folder() / rulebook.folder).exists()
    folder = kept_rules.keep_files(rulebook)
    try:
        return _run(rulebook, folder, str(entry))
    except SpecError as error:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise SpecError(str(error).replace(str(folder), str(root))) from None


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
    shared = kept_rules.shared_hashes.get(name, wanted)
    if wanted not in ("", shared):
        raise RulesDiffer(differing(name, shared, wanted), _HOW_TO_GET_RULES)
    if wanted in _loaded and _loaded[wanted].name == name:
        return _loaded[wanted]
    installed = _installed(name)
    if installed and wanted in ("", installed.rules_hash):
        return installed
    if installed and wanted == module_hash(installed):
        return _under_module_hash(installed)
    copies = copies_of(name)
    for copy in copies:
        if wanted in ("", copy.stem):
            return _run_copy(copy)
    if installed or copies:
        local = installed.rules_hash if installed else copies[0].stem
        raise RulesDiffer(differing(name, local, wanted), _HOW_TO_GET_RULES)
    return None


def differing(name: str, local: str, wanted: str) -> str:
    return f"Your copy of the rules of {name} ({local}) differs from the tournament's ({wanted})."


def own_names() -> list[str]:
    return sorted(kept_rules.kept_names() | entry_points().keys())


def known_rules() -> list[str]:
    """List each version that can be played as NAME@HASH, with a game's current one first."""
    known = []
    for name in own_names():
        if shared := kept_rules.shared_hashes.get(name):
            known.append(f"{name}@{shared}")
            continue
        if installed := _installed(name):
            known.append(f"{name}@{installed.rules_hash}")
        known += [f"{name}@{copy.stem}" for copy in copies_of(name)]
    return known


def run_as_loaded(rulebook: Rulebook, file: Path) -> None:
    """Run rules that another process has loaded from `file`. They need no kept copy."""
    if rulebook.files:
        _run(rulebook, kept_rules.keep_files(rulebook), rulebook.entry)
    else:
        is_kept_copy = file.stem == rulebook.hash
        _run(rulebook, file, str(file), is_strict=not is_kept_copy)


def _run_copy(copy: Path) -> Rules:
    rulebook = kept_rules.read_copy(copy)
    if not rulebook:
        damage = f"The kept copy of the rules of {copy.parent.name} has been changed."
        raise OperatorRefusal(damage, _HOW_TO_GET_RULES)
    if rulebook.files:
        return _run(rulebook, kept_rules.files_beside(copy), rulebook.entry)
    # Plyground 0.1.0 kept files that import from PYTHONPATH, and their matches must still open.
    return _run(rulebook, copy, str(copy), is_strict=False)


def _run(rulebook: Rulebook, place: Path, origin: str, *, is_strict: bool = True) -> Rules:
    """Run the rules, whose file or folder is at `place`. Messages call them `origin`."""
    try:
        module = import_rules(rulebook, place, is_strict=is_strict)
    except (Exception, SystemExit) as error:
        raise SpecError(f"{origin} cannot be loaded.\n{own_traceback(error)}") from None
    classes = [cls for cls in vars(module).values() if inspect.isclass(cls)]
    package = package_of(rulebook)
    own = {cls for cls in classes if issubclass(cls, Game) and cls.__module__.startswith(package)}
    found = {cls for cls in own if cls.__module__ == module.__name__} or own
    games = found - {base for cls in found for base in cls.__mro__[1:]}
    if len(games) != 1:
        raise SpecError(f"{origin} must define one subclass of Game, and it has {len(games)}.")
    rules = _checked(games.pop(), rulebook.hash, origin)
    _loaded[rules.rules_hash] = rules
    kept_rules.loaded_rulebooks[rules.rules_hash] = rulebook._replace(name=rules.name)
    return rules


@cache
def _installed(name: str) -> Rules | None:
    if not (point := entry_points().get(name)):
        return None
    try:
        rules = point.load()
        is_game = inspect.isclass(rules) and issubclass(rules, Game)
        if is_game and getattr(rules, "name", "") == name:
            return _checked(rules, whole_hash(rules), point.value)
    except SpecError:
        raise
    except Exception as error:
        raise SpecError(f"{point.value} cannot be loaded.\n{own_traceback(error)}") from None
    raise SpecError(f"{point.value} must be a subclass of Game whose name is {name!r}.")


@cache
def _under_module_hash(rules: Rules) -> Rules:
    """Return installed rules under the hash of one module, as Plyground 0.1.0 stored them."""
    twin = type(rules.__name__, (rules,), {"__module__": rules.__module__})
    return _checked(twin, module_hash(rules), rules.name)


def _checked(rules: Rules, rules_hash: str, origin: str) -> Rules:
    if not GAME_NAME.fullmatch(str(getattr(rules, "name", ""))):
        raise SpecError(
            f'{origin}: {rules.__name__} needs a name in lower case, like name = "nim".'
        )
    if missing := sorted(rules.__abstractmethods__):
        raise SpecError(f"{origin}: {rules.__name__} lacks {', '.join(missing)}.")
    if inspect.get_annotations(rules) and "__dataclass_fields__" not in vars(rules):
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
    rules.rules_hash = rules_hash
    # Another process cannot import the class, but can find the rules by the game's spec.
    copyreg.pickle(rules, lambda game: (_unpickle, (game.spec,)))
    return rules


def own_traceback(error: BaseException) -> str:
    """Format a traceback without the frames that lead to the rules or import their modules."""
    report = traceback.TracebackException.from_exception(error)
    ours = (str(Path(__file__).parent), str(Path(importlib.__file__).parent), "<frozen importlib")
    frames = dropwhile(lambda frame: frame.filename.startswith(ours), report.stack)
    importing = (str(Path(__file__).with_name("rulebooks")), "<frozen importlib")
    report.stack[:] = [frame for frame in frames if not frame.filename.startswith(importing)]
    return "".join(report.format()).rstrip()
