"""Reads the options of an agent's `__init__` from its Python source, without running it.

Where the source leaves doubt, any option is let through, for the agent's process to judge.
"""

import ast
import contextlib
import functools
import operator
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from plyground_agents.bundles.lineages import agent_lineages
from plyground_agents.bundles.python_source import (
    classes_in,
    is_parsed_whole,
    last_name,
    syntax_nodes,
)
from plyground_common.options import Option, Options, type_for

_Lineage = Sequence[ast.ClassDef]
_Parameter = tuple[str, ast.expr | None, ast.expr | None]  # Its name, annotation and default.

_UNKNOWN = Options({}, takes_others=True)
_TYPES = {kind.__name__: kind for kind in (bool, int, float, str, list, tuple, dict, set)}
_BASES_WITHOUT_OPTIONS = {"Agent", "ABC", "Generic", "object"}


def declared_options(entry: Path) -> Options:
    with contextlib.suppress(OSError, RecursionError):
        lineages = agent_lineages(entry) if is_parsed_whole(entry) else []
        if len(lineages) == 1 and all(map(_is_plain, lineages[0])):
            is_one_file = {cls.name for cls in lineages[0]} <= _class_names(entry)
            constants = _constants(entry) if is_one_file else {}
            return _Reader(lineages[0], constants).options(lineages[0])
    return _UNKNOWN


class _Reader:
    def __init__(self, lineage: _Lineage, constants: dict[str, ast.expr]) -> None:
        self._own_bases = {cls.name for cls in lineage[1:]} | _BASES_WITHOUT_OPTIONS
        self._constants = constants

    def options(self, lineage: _Lineage) -> Options:
        """Return the options of the first `__init__` among these classes."""
        for place, cls in enumerate(lineage):
            if initializer := _method(cls, "__init__"):
                return self._of_initializer(initializer, lineage[place + 1 :])
            if _is_dataclass(cls):
                classes = [each for each in reversed(lineage[place:]) if _is_dataclass(each)]
                fields = [field for each in classes for field in _fields(each)]
                return Options(self._known(fields), any(map(self._has_unseen_base, lineage)))
            if self._has_unseen_base(cls):
                return _UNKNOWN
        return Options({})

    def _of_initializer(self, initializer: ast.FunctionDef, bases: _Lineage) -> Options:
        if initializer.decorator_list:
            return _UNKNOWN
        known = self._known(list(_parameters(initializer.args)))
        if not initializer.args.kwarg:
            return Options(known)
        call = _only_forwarding(initializer, initializer.args.kwarg.arg)
        if not (call and bases) or any(map(self._has_unseen_base, bases)):
            return Options(known, takes_others=True)
        inherited = self.options(bases)
        positional = [each for each in call.args if not isinstance(each, ast.Starred)]
        given = {*list(inherited.known)[: len(positional)], *(word.arg for word in call.keywords)}
        rest = {name: each for name, each in inherited.known.items() if name not in given}
        return Options(rest | known, inherited.takes_others)

    def _has_unseen_base(self, cls: ast.ClassDef) -> bool:
        return not set(map(last_name, cls.bases)) <= self._own_bases

    def _known(self, parameters: Sequence[_Parameter]) -> dict[str, Option]:
        known = {}
        for name, annotation, default in parameters:
            value = _literal(self._constants.get(getattr(default, "id", ""), default))
            kind = _type(annotation) if annotation else type_for(Any, value)
            known[name] = Option(kind, value)
        return known


def _is_plain(cls: ast.ClassDef) -> bool:
    """Whether nothing but the class's own statements decides how it is called."""
    has_decorator = len(cls.decorator_list) > _is_dataclass(cls)
    names = [node for line in cls.body if isinstance(line, ast.Assign) for node in line.targets]
    assigns_initializer = "__init__" in map(last_name, names)
    return not (has_decorator or assigns_initializer or cls.keywords or _method(cls, "__new__"))


def _is_dataclass(cls: ast.ClassDef) -> bool:
    decorators = [getattr(node, "func", node) for node in cls.decorator_list]
    return "dataclass" in map(last_name, decorators)


def _method(cls: ast.ClassDef, name: str) -> ast.FunctionDef | None:
    methods = [line for line in cls.body if isinstance(line, ast.FunctionDef)]
    return next((method for method in reversed(methods) if method.name == name), None)


def _parameters(arguments: ast.arguments) -> Iterator[_Parameter]:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults]
    pairs = list(zip(positional, defaults, strict=True))[max(1, len(arguments.posonlyargs)) :]
    pairs += zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return ((argument.arg, argument.annotation, default) for argument, default in pairs)


def _fields(cls: ast.ClassDef) -> Iterator[_Parameter]:
    for line in cls.body:
        if isinstance(line, ast.AnnAssign):
            default, is_argument = line.value, True
            if isinstance(default, ast.Call) and last_name(default.func) == "field":
                keywords = {keyword.arg: keyword.value for keyword in default.keywords}
                is_argument = _literal(keywords.get("init")) is not False
                default = keywords.get("default")
            if is_argument and last_name(line.annotation) not in ("ClassVar", "KW_ONLY"):
                yield last_name(line.target), line.annotation, default


def _only_forwarding(initializer: ast.FunctionDef, kwargs: str) -> ast.Call | None:
    """Return the call `super().__init__(**kwargs)`, if that is the only use of `kwargs`."""
    nodes = list(ast.walk(initializer))
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == kwargs]
    for node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "super().__init__":
            spread = [keyword.value for keyword in node.keywords if keyword.arg is None]
            return node if uses and spread == uses else None
    return None


def _type(annotation: ast.expr) -> Any:
    """Return the type that an annotation names, or `Any` if it is not one of Python's own."""
    match annotation:
        case ast.Constant(value=None):
            return type(None)
        case ast.Constant(value=str(text)):
            with contextlib.suppress(SyntaxError, ValueError):
                return _type(ast.parse(text, mode="eval").body)
        case ast.BinOp(op=ast.BitOr()):
            return _union(_type(annotation.left), _type(annotation.right))
        case ast.Subscript() if last_name(annotation) == "Optional":
            return _union(_type(annotation.slice), type(None))
        case ast.Subscript() if last_name(annotation) == "Literal":
            with contextlib.suppress(TypeError):
                return Literal[_literal(annotation.slice)] if _literal(annotation.slice) else Any
    return _TYPES.get(last_name(annotation), Any)


def _union(*kinds: Any) -> Any:
    return Any if Any in kinds else functools.reduce(operator.or_, kinds)


def _literal(node: ast.expr | None) -> object:
    with contextlib.suppress(ValueError, TypeError):
        return ast.literal_eval(node) if node else None
    return None


def _class_names(entry: Path) -> set[str]:
    return {cls.name for cls in classes_in(entry)}


def _constants(entry: Path) -> dict[str, ast.expr]:
    """Find the names that are set once in the file, at its top level, as in `DEPTH = 4`."""
    module, *nodes = syntax_nodes(entry)
    assert isinstance(module, ast.Module)
    stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    lines = [line for line in module.body if isinstance(line, ast.Assign)]
    found = {line.targets[0].id: line.value for line in lines if type(line.targets[0]) is ast.Name}
    return {name: value for name, value in found.items() if stored.count(name) == 1}
