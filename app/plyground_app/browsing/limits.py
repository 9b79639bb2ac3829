"""Limits on the work that visitors can cause. docs/web.md lists them all."""

WAITING_QUERIES = 200
TEXT_LENGTH = 4000  # Of a game, a position or a list of moves.
HUMAN_MATCHES = 500  # Starting another drops the least recently used.

SEARCH_PROCESSES = 2  # For the explorer, and for agents that people play.
REVIEW_PROCESSES = 1
WAITING_JOBS = 50  # For each of those two pools.
EXPLORE_SECONDS = 15
MOVE_SECONDS = 90  # The engine may have to compile first.
REVIEW_SECONDS = 180
DEEPER_SOLVE_SECONDS = 30  # Of those, for the solver, when a visitor asks to look deeper.

REFEREE_CALL_SECONDS = 5
SECONDS_BETWEEN_REFEREE_CALLS = 0.02
TEAM_CALL_THREADS = 4
WAITING_TEAM_CALLS = 500
FILES_IN_MEMORY = 2  # Uploads and downloads, on their way to or from the referee.
TOKEN_CACHE_SECONDS = 2  # A token that was replaced can read private results for this long.

SECONDS_BETWEEN_UPDATES = 1.0  # Of a page of results.
SECONDS_BETWEEN_MATCH_UPDATES = 0.25
