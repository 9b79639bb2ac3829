"""Gives a case made-up evaluations, which show more faults than the game's own."""

import random
from dataclasses import replace

from plyground_agents.analysis.diagnosis.cases import Case
from plyground_agents.analysis.diagnosis.valuing import Valuation
from plyground_games import Mover

LARGEST = 9  # Small whole numbers are easy to follow in a drawing.


def with_random_values(case: Case, largest: float, rng: random.Random) -> Case:
    unfinished = [node.position for node in case.tree().nodes if not node.is_finished]
    values = {p: rng.randint(-LARGEST, LARGEST) * largest / LARGEST + 0 for p in unfinished}
    return replace(case, evaluations=values)


def with_close_moves(case: Case, largest: float, rng: random.Random) -> Case:
    """Shift each move's leaves until the moves nearly tie, so that a small error changes the best.

    The values stay within twice `largest`.
    """
    case = with_random_values(case, largest, rng)
    tree = case.tree()
    if tree.has_results:
        return case
    valuation, values = Valuation(case, tree, uses_evaluation=True), dict(case.evaluations)
    step = largest / LARGEST / (10 if tree.has_chance else 1)
    sign = 1 if case.seat is Mover.FIRST else -1
    for child in tree.root.children.values():
        steps = rng.randint(-1, 1) - round(valuation.value(child) / step)
        shift = max(-largest, min(sign * steps * step, largest))
        for node in child.walk():
            values[node.position] = round(case.evaluations[node.position] + shift, 9) + 0
    return replace(case, evaluations=values)
