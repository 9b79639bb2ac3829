"""Makes further cases for an agent with a table, in which a stored result decides its move."""

import itertools
import random
from collections.abc import Iterator, Sequence

from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.cases import Case
from plyground_agents.analysis.diagnosis.made_up import LARGEST, with_random_values

_CASES = 60


def table_cases(answers: Sequence[Answer]) -> list[Case]:
    """Return no cases if the agent never takes a result from a table."""
    made_up = [a for a in answers if any(a.case.evaluations.values()) and a.evaluates_leaves]
    narrowed = itertools.chain.from_iterable(map(_narrowed_to_lookups, made_up))
    rng = random.Random("table")
    return [
        with_random_values(case, min(LARGEST, max(map(abs, case.evaluations.values()))), rng)
        for case in itertools.islice(itertools.cycle(narrowed), _CASES)
    ]


def _narrowed_to_lookups(answer: Answer) -> Iterator[Case]:
    """Offer the move under which a position was searched, and one line that transposes to it."""
    if answer.tree.has_results or answer.tree.has_chance:
        return
    searched = dict.fromkeys(node for logged, node in answer.in_tree.items() if logged.children)
    stored = {(node.position, node.depth): node for node in searched}
    for node in dict.fromkeys(answer.in_tree.values()):
        first = stored.get((node.position, node.depth))
        if first and node not in searched and first.line()[0] is not node.line()[0]:
            moves = {each.parent.position: [each.move] for each in node.line() if each.parent}
            moves[answer.case.position].append(first.line()[0].move)
            yield answer.case.keeping(moves)
