"""Pickles an agent with all of the user's code that it needs in another process."""

import contextlib
import inspect
import io
import linecache
import marshal
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle


def pickle_with_code(agent: object, cls: type) -> tuple[bytes, dict[str, list[str]]]:
    """Return the pickle, and for tracebacks the source lines of its functions, by file name."""
    with contextlib.ExitStack() as stack:
        for module in _own_modules(cls):
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        stream = io.BytesIO()
        pickler = _Pickler(stream)
        pickler.dump(agent)
    return stream.getvalue(), pickler.sources


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Keeps each function's file name and source lines, which cloudpickle drops."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.sources: dict[str, list[str]] = {}  # Lines outside the functions are left blank.

    def reducer_override(self, value: object) -> Any:
        if not isinstance(value, CodeType):
            return super().reducer_override(value)
        lines = linecache.getlines(value.co_filename)
        kept = self.sources.setdefault(value.co_filename, ["\n"] * len(lines))
        ends = [end for _, end, _, _ in value.co_positions() if end]
        span = slice(value.co_firstlineno - 1, max(ends, default=0))
        kept[span] = lines[span]
        return marshal.loads, (marshal.dumps(value),)


def _own_modules(cls: type) -> Iterator[ModuleType]:
    """The user's modules, which the agent's process could not import, and so needs copies of."""
    own_folders = {Path.cwd(), Path(sys.path[0]).absolute()}
    if cls.__module__ in sys.modules:
        own_folders.add(_folder_of(sys.modules[cls.__module__]) or Path.cwd())
    for name, module in list(sys.modules.items()):
        package, folder = name.partition(".")[0], _folder_of(module)
        if folder is None or folder not in own_folders or name != module.__name__:
            continue
        is_library = package in sys.stdlib_module_names or package.startswith("plyground")
        if not is_library and not {"site-packages", "dist-packages"} & set(folder.parts):
            yield module


def _folder_of(module: ModuleType) -> Path | None:
    """The folder that holds a module's file, or a package's folder."""
    file = inspect.getattr_static(module, "__file__", None)  # A lazy module must stay unloaded.
    if not isinstance(file, str):
        return None
    path = Path(file)
    return path.parent.parent if path.name == "__init__.py" else path.parent
