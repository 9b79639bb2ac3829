"""Pickles an agent with all of the user's code that it needs in another process."""

import contextlib
import functools
import inspect
import io
import linecache
import marshal
import re
import sys
from collections.abc import Collection
from importlib.machinery import ModuleSpec
from types import CodeType
from typing import Any

import cloudpickle

_CachedFunction = type(functools.cache(len))
_INSTALLED = re.compile(r"(site|dist)-packages")


def pickle_with_code(
    agent: object, provided: Collection[str] = ()
) -> tuple[bytes, dict[str, list[str]]]:
    """Return the pickle, and for tracebacks the source lines of its functions, by file name.

    The modules and packages in `provided` are left out, since the other process has them.
    """
    own_modules = [
        module
        for name, module in list(sys.modules.items())
        if _is_users_own(name, module) and name.partition(".")[0] not in provided
    ]
    with contextlib.ExitStack() as stack:
        for module in own_modules:
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        stream = io.BytesIO()
        pickler = _Pickler(stream, {"__main__", *(module.__name__ for module in own_modules)})
        pickler.dump(agent)
    return stream.getvalue(), pickler.sources


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Adds what cloudpickle lacks: functions' file names and lines, and functools' caches."""

    def __init__(self, stream: io.BytesIO, own_modules: set[str]) -> None:
        super().__init__(stream)
        self.sources: dict[str, list[str]] = {}  # Lines outside the functions are left blank.
        self._own_modules = own_modules

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            self._keep_source(value)
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, functools.cached_property):
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, _CachedFunction) and value.__module__ in self._own_modules:
            # A lambda is copied into the pickle, so the agent need not import this module.
            arguments = (value.__wrapped__, value.cache_parameters())
            return lambda function, options: functools.lru_cache(**options)(function), arguments
        return super().reducer_override(value)

    def _keep_source(self, code: CodeType) -> None:
        lines = linecache.getlines(code.co_filename)
        kept = self.sources.setdefault(code.co_filename, ["\n"] * len(lines))
        last_lines = [end for _, end, _, _ in code.co_positions() if end]
        span = slice(code.co_firstlineno - 1, max(last_lines, default=0))
        kept[span] = lines[span]


def _is_users_own(name: str, module: object) -> bool:
    """Whether a module is Python that is not installed, so that an agent could not import it."""
    package = name.partition(".")[0]
    if package in sys.stdlib_module_names or package.startswith("plyground"):
        return False
    spec = inspect.getattr_static(module, "__spec__", None)  # A lazy module must stay unloaded.
    if not isinstance(spec, ModuleSpec) or spec.name != name:
        return False
    # A package with no __init__.py has folders, but no file.
    paths = [spec.origin] if spec.origin else list(spec.submodule_search_locations or [])
    is_python = bool(paths) and (not spec.origin or spec.origin.endswith(".py"))
    return is_python and not any(_INSTALLED.search(path) for path in paths)
