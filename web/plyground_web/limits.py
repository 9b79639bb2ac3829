"""What visitors may take of the machine. docs/web.md lists them all."""

CONNECTIONS = 2000
WATCHERS = 1000
WATCH_SECONDS = 30  # A page then asks again, and a client that does not read loses its place.
WAITING_QUERIES = 200
BODY_BYTES = 16 * 2**10
TEXT_LENGTH = 4000  # Of a game, a position or a list of moves.
PAGE_SIZE = 1000
EXHIBITIONS = 500  # The one that has been left longest makes room for the next.

SEARCH_PROCESSES = 2  # For the explorer, and for agents that people play.
REVIEW_PROCESSES = 1
WAITING_JOBS = 50  # Of each of the two kinds.
EXPLORE_SECONDS = 15
MOVE_SECONDS = 90  # The engine may have to compile first.
REVIEW_SECONDS = 180

SECONDS_BETWEEN_REFEREE_CALLS = 0.02
