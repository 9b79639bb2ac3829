"""What a plan would play, and the longest that it can take."""

import math
from dataclasses import dataclass

from plyground_agents.spec.kinds import RemoteSpec
from plyground_app.submissions.intake import Student
from plyground_app.tournaments.plan import Plan
from plyground_common.errors import Refusal
from plyground_games import load_game
from plyground_server.settings import TournamentSettings, count_cores


@dataclass(frozen=True)
class Forecast:
    game: str
    agents: list[str]
    references: list[str]
    rounds: int
    matches: int
    concurrency: int
    longest_match_seconds: float
    longest_seconds: float
    students: list[Student]


def forecast(plan: Plan) -> Forecast:
    if plan.tournament.open:
        raise Refusal("An open tournament has no set length.")
    concurrency, longest_match = _matches_at_once(plan), _longest_match(plan.tournament)
    return Forecast(
        game=plan.tournament.game,
        agents=[agent.name for agent in plan.agents],
        references=[reference.name for reference in plan.references],
        rounds=plan.tournament.rounds,
        matches=plan.matches,
        concurrency=concurrency,
        longest_match_seconds=round(longest_match, 3),
        longest_seconds=round(math.ceil(plan.matches / concurrency) * longest_match, 3),
        students=plan.students,
    )


def _longest_match(settings: TournamentSettings) -> float:
    moves = load_game(settings.game).traits.max_moves
    by_move = moves * (settings.move_time or math.inf)
    by_match = 2 * (settings.match_time or math.inf) + moves * settings.increment
    return settings.startup_time + min(by_move, by_match)


def _matches_at_once(plan: Plan) -> int:
    """The fewest matches that there is sure to be room for."""
    if any(isinstance(spec, RemoteSpec) for spec in plan.everyone):
        return 1
    concurrency = plan.capacity.concurrency or count_cores()
    processes = plan.capacity.max_processes or 2 * concurrency
    # No pairing may get more than a round ahead, so one round is all that is sure to be playable.
    in_a_round = plan.matches // plan.tournament.rounds
    return max(1, min(concurrency, in_a_round, processes // 2))
