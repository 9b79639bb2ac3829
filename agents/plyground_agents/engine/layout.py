"""The value scale and memory layout that compiled code and its callers share."""

from plyground_agents.search.models import MAX_UNITS

# A value is a finished game's margin, moved away from 0 by WIN, or else an evaluation.
WIN = 1 << 19
UNBOUNDED = 1 << 18  # Beyond any margin.
INFINITE = WIN + UNBOUNDED + 1
WEIGHT_SCALE = 16  # Weights are held in sixteenths.

MAX_PLY = 200
MAX_MOVES = 255
SOLVED = 255  # The depth of a result that holds no estimate.

# Each thread has one array of 64-bit words to work in. These are indexes into that array.
NODES, NODE_LIMIT, LEAVES, CUTS, ESTIMATES, TABLE, TABLE_MASK, BUSY, MODEL = range(9)
IS_SELECTIVE = 9
# Set in a search with no limit on nodes or depth, where the solver's speed cannot change a result.
USES_SOLVER_HOOKS = 10
UNITS = 16  # Scratch space for a network's hidden units.
KILLERS = UNITS + MAX_UNITS[0] // 2
HISTORY = KILLERS + MAX_PLY
HISTORY_SIZE = 4096
MOVES = HISTORY + HISTORY_SIZE
# Each ply has its moves, then the order to try them in, then the solver's notes on each.
ORDER = MAX_MOVES + 1
NOTES, NOTE_SIZE = 2 * ORDER, 3
PLY_SIZE = NOTES + NOTE_SIZE * ORDER
WORK_SIZE = MOVES + MAX_PLY * PLY_SIZE

BUSY_SIZE = 1 << 14  # The size of the table of positions that threads are searching now.


def value_of(margin: int) -> int:
    return margin + (WIN if margin > 0 else -WIN if margin < 0 else 0)


def margin_of(value: int) -> int:
    return value - (WIN if value > 0 else -WIN if value < 0 else 0)
