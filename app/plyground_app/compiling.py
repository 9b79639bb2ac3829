"""Shows progress while the engine compiles a game."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from plyground_agents.engine.progress import watching
from plyground_app.events import Progress, ProgressEnded, emit
from plyground_games import Game


@contextlib.contextmanager
def showing_compilation(game: Game[Any]) -> Iterator[Callable[[int], None]]:
    """Report any compiling in the block. Yield a function for the counts of another process."""
    done, has_begun = 0, False

    def advance(functions: int) -> None:
        nonlocal done, has_begun
        done, has_begun = done + functions, True
        count = f" ({done} functions done)" if done > 1 else ""
        emit(Progress(f"Compiling the engine for {game}, once, in about 15 seconds{count}."))

    try:
        with watching(advance):
            yield advance
    finally:
        if has_begun:
            emit(ProgressEnded())
