"""What a check of an agent's search found."""

import enum
from collections.abc import Iterator
from dataclasses import dataclass, field


class Problem(enum.StrEnum):
    CRASH = "crash"  # The agent failed, resigned or chose an illegal move.
    DEPTH = "depth"
    MOVE = "move"
    EARLY_CUT = "early_cut"
    MISSED_CUT = "missed_cut"
    VALUE = "value"
    TIE = "tie"


class Cause(enum.StrEnum):
    SIGN = "sign"
    ALTERNATION = "alternation"
    DEPTH = "depth"
    BOUND_NOT_PASSED = "bound_not_passed"
    WRONG_CUT = "wrong_cut"
    NO_PRUNING = "no_pruning"
    WIN_NOT_PREFERRED = "win_not_preferred"
    CHANCE_WEIGHTS = "chance_weights"
    OPPONENT = "opponent"
    BOUND_AS_VALUE = "bound_as_value"
    INITIAL_VALUE = "initial_value"
    STALE_TABLE = "stale_table"


@dataclass
class ShownNode:
    """A node of a tree that is drawn: the agent's, or the right search's."""

    kind: str  # max, min, chance or leaf. MAX is the agent.
    move: str = ""  # The move that leads here.
    probability: float | None = None
    label: str = ""  # The value, with ≤ or ≥ if it is a bound. Empty if it is not known.
    is_pruned: bool = False
    is_chosen: bool = False  # Whether this is a child of the root whose move is played.
    differs: bool = False  # Whether this is the first node at which the two trees differ.
    children: list["ShownNode"] = field(default_factory=list)

    def walk(self) -> Iterator["ShownNode"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(kw_only=True)
class SearchFault:
    problem: Problem
    detail: str  # What went wrong, in whole sentences.
    cause: Cause | None = None
    advice: str = ""  # The cause, in whole sentences.
    seat: str  # "first" or "second".
    moves: list[str]  # From the start of the game to the position.
    position: str  # As the agent's seat sees it.
    is_real_turn: bool = True  # Whether `turn_after(game, moves)` shows the fault by itself.
    # The moves from that position to the first node that differs, and what differs there.
    node: list[str] = field(default_factory=list)
    difference: str = ""
    # The trees are None if no one case shows the fault, or if the agent's search was not seen.
    agent_tree: ShownNode | None = None
    right_tree: ShownNode | None = None
    tree_notes: list[str] = field(default_factory=list)
    traceback: str = ""


@dataclass(kw_only=True)
class SearchFinding:
    search: str  # Such as "alphabeta:depth=3".
    positions: int  # How many the agent was judged on.
    # False if the agent never called `position.play`, so that only its moves could be judged.
    was_watched: bool = True
    fault: SearchFault | None = None
    left_out: list[str] = field(default_factory=list)  # What was not judged, and why.
    notes: list[str] = field(default_factory=list)  # Differences that are not faults.

    @property
    def ok(self) -> bool:
        return self.fault is None
