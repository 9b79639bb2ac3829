"""Gives options to a class, converted by the annotations or defaults of its `__init__`.

For an agent, this runs in its own process. The referee learns what it can from the source, in
`spec/declared_options.py`, and refuses a mistake before play.
"""

import copy
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from plyground_common.options import Option, Options, type_for

T = TypeVar("T")

_BY_KEYWORD = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


@dataclass(frozen=True)
class _Configured(Generic[T]):
    """Makes instances of a class, each with its own copy of the arguments."""

    cls: type[T]
    arguments: Mapping[str, Any]

    def __call__(self) -> T:
        return self.cls(**copy.deepcopy(self.arguments))

    def __getattr__(self, name: str) -> Any:
        """Stand in for the class, whose attributes include an agent's `games`."""
        return getattr(object.__getattribute__(self, "cls"), name)


def configured(cls: type[T], texts: Mapping[str, str]) -> Callable[[], T]:
    """Return a factory of instances with these options. Raise `SpecError` if one does not fit."""
    return _Configured(cls, options_of_class(cls).read(cls.__name__, texts)) if texts else cls


def options_of_class(cls: type) -> Options:
    """List the keywords of `__init__`, and of the bases to which it may pass `**kwargs`."""
    known: dict[str, Option] = {}
    takes_others = False
    for depth, (owner, parameters) in enumerate(_initializers(cls)):
        for parameter in parameters:
            if parameter.kind in _BY_KEYWORD:
                known.setdefault(parameter.name, _option(owner, parameter))
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
            break
        takes_others = takes_others or depth == 0
    return Options(known, takes_others)


def _initializers(cls: type) -> Iterator[tuple[type, list[inspect.Parameter]]]:
    for owner in cls.__mro__:
        if inspect.isfunction(initializer := vars(owner).get("__init__")):
            yield owner, list(inspect.signature(initializer).parameters.values())[1:]


def _option(owner: type, parameter: inspect.Parameter) -> Option:
    default = None if parameter.default is parameter.empty else parameter.default
    annotation = Any if parameter.annotation is parameter.empty else parameter.annotation
    if isinstance(annotation, str):
        # Each is evaluated alone, since another may name what only a type checker imports.
        names = getattr(sys.modules.get(owner.__module__), "__dict__", {})
        try:
            annotation = eval(annotation, names | vars(owner)["__init__"].__globals__)
        except Exception:
            annotation = Any
    return Option(type_for(annotation, default), default)
