"""The user's cache of compiled code. A cache that fails costs time, and never stops the engine."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock
import numba
import platformdirs
from numba.core import caching, dispatcher

from plyground_agents.engine import progress


class ModuleCache:
    """The folder that holds one module's compiled functions, for one game."""

    def __init__(self, fingerprint: str) -> None:
        self._folder = platformdirs.user_cache_path("plyground") / "engine" / fingerprint
        self._has_failed = False

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Give this folder to the functions that Numba compiles with `cache=True` in the block."""
        usual = numba.config.CACHE_DIR, dispatcher.FunctionCache
        numba.config.CACHE_DIR, dispatcher.FunctionCache = str(self._folder), self._cache_for
        try:
            with self._compiler_lock():
                yield
        finally:
            numba.config.CACHE_DIR, dispatcher.FunctionCache = usual

    @contextlib.contextmanager
    def _compiler_lock(self) -> Iterator[None]:
        """Let one process compile while others wait, so that they can load its result."""
        marker = self._folder / "compiled"
        if os.path.exists(marker):  # noqa: PTH110 (Path.exists can raise PermissionError.)
            yield
            return
        progress.report(0)
        with contextlib.ExitStack() as held:
            with self._ignoring_failure():
                self._folder.mkdir(parents=True, exist_ok=True)
                held.enter_context(filelock.FileLock(self._folder / "lock"))
            yield
            if not self._has_failed:
                with self._ignoring_failure():
                    marker.touch()

    def _cache_for(self, function: Callable[..., Any]) -> Any:
        """Numba's cache for one function, or an empty one if the folder cannot be written."""
        with contextlib.suppress(RuntimeError):  # Numba found no folder that it can write.
            cache = caching.FunctionCache(function)
            # Numba falls back on other folders, where one game would load another game's code.
            if Path(cache.cache_path).is_relative_to(self._folder):
                # Numba has no option for this. It wraps each read and write in this method.
                cache._guard_against_spurious_io_errors = self._ignoring_failure
                return cache
        self._has_failed = True
        return caching.NullCache()

    @contextlib.contextmanager
    def _ignoring_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            self._has_failed = True
