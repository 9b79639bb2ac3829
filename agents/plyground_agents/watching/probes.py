"""A turn to put to an agent, and the record of what the agent did in it."""

import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from plyground_agents.agent import Report

ROOT = 0  # The number of the turn's own position, among an observation's nodes.
NOT_LEGAL = -1  # In place of a move's index, for a move that the rules do not list.


@dataclass(frozen=True, kw_only=True)
class Probe:
    """One turn. Positions are named by their states, and moves by their index in `moves()`."""

    moves: Sequence[str] = ()  # From the start of the game.
    state: str = ""  # A position to use in place of `moves`.
    # The agent's clock stands still until it plays a move beyond this many plies, or takes half
    # of `most_steps`. Then its time is up. With no depth, the clock runs as usual.
    depth: int | None = None
    most_steps: int = 200_000  # Moves played and clocks read, after which the agent is stopped.
    move_time: float = 10
    kept: Mapping[str, Sequence[int]] = field(default_factory=dict)  # The only moves on offer.
    evaluations: Mapping[str, float] = field(default_factory=dict)  # In place of the game's.
    scale: float = 1  # Multiplies the game's own evaluations.
    follows_turn: bool = False  # Whether the agent is first given its previous turn, unrecorded.
    records_values: bool = False  # This makes the agent several times slower.


class Step(enum.IntEnum):
    PLAY = 0  # The node was made by `play`.
    EVALUATE = 1  # It was given to the game's `evaluate`.
    READ = 2  # Any other method of it was called, or it was given to the game's `features`.


@dataclass(kw_only=True)
class Observation:
    """What an agent did. Each call of `play` makes a node, and nodes are numbered in that order."""

    move: str | None = None  # None if the agent failed, resigned or was stopped.
    report: Report | None = None
    failure: str = ""  # A traceback, or why the agent's process gave no answer.
    was_stopped: bool = False
    # For each node after the root: its parent, its move's index, and an index into `call_stacks`.
    plays: list[tuple[int, int, int]] = field(default_factory=list)
    call_stacks: list[list[str]] = field(default_factory=list)  # The functions that were running.
    steps: list[tuple[Step, int]] = field(default_factory=list)  # Each with its node, in order.
    steps_in_time: int | None = None  # How many of `steps` came before the time was up, if it was.
    saw_time_up: bool = False  # Whether the agent read a clock after that.
    # For a node, the last number that one of the agent's functions returned when given it.
    values: list[tuple[int, float]] = field(default_factory=list)


# Puts a probe to an agent that remembers nothing of earlier probes.
Ask = Callable[[Probe], Observation]
