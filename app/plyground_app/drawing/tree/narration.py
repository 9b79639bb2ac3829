"""Puts each step of a traced search into a sentence, with what its node shows at that step."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from plyground_agents.analysis.tracing import Trace, TraceNode
from plyground_agents.search.maxn import rivals_claim
from plyground_agents.search.tree import Kind, is_tie
from plyground_app.drawing.tree.numbers import probability_text
from plyground_app.drawing.tree.values import SIGNS, ValueFormatter
from plyground_common.wording import listed

Window = tuple[float, float] | None  # Alpha and beta, in a search that has them.

_BOUNDS = {"exact": "", "at_most": "at most ", "at_least": "at least "}
_MOST_TERMS = 8  # In a sum that a sentence writes out.
_MOST_MOVES = 6  # That a sentence lists.
_LONGEST_DETAIL = 32  # Characters. A longer sum would push the nodes too far apart.


@dataclass(frozen=True)
class Step:
    """A sentence, and what is then written beside the node that it is about."""

    sentence: str
    label: str = ""
    window: Window = None
    detail: str = ""  # A small line under the label.
    is_estimate: bool = False


class Narrator:
    def __init__(self, trace: Trace, values: ValueFormatter) -> None:
        self._values = values
        self._has_vectors = trace.problem.has_vectors
        self._search = trace.search

    def steps_at(self, record: TraceNode, parent: TraceNode | None) -> list[Step]:
        """The step that enters a node, one after each child that is tried, and one for any cut."""
        steps = [Step(self._entering(record, parent), window=record.window)]
        if not record.children:
            return steps
        is_average = bool(self._values.weights(record))
        steps += self._averaging(record) if is_average else self._choosing(record)
        last = replace(
            steps[-1],
            label=self._values.label(record),
            detail="",
            is_estimate=self._values.is_estimate(record),
        )
        if record.is_cut:
            return [*steps, replace(last, sentence=self._cut(record, last.window))]
        detail = self._sum(record).replace(" × ", "×")
        if len(detail) <= _LONGEST_DETAIL:
            last = replace(last, detail=detail)
        return [*steps[:-1], replace(last, sentence=f"{last.sentence} {self._leaving(record)}")]

    def window_lines(self, window: Window) -> list[str]:
        text = self._values.text
        return [f"α {text(window[0])}", f"β {text(window[1])}"] if window else []

    def _entering(self, record: TraceNode, parent: TraceNode | None) -> str:
        where = f"{_branch(record)} leads to" if parent else "The root is"
        if not record.children and self._values.is_estimate(record):
            return f"{where} the depth limit, where the estimate is {self._values.label(record)}."
        if not record.children:
            return f"{where} a leaf, worth {self._values.label(record)}."
        if record.node.kind is Kind.CHANCE:
            sentence = f"{where} a chance node"
        elif self._has_vectors:
            sentence = f"{where} a node of {self._mover(record)}"
        else:
            sentence = f"{where} a {self._mover(record)} node"
        if record.node.kind is Kind.MIN and self._values.weights(record):
            return f"{sentence}. MIN is taken to move at random, so its moves are averaged."
        if record.window is None:
            return f"{sentence}."
        alpha, beta = map(self._values.text, record.window)
        sentence += f", with α = {alpha} and β = {beta}."
        if parent and parent.node.kind is Kind.CHANCE and record.window != parent.window:
            sentence += " A value outside these would put the chance node outside its own α and β."
        return sentence

    def _choosing(self, record: TraceNode) -> Iterator[Step]:
        """The steps of a node at which a seat picks the best move."""
        window, mover = record.window, self._mover(record)
        kept: TraceNode | None = None  # The best move that the mover can count on.
        for child in record.tried:
            sentence = f"{_branch(child)} gives {self._worth(child)}"
            if kept and not self._is_better(record, child, kept):
                sentence += f", so {mover} keeps {self._beside(kept, child)}."
            elif self._is_refuted(record, child):
                sentence += f", which is no better than {mover} can get elsewhere."
            elif kept:
                sentence += f", which {mover} prefers to {self._beside(kept, child)}."
                kept = child
            else:
                sentence += f", so {mover} can do at least that well."
                kept = child
            window, change = self._narrowed(record, child, window)
            detail = "so far" if kept and self._has_vectors else ""
            is_estimate = bool(kept and self._values.is_estimate(kept))
            yield Step(sentence + change, self._so_far(record, kept), window, detail, is_estimate)

    def _beside(self, kept: TraceNode, child: TraceNode) -> str:
        """The kept move's value. A sentence says only once that it compares estimates."""
        are_estimates = self._values.is_estimate(kept) and self._values.is_estimate(child)
        return self._values.label(kept) if are_estimates else self._worth(kept)

    def _is_better(self, record: TraceNode, child: TraceNode, kept: TraceNode) -> bool:
        index = record.node.mover if self._has_vectors else 0
        new, old = self._values.parts(child)[index], self._values.parts(kept)[index]
        if self._has_vectors:
            return new > old and not is_tie(new, old)
        if self._values.text(new) == self._values.text(old):  # They differ only by rounding.
            return False
        return new > old if record.node.kind is Kind.MAX else new < old

    def _is_refuted(self, record: TraceNode, child: TraceNode) -> bool:
        """Whether a child's result is only a limit on how well the node's mover can do there."""
        if self._has_vectors:
            is_upper = child.node.mover is record.node.mover
        else:
            is_upper = record.node.kind is Kind.MAX
        return child.bound == ("at_most" if is_upper else "at_least")

    def _narrowed(self, record: TraceNode, child: TraceNode, window: Window) -> tuple[Window, str]:
        """The window after a child's search, and a sentence on any change."""
        if window is None:
            return None, ""
        alpha, beta = window
        text = self._values.text(child.result)
        if record.node.kind is Kind.MAX and child.result > alpha:
            is_visible = text != self._values.text(alpha)
            return (child.result, beta), f" α rises to {text}." if is_visible else ""
        if record.node.kind is Kind.MIN and child.result < beta:
            is_visible = text != self._values.text(beta)
            return (alpha, child.result), f" β falls to {text}." if is_visible else ""
        return window, ""

    def _so_far(self, record: TraceNode, kept: TraceNode | None) -> str:
        if kept is None:
            return ""
        if self._has_vectors:
            return self._values.label(kept)
        sign = "≥" if record.node.kind is Kind.MAX else "≤"
        return sign + self._values.parts_text(self._values.parts(kept))

    def _averaging(self, record: TraceNode) -> Iterator[Step]:
        values = self._values
        total = [0.0] * len(values.parts(record))
        is_estimate = False
        for probability, child in zip(values.weights(record), record.tried, strict=False):
            parts = values.parts(child)
            share = [probability * part for part in parts]
            total = [old + new for old, new in zip(total, share, strict=True)]
            adds = f"{values.product(probability, parts)} = {values.parts_text(share)}"
            gives = f"{_branch(child)} gives {self._worth(child)}"
            sentence = f"{gives}, which adds {_BOUNDS[child.bound]}{adds}."
            label = SIGNS[child.bound] + values.parts_text(total)
            is_estimate |= values.is_estimate(child)
            yield Step(sentence, label, record.window, "sum so far", is_estimate)

    def _sum(self, record: TraceNode) -> str:
        terms = zip(self._values.weights(record), record.tried, strict=False)
        return " + ".join(self._values.product(p, self._values.parts(child)) for p, child in terms)

    def _leaving(self, record: TraceNode) -> str:
        if not self._values.weights(record):
            return f"No move is left, so the node is worth {self._worth(record)}."
        if len(record.children) > _MOST_TERMS:
            return f"The whole sum is {self._worth(record)}."
        return f"The node is worth {self._worth(record, f'{self._sum(record)} = ')}."

    def _cut(self, record: TraceNode, window: Window) -> str:
        if self._has_vectors:
            because = self._reason_in_maxn(record)
        elif record.node.kind is Kind.CHANCE:
            because = self._reason_at_chance(record)
        else:
            assert window
            alpha, beta = map(self._values.text, window)
            rival = "MIN" if record.node.kind is Kind.MAX else "MAX"
            because = f"α ≥ β ({alpha} ≥ {beta}), so {rival} can do as well by not coming here"
        untried = [child.move for child in record.children if child.is_pruned]
        noun = "outcome" if record.node.kind is Kind.CHANCE else "move"
        if len(untried) > _MOST_MOVES:
            pruned = f"the other {len(untried)} {noun}s"
        else:
            pruned = f"{noun}{'s' if untried[1:] else ''} {listed(untried)}"
        return f"A cut: {because}. That prunes {pruned}. The node is worth {self._worth(record)}."

    def _reason_at_chance(self, record: TraceNode) -> str:
        assert record.window
        alpha, _ = record.window
        lowest, highest, _ = self._search.bounds[self._search.seat]
        is_low = record.result <= alpha
        extreme = highest if is_low else lowest
        left = sum(self._values.weights(record)[len(record.tried) :])
        text = self._values.text
        total = text(record.result)
        if len(record.tried) < _MOST_TERMS:
            total = f"{self._sum(record)} + {self._values.product(left, [extreme])} = {total}"
        if is_low:
            return f"with no value over {text(extreme)}, the sum is at most {total} ≤ α"
        return f"with no value under {text(extreme)}, the sum is at least {total} ≥ β"

    def _reason_in_maxn(self, record: TraceNode) -> str:
        node, text = record.node, self._values.text
        own = record.result[node.mover]
        can_get = f"{self._mover(record)} can get {text(own)}"
        if own >= self._search.bounds[node.mover].highest:
            return f"{can_get}, and no utility is higher"
        theirs, shared = rivals_claim(node, record.guaranteed)
        rivals = self._search.totals_with[node.mover]
        rival = max(rivals, key=record.guaranteed.__getitem__)
        return (
            f"{can_get}, which leaves the {rival.word} at most {text(shared - own)}, "
            f"and that seat is sure of {text(theirs)} elsewhere"
        )

    def _worth(self, record: TraceNode, working: str = "") -> str:
        """A node's result in words. `working` is the sum that leads to the number."""
        if self._has_vectors:
            worth = working + self._values.label(record)
        else:
            number = self._values.parts_text(self._values.parts(record))
            worth = _BOUNDS[record.bound] + working + number
        return f"{worth} (an estimate)" if self._values.is_estimate(record) else worth

    def _mover(self, record: TraceNode) -> str:
        seat = record.node.mover.word
        if self._has_vectors:
            return f"the {seat} seat"
        side = record.node.kind.name
        return f"{side} ({seat})" if len(self._search.seats) > 2 else side


def _branch(record: TraceNode) -> str:
    if record.probability is None:
        return f"Move {record.move}"
    return f"Outcome {record.move} ({probability_text(record.probability)})"
