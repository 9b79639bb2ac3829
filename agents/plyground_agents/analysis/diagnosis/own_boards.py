"""An agent that searches on a board of its own can be judged only by its moves."""

from collections.abc import Sequence

from plyground_agents.analysis.diagnosis.cases import Case
from plyground_agents.analysis.diagnosis.log import Log
from plyground_agents.watching.probes import Observation, Step

_SHORTCUT_PLIES = 2  # It may still use the game's rules to take a win, or to avoid a loss.


def may_have_own_board(logs: Sequence[tuple[Case, Log]]) -> bool:
    """Whether the agent plays too few of the game's moves for a search, and evaluates none."""
    for case, log in logs:
        most_plies = min(_SHORTCUT_PLIES, case.depth - 1)
        for step, node in log.steps():
            plies = sum(each.parent.position.mover().is_seat for each in node.line() if each.parent)
            if plies > most_plies or (plies and step is Step.EVALUATE):
                return False
    return True


def moves_alone(logs: Sequence[tuple[Case, Log]]) -> list[tuple[Case, Log]]:
    """Keep only the agent's move, and only where every move was on offer, as on its own board."""
    return [
        (case, Log(case.game, case.position, Observation(move=log.observation.move)))
        for case, log in logs
        if not case.kept
    ]
