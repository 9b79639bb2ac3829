"""Writes the values in the trace of a built-in search."""

import math
from collections.abc import Sequence

from plyground_agents.analysis.problem import value_for
from plyground_agents.analysis.tracing import Trace, TraceNode
from plyground_agents.builtin.searches import ExpectimaxAgent
from plyground_agents.search.tree import Kind
from plyground_app.drawing.tree.numbers import NumberWriter, probability_text
from plyground_games import Mover

SIGNS = {"exact": "", "at_most": "≤", "at_least": "≥"}


class ValueFormatter:
    """Writes values as the game's own evaluations, or as utilities if the search averages them."""

    def __init__(self, trace: Trace) -> None:
        self._problem = problem = trace.problem
        self._search, self._traits = trace.search, problem.game.traits
        records = [record for record in trace.root.walk() if record.result is not None]
        needs_utilities = problem.averages or problem.has_vectors
        has_weights = bool(problem.game.weights) and not trace.search.rolls_out
        # Pruned leaves count too, since they are drawn with their values.
        self.has_estimates = any(self.is_estimate(record) for record in trace.root.leaves())
        self.shows_evaluations = self.has_estimates and has_weights and not needs_utilities

        ends = [record for record in records if record.node.mover is Mover.NOBODY]
        given = [part for record in ends for part in self.parts(record)]
        computed = [self._shown(part) for record in records for part in self.parts(record)]
        self._writer = NumberWriter(given, computed)

    def parts(self, record: TraceNode) -> Sequence[float]:
        """A node's result: each seat's utility in max-n, and otherwise one number."""
        if self._problem.has_vectors:
            return tuple(record.result)
        return (value_for(record.result, self._search.seat),)

    def is_estimate(self, record: TraceNode) -> bool:
        """Whether a node's result depends on a game that was not played to its end."""
        if record.result is None:
            return False
        if not record.children:
            return record.node.mover is not Mover.NOBODY
        # No estimate is as good as a win, so only finished games can lead to one.
        results = (self._traits.min_utility, self._traits.max_utility)
        if self._search.is_strictly_competitive and self.parts(record)[0] in results:
            return False
        return any(self.is_estimate(child) for child in record.tried)

    def number(self, value: float) -> float | None:
        return None if math.isinf(value) else self._writer.number(self._shown(value))

    def text(self, value: float) -> str:
        return self._win_or_loss(value) or self._writer.text(self._shown(value))

    def parts_text(self, parts: Sequence[float]) -> str:
        texts = ", ".join(map(self.text, parts))
        return f"({texts})" if self._problem.has_vectors else texts

    def label(self, record: TraceNode) -> str:
        """A node's value, marked if it is a bound. Empty for an inner node that was pruned."""
        if record.result is None:
            return ""
        if record.bound == "exact" or not self._problem.has_vectors:
            return SIGNS[record.bound] + self.parts_text(self.parts(record))
        mover = record.node.mover
        limit = (record.guaranteed if record.bound == "at_most" else record.result)[mover]
        texts = ["?"] * len(record.result)
        texts[mover] = SIGNS[record.bound] + self.text(limit)
        return f"({', '.join(texts)})"

    def weights(self, record: TraceNode) -> list[float]:
        """Each child's probability at a node that averages them. Empty where a seat chooses."""
        if record.node.kind is Kind.CHANCE:
            return [child.probability or 0 for child in record.children]
        agent = self._problem.agent
        if record.node.kind is Kind.MIN and isinstance(agent, ExpectimaxAgent):
            assert agent.epsilon == 1  # Otherwise MIN's best moves would weigh more.
            return [1 / len(record.children)] * len(record.children)
        return []

    def product(self, probability: float, parts: Sequence[float]) -> str:
        value = self.parts_text(parts)
        factor = f"({value})" if value.startswith("−") else value
        return f"{probability_text(probability)} × {factor}"

    def _shown(self, value: float) -> float:
        is_evaluation = self.shows_evaluations and math.isfinite(value)
        if is_evaluation and not self._win_or_loss(value):
            return self._search.evaluation_for(value)
        return value

    def _win_or_loss(self, value: float) -> str:
        """Beside evaluations, a result is written as a word: a win is not an evaluation of 1."""
        words = {self._traits.max_utility: "win", self._traits.min_utility: "loss"}
        return words.get(value, "") if self.shows_evaluations else ""
