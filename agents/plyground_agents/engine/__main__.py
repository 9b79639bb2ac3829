"""`python -m plyground_agents.engine GAME` fills the cache, ahead of an agent's start.

Its output has a line for each count that `progress` reports.
"""

import contextlib
import functools
import sys

from plyground_agents.engine.loading import kernel_for, solver_for
from plyground_agents.engine.progress import watching
from plyground_games import load_game

if __name__ == "__main__":
    report = functools.partial(print, file=sys.stdout, flush=True)
    with contextlib.redirect_stdout(sys.stderr), watching(report):  # The rules may print too.
        game = load_game(sys.argv[1])
        kernel_for(game)
        solver_for(game)
