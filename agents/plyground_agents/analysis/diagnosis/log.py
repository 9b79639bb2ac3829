"""An observation, with each of its nodes turned back into a position."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from plyground_agents.watching.probes import NOT_LEGAL, Observation, Step
from plyground_games import Game, Move, Position


@dataclass(eq=False, slots=True)
class LoggedNode:
    position: Position
    parent: "LoggedNode | None" = None
    move: Move = None  # The move that leads here.
    functions: frozenset[str] = frozenset()  # The agent's, which were running when it was made.
    value: float | None = None  # What the agent's functions last returned for it.
    children: list["LoggedNode"] = field(default_factory=list)  # A move may be there twice.

    def line(self) -> list["LoggedNode"]:
        """Return the nodes from the root's child down to this one."""
        return [*self.parent.line(), self] if self.parent else []


class Log:
    """Leaves out illegal moves, such as a pass that an evaluation plays, and all below them."""

    def __init__(self, game: Game[Any], root: Position, observation: Observation) -> None:
        self.observation = observation
        self.root = LoggedNode(root)
        nodes: list[LoggedNode | None] = [self.root]
        call_stacks = list(map(frozenset, observation.call_stacks))
        legal_moves: dict[Position, Any] = {}
        for number, index, call_stack in observation.plays:
            parent = nodes[number]
            if parent is None or index == NOT_LEGAL:
                nodes.append(None)
                continue
            if parent.position not in legal_moves:
                legal_moves[parent.position] = parent.position.moves()
            move = legal_moves[parent.position][index]
            node = LoggedNode(parent.position.play(move), parent, move, call_stacks[call_stack])
            parent.children.append(node)
            nodes.append(node)
        for number, value in observation.values:
            if valued := nodes[number]:
                valued.value = value
        self._nodes = nodes

    def steps(
        self, end: int | None = None, start: int | None = None
    ) -> Iterator[tuple[Step, LoggedNode]]:
        for step, number in self.observation.steps[start:end]:
            if node := self._nodes[number]:
                yield step, node
