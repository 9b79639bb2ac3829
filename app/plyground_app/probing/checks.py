"""Checks one agent's search."""

from typing import Any

from plyground_agents.analysis.diagnosis.examining import examine
from plyground_agents.analysis.diagnosis.findings import Problem, SearchFault, SearchFinding
from plyground_agents.analysis.diagnosis.standards import Standard
from plyground_agents.watching.probes import Ask
from plyground_app.probing.asking import asking
from plyground_app.probing.observations import position_of
from plyground_app.probing.prober import OutOfTime
from plyground_games import Game
from plyground_server.identity import Program
from plyground_server.launch.trust import Trust
from plyground_server.settings import Limits


def check_search(
    name: str, program: Program, game: Game[Any], standard: Standard, trust: Trust, limits: Limits
) -> SearchFinding:
    """Any fault of the agent's is in the finding. One of the machine's raises `HostError`."""
    with asking(name, program, game, trust, limits) as ask:
        return examine_in_time(game, standard, ask)


def examine_in_time(game: Game[Any], standard: Standard, ask: Ask) -> SearchFinding:
    """Like `examine`, but an agent that uses up the check's time has that as its fault."""
    try:
        return examine(game, standard, ask)
    except OutOfTime as error:
        position = position_of(game, error.slowest)
        fault = SearchFault(
            problem=Problem.CRASH,
            detail=f"{error} It was slowest in this position.",
            seat=position.mover().word,
            moves=list(error.slowest.moves),
            position=game.view(position, position.mover()),
        )
        return SearchFinding(search=standard.text, positions=0, fault=fault)
