"""`python -m plyground_agents.engine GAME` fills the cache, ahead of an agent's start."""

import sys

from plyground_agents.engine.loading import kernel_for, solver_for
from plyground_games import load_game

if __name__ == "__main__":
    game = load_game(sys.argv[1])
    kernel_for(game)
    solver_for(game)
