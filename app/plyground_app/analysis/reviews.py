"""Reviews a stored match, or measures each agent's accuracy over a tournament."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from plyground_agents.analysis.reviewing import Grade, GradedMove
from plyground_app.analysis.grading import Review, grade_moves, reviewer_for
from plyground_app.analysis.settings import ReviewSettings
from plyground_app.events import progress
from plyground_app.reading.sources import open_source
from plyground_games import SpecError, load_game
from plyground_server.results.matches import Match

_DIGITS = 4
_MATCH_FACTS = ("id", "game", "first", "second", "result", "reason")


@dataclass(frozen=True)
class AgentMove(GradedMove):
    agent: str


@dataclass(frozen=True)
class MatchReview(Review):
    id: int
    game: str
    first: str
    second: str
    result: str | None
    reason: str | None


@dataclass(frozen=True)
class AgentAccuracy:
    agent: str
    version: str
    graded_moves: int  # Forced moves are left out.
    accuracy: float  # The share of moves that were best or good.
    blunder_rate: float
    mean_loss: float
    exact_share: float


@dataclass(frozen=True)
class TournamentReview:
    tournament: int
    matches: int
    search: str
    agents: list[AgentAccuracy]


def matches_to_review(
    settings: ReviewSettings, id: int | None, tournament: int | None, *, trust_rules: bool = False
) -> list[Match]:
    """Read the match with this id, or else a tournament's matches."""
    if id and (tournament or settings.agent):
        raise SpecError("Give a match's id, or --tournament and --agent, but not both.")
    if not id and "solve_time" in settings.given:
        raise SpecError("--solve-time is for the turning point of one match. Give the match's id.")
    with open_source(settings, trust_rules=trust_rules) as source:
        if id:
            return [source.match(id)]
        matches = list(source.matches(tournament or 0, settings.agent))
    if not matches:
        raise SpecError("No match has finished yet.")
    return matches


def review_match(match: Match, settings: ReviewSettings) -> MatchReview:
    game, opening, search = load_game(match.game), match.opening_plies, settings.searcher
    reviewer = reviewer_for(game, search)  # Refuse a wrong search, or compile, before progress.
    if "solve_time" in settings.given and not reviewer.has_solver:
        raise SpecError(
            f"{reviewer.agent} has no solver for {game.name}, so --solve-time would do nothing. "
            f"To look deeper, use --with {longer_search(reviewer.agent)}"
        )
    choices = sum(detail.seat is not None for detail in match.move_details[opening:])
    with progress("Reviewing", choices, "moves") as advance:
        grades = grade_moves(game, match, settings.solve_time, search, advance)
    moves = [_with_agent(move, getattr(match, move.seat)) for move in grades.moves]
    facts = {key: getattr(match, key) for key in _MATCH_FACTS}
    return MatchReview(**vars(replace(grades, moves=moves)), **facts)


def review_tournament(matches: Sequence[Match], search: str | None = None) -> TournamentReview:
    reviewer = reviewer_for(load_game(matches[0].game), search)
    choices: defaultdict[tuple[str, str], list[GradedMove]] = defaultdict(list)
    with progress("Reviewing", len(matches)) as advance:
        for match in matches:
            versions = [(match.first, match.first_version), (match.second, match.second_version)]
            for move in reviewer.review(match.moves, match.opening_plies):
                if move.grade is not Grade.FORCED:
                    choices[versions[move.mover]].append(move)
            advance(1)
    agents = [_accuracy(*version, moves) for version, moves in choices.items()]
    agents.sort(key=lambda row: (-row.accuracy, row.agent))
    return TournamentReview(matches[0].tournament, len(matches), reviewer.agent, agents)


def longer_search(search: str) -> str:
    """A search of the same kind to suggest, which usually sees further than the default."""
    return f"{search.partition(':')[0]}:time=3s"


def _with_agent(move: GradedMove, agent: str) -> AgentMove:
    keys = ("value", "best_value", "loss")
    rounded = {key: round(getattr(move, key), _DIGITS) + 0 for key in keys}  # + 0 undoes -0.0.
    return AgentMove(**vars(move) | rounded, agent=agent)


def _accuracy(agent: str, version: str, moves: Sequence[GradedMove]) -> AgentAccuracy:
    return AgentAccuracy(
        agent=agent,
        version=version,
        graded_moves=len(moves),
        accuracy=round(fmean(move.grade in (Grade.BEST, Grade.GOOD) for move in moves), _DIGITS),
        blunder_rate=round(fmean(move.grade is Grade.BLUNDER for move in moves), _DIGITS),
        mean_loss=round(fmean(move.loss for move in moves), _DIGITS),
        exact_share=round(fmean(move.exact for move in moves), _DIGITS),
    )
