"""A game's rules as compiled functions, with a default for each hook that it leaves out."""

import functools
import inspect
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numba
from numba import literal_unroll
from numba.extending import intrinsic, overload_method, register_jitable

from plyground_agents.engine.intrinsics import register_bit_operations
from plyground_agents.engine.layout import UNBOUNDED, WEIGHT_SCALE
from plyground_games import Game, Mover, bits

INLINED = {"forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}
inlined = numba.njit(**INLINED)

_HASH_MULTIPLIER = bits.wrap(0x9E3779B97F4A7C15)


def compile_rules(game: Game[Any]) -> SimpleNamespace:
    start = game.start()
    register_bit_operations()
    for module in modules_of(game):
        for function in _functions_in(module):
            if function.__module__ != bits.__name__:
                _register_function(function)
    for name, method in vars(type(start)).items():
        if inspect.isfunction(method) and not name.startswith("__"):
            _register_method(name)
    weights = tuple(round(WEIGHT_SCALE * weight) for weight in game.weights.values())

    def evaluate(position: Any) -> int:
        total = 0
        for place, feature in enumerate(position.features()):
            total += int(feature * weights[place])
        return total

    def hook(name: str, own: Callable[..., Any], default: Callable[..., Any]) -> Any:
        return inlined(own if hasattr(start, name) else default)

    key = hook("key", lambda p: mixed(p.key()), _key_of_fields)
    promise = hook("promise", lambda p, move: p.promise(move), lambda p, move: 0)
    bounds = hook("score_bounds", lambda p: p.score_bounds(), lambda p: (-UNBOUNDED, UNBOUNDED))
    return SimpleNamespace(
        kind=numba.typeof(start),
        with_constants=_constant_folder(start, game.fixed_fields),
        side=inlined(_side),
        evaluate=hook("features", evaluate, lambda p: 0),
        evaluation_scale=game.evaluation_scale,
        features=hook("features", lambda p: p.features(), lambda p: (0,)),
        planes=hook("planes", lambda p: p.planes(), lambda p: (0,)),
        images=hook("images", lambda p: p.images(), lambda p: (p,)),
        score=hook("score", lambda p: p.score(), lambda p: int(p.utilities()[0])),
        key=key,
        score_bounds=bounds,
        candidates=hook("candidates", lambda p: p.candidates(), lambda p: 0),
        promise=promise,
        plies_left=hook("plies_left", lambda p: p.plies_left(), lambda p: UNBOUNDED),
        is_quiet=hook("is_quiet", lambda p: p.is_quiet(), lambda p: True),
        canonical_key=hook("canonical_key", _canonical_key, lambda p: key(p)),
        solver_bounds=hook("solver_bounds", lambda p: p.solver_bounds(), lambda p: bounds(p)),
        solver_promise=hook(
            "solver_promise", lambda p, move: p.solver_promise(move), lambda p, m: promise(p, m)
        ),
    )


def modules_of(game: Game[Any]) -> list[Any]:
    """The position's module, and every module whose functions it imports, however indirectly."""
    modules = [sys.modules[type(game.start()).__module__]]
    for module in modules:
        for function in _functions_in(module):
            home = sys.modules.get(function.__module__)
            if home and home not in modules:
                modules.append(home)
    return modules


def _functions_in(module: Any) -> list[Any]:
    """The functions that a module defines or imports, except the standard library's."""
    return [
        value
        for value in vars(module).values()
        if inspect.isfunction(value)
        and value.__module__.partition(".")[0] not in sys.stdlib_module_names
    ]


@functools.cache
def _register_method(name: str) -> None:
    """Let compiled code call the method of this name on any position."""

    @overload_method(numba.types.BaseNamedTuple, name, jit_options=INLINED, strict=False)
    def choose(self: Any, *args: Any) -> Any:
        method = getattr(self.instance_class, name, None)
        if not inspect.isfunction(method):
            return None
        compiled = _compiled_method(method)
        return lambda self, *args: compiled(self, *args)


# Only compiled code can reach these, so they need no wrapper for Python, which is slow to compile.
_compiled_method = functools.cache(numba.njit(**INLINED, no_cpython_wrapper=True))


@functools.cache
def _register_function(function: Any) -> None:
    register_jitable(**INLINED)(function)


def _constant_folder(start: Any, fixed_fields: tuple[str, ...]) -> Any:
    """Make a function that replaces a position's fixed fields by constants, to be optimized."""

    @intrinsic
    def with_constants(_: Any, kind: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            (position,) = args
            for place in map(start._fields.index, fixed_fields):
                constant = context.get_constant(kind[place], start[place])
                position = builder.insert_value(position, constant, place)
            return position

        return kind(kind), emit

    return with_constants


def _side(position: Any) -> int:
    """1 for the first seat, -1 for the second, and 0 once the game is over."""
    mover = position.mover()
    return 1 if mover == Mover.FIRST else -1 if mover == Mover.SECOND else 0


@inlined
def mixed(key: int) -> int:
    """Hash a key one-to-one, so that each of its bits affects the low bits of the result."""
    key = (key ^ ((key >> 32) & 0xFFFFFFFF)) * _HASH_MULTIPLIER
    return key ^ ((key >> 32) & 0xFFFFFFFF)


def _canonical_key(position: Any) -> int:
    """Hash twice, so that a canonical key is not mistaken for another position's `key()`."""
    key: int = mixed(mixed(position.canonical_key()) + 1)
    return key


def _key_of_fields(position: Any) -> int:
    key = 0
    for field in literal_unroll(position):
        key = mixed(key + int(field))
    return key
