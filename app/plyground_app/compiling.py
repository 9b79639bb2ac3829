"""Shows progress while the engine compiles a game."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from plyground_agents.engine.progress import watching
from plyground_app.events import Progress, job
from plyground_games import Game


@contextlib.contextmanager
def showing_compilation(game: Game[Any]) -> Iterator[Callable[[int], None]]:
    """Report any compiling in the block. Yield a function for the counts of another process."""
    done = 0

    def advance(functions: int) -> None:
        nonlocal done
        done += functions
        count = f" ({done} functions done)" if done > 1 else ""
        report(Progress(f"Compiling the engine for {game}, once, in about 15 seconds{count}."))

    with job() as report, watching(advance):
        yield advance
