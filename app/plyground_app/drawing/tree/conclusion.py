"""Words what a traced search found: the best move, and the leaves that it pruned."""

from collections.abc import Iterator

from plyground_agents.analysis.tracing import Trace, TraceNode
from plyground_agents.search.tree import Kind
from plyground_app.drawing.tree.values import ValueFormatter
from plyground_common.wording import count, listed

_MOST_TIES = 5
_MOST_LEAVES = 10  # Any more pruned leaves are only counted.


def conclusion_of(trace: Trace, values: ValueFormatter) -> str:
    return f"{_best_move(trace, values)} {_pruned_leaves(trace.root, values)}"


def _best_move(trace: Trace, values: ValueFormatter) -> str:
    root = trace.root
    if root.node.kind is Kind.CHANCE:
        return "Chance moves first, so there is no best move."
    (best,) = (child for child in root.children if child.is_principal)
    index = root.node.mover if trace.problem.has_vectors else 0
    best_value = values.text(values.parts(best)[index])
    ties = [
        child.move
        for child in root.tried
        if child is not best
        and child.bound == "exact"
        and values.text(values.parts(child)[index]) == best_value
    ]
    sentence = "Best move by these estimates" if values.is_estimate(root) else "Best move"
    sentence += f": {best.move}"
    if ties:
        others = listed(ties) if len(ties) <= _MOST_TIES else f"{len(ties)} others"
        sentence += f", tied with {others}"
    return f"{sentence}."


def _pruned_leaves(root: TraceNode, values: ValueFormatter) -> str:
    groups, room = [], _MOST_LEAVES
    for line, leaves in _cuts(root, []):
        if room > 0:
            moves = f"move {line[0]}" if len(line) == 1 else f"moves {', '.join(line)}"
            place = f"after {moves}" if line else "below the root"
            groups.append(f"{listed([values.label(leaf) for leaf in leaves[:room]])} ({place})")
        room -= len(leaves)
    if room < 0:
        groups.append(f"and {count(-room, 'more dashed leaf', 'more dashed leaves')}")
    if not groups:
        return "Nothing was pruned."
    is_estimated = any(values.is_estimate(leaf) for leaf in root.leaves() if leaf.is_pruned)
    return f"Pruned leaves{', as estimated' if is_estimated else ''}: {'; '.join(groups)}."


def _cuts(record: TraceNode, line: list[str]) -> Iterator[tuple[list[str], list[TraceNode]]]:
    """Yield the moves that lead to each cut, and the leaves that it pruned, from left to right."""
    for child in record.tried:
        yield from _cuts(child, [*line, child.move])
    if record.is_cut:
        untried = record.children[len(record.tried) :]
        yield line, [leaf for child in untried for leaf in child.leaves()]
