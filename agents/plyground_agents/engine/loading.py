"""Compiles a module, such as the kernel, for a game, or loads it from the user's cache."""

import functools
import hashlib
import importlib.util
import inspect
import pickle
import sys
from pathlib import Path
from types import CodeType
from typing import Any

import numba
from numba.core import event
from numba.core.errors import UnsupportedBytecodeError

from plyground_agents.engine import progress
from plyground_agents.engine.cache import ModuleCache
from plyground_agents.engine.rules import compile_rules, modules_of
from plyground_agents.search.models import MAX_ESTIMATE, MAX_UNITS, PLANE_BITS, squashed
from plyground_games import Game, Mover, SpecError


@functools.cache
def kernel_for(game: Game[Any]) -> Any:
    """A copy of the `kernel` module, compiled for the game."""
    return compiled_for(game, Path(__file__).with_name("kernel.py"), RULES=compile_rules(game))


@functools.cache
def solver_for(game: Game[Any]) -> Any:
    """A copy of the `solver` module, or None for a game that has no `plies_left`."""
    if not hasattr(game.start(), "plies_left"):
        return None
    return compiled_for(game, Path(__file__).with_name("solver.py"), KERNEL=kernel_for(game))


def compile_learning_hooks(game: Game[Any]) -> None:
    """Raise `SpecError` if a hook that no search calls cannot be compiled."""
    if hasattr(game.start(), "images"):
        source = Path(__file__).with_name("learning_hooks.py")
        compiled_for(game, source, RULES=compile_rules(game))


def compiled_for(game: Game[Any], source: Path, **given: object) -> Any:
    """A copy of the module in `source`, which finds `given` and `COMPILED` among its globals."""
    fingerprint = _fingerprint(game, source)
    try:
        return _load(game, source, fingerprint, given)
    except (pickle.UnpicklingError, EOFError):  # The cache is damaged, as by a power cut.
        ModuleCache(fingerprint).clear()
        return _load(game, source, fingerprint, given)


def _load(game: Game[Any], source: Path, fingerprint: str, given: dict[str, object]) -> Any:
    name = f"{__package__}.{source.stem}_{fingerprint}"
    spec = importlib.util.spec_from_file_location(name, source)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    options = {"cache": True, "nogil": True, "error_model": "numpy"}
    vars(module).update(given, COMPILED=options)
    try:
        with (
            ModuleCache(fingerprint).in_use(),
            event.install_listener("numba:compile", _Reporter()),
        ):
            spec.loader.exec_module(module)
    except (numba.NumbaError, UnsupportedBytecodeError) as error:
        raise SpecError(f"The engine cannot compile the rules of {game.name}.\n{error}") from None
    return module


class _Reporter(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        pass

    def on_end(self, _: object) -> None:
        progress.report(1)


def _fingerprint(game: Game[Any], source: Path) -> str:
    """Hash everything that the compiled code depends on. Numba checks only the module's file.

    The rules are hashed as they were imported, since their file may have been edited since.
    """
    start = game.start()
    facts: list[object] = [game.spec, start, game.weights, game.fixed_fields, numba.__version__]
    facts += [game.evaluation_scale, MAX_UNITS, MAX_ESTIMATE, PLANE_BITS]
    facts.append(_instructions(squashed.__code__))
    facts += [(mover.name, mover.value) for mover in Mover]  # The numbers are compiled in.
    for space in [*modules_of(game), type(start)]:
        facts.append(space.__name__)  # Numba's cache names the position's class.
        for name, value in vars(space).items():
            if inspect.isfunction(value):
                facts += [name, value.__defaults__, _instructions(value.__code__)]
            elif isinstance(value, int | float | tuple) and not name.startswith("__"):
                facts += [name, value]
    digest = hashlib.sha256(repr(facts).encode())
    for path in [source, *sorted(Path(__file__).parent.glob("*.py"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:20]


def _instructions(code: CodeType) -> object:
    constants = [_instructions(c) if isinstance(c, CodeType) else c for c in code.co_consts]
    return code.co_code, code.co_names, constants
