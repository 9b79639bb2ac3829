"""Leaderboards and cross-tables, of one tournament or of a game's whole history."""

from dataclasses import dataclass

from sqlalchemy import func, select, union_all
from sqlalchemy.orm import Session

from plyground.v1 import results_pb2 as pb
from plyground_games import load_game
from plyground_server.errors import NotFound, Refusal
from plyground_server.identity import Version
from plyground_server.ratings.elo import Rating, Ratings, fit_ratings
from plyground_server.ratings.totals import Totals, records_by_opponent
from plyground_server.records import Result
from plyground_server.store import tournaments
from plyground_server.store.models import EntryRow, MatchRow, PairingRow, TournamentRow
from plyground_server.store.ratings import stored_ratings
from plyground_server.store.totals import stored_totals


def get_leaderboard(
    session: Session, request: pb.GetLeaderboardRequest, *, may_lag: bool = False
) -> pb.GetLeaderboardResponse:
    """With `may_lag`, stored ratings will do though there are newer matches."""
    scope = _Scope.of(session, request.tournament_id, request.game)
    ratings, means = scope.ratings(may_lag), scope.mean_utilities()
    return pb.GetLeaderboardResponse(
        tournament_id=scope.tournament.id if scope.tournament else 0,
        game=scope.game,
        matches=ratings.matches,
        standings=[
            _standing(v, ratings.by_version[v.id], means.get(v.id)) for v in scope.ranked(ratings)
        ],
        first_move_advantage=ratings.first_move_advantage,
    )


def get_cross_table(
    session: Session, request: pb.GetCrossTableRequest, *, may_lag: bool = False
) -> pb.GetCrossTableResponse:
    scope = _Scope.of(session, request.tournament_id, request.game)
    ranked = scope.ranked(scope.ratings(may_lag))
    records = records_by_opponent(scope.totals())
    return pb.GetCrossTableResponse(
        rows=[
            pb.CrossTableRow(
                agent=version.agent,
                version=version.label,
                cells=[
                    pb.CrossTableCell(opponent=place, **record._asdict())
                    for place, opponent in enumerate(ranked)
                    if (record := records.get((version.id, opponent.id)))
                ],
            )
            for version in ranked
        ]
    )


@dataclass
class _Scope:
    """The tournaments that are rated together."""

    session: Session
    game: str
    ids: list[int]
    tournament: TournamentRow | None  # None for a game's whole history.

    @staticmethod
    def of(session: Session, tournament_id: int, game: str) -> "_Scope":
        if tournament_id and game:
            raise Refusal("Name a tournament or a game, not both.")
        if not game:
            tournament = tournaments.find(session, tournament_id)
            return _Scope(session, tournament.game, [tournament.id], tournament)
        game = load_game(game).spec
        ids = list(session.scalars(select(TournamentRow.id).filter_by(game=game)))
        if not ids:
            played = ", ".join(sorted(set(session.scalars(select(TournamentRow.game))))) or "none"
            raise NotFound(f"No tournament has played {game}. Games played: {played}.")
        return _Scope(session, game, ids, None)

    def __post_init__(self) -> None:
        query = select(EntryRow).where(EntryRow.tournament_id.in_(self.ids))
        self._entries = self.session.scalars(query).all()

    def totals(self) -> Totals:
        return stored_totals(self.session, PairingRow.tournament_id.in_(self.ids))

    def ratings(self, may_lag: bool) -> Ratings:
        if row := self.tournament:
            is_current = row.rated_revision == row.revision
            if is_current or (may_lag and row.rated_revision):
                return stored_ratings(self.session, row)
        return fit_ratings({entry.version_id for entry in self._entries}, self.totals())

    def mean_utilities(self) -> dict[int, float]:
        """Only where a win does not say it all."""
        traits = load_game(self.game).traits
        if traits.zero_sum and (traits.min_utility, traits.max_utility) == (-1, 1):
            return {}
        rated = (MatchRow.tournament_id.in_(self.ids), MatchRow.result != Result.BOTH_FORFEIT)
        seats = union_all(
            select(MatchRow.first_id.label("id"), MatchRow.first_utility.label("utility")).where(
                *rated
            ),
            select(MatchRow.second_id, MatchRow.second_utility).where(*rated),
        ).subquery()
        means = select(seats.c.id, func.avg(seats.c.utility)).group_by(seats.c.id)
        return dict(self.session.execute(means).all())

    def ranked(self, ratings: Ratings) -> list[Version]:
        """Strongest first. A version that retired before it had played is left out."""
        rated = ratings.by_version
        shown = {
            entry.version.version()
            for entry in self._entries
            if entry.version_id in rated
            and (any(rated[entry.version_id].record) or not entry.retired)
        }
        return sorted(
            shown,
            key=lambda v: (not any(rated[v.id].record), -round(rated[v.id].elo, 6), v.agent, v.id),
        )


def _standing(version: Version, rating: Rating, mean_utility: float | None) -> pb.Standing:
    wins, draws, losses = rating.record
    bound = pb.BOUND_UNSPECIFIED
    if not draws and bool(wins) != bool(losses):
        bound = pb.BOUND_AT_LEAST if wins else pb.BOUND_AT_MOST
    return pb.Standing(
        agent=version.agent,
        version=version.label,
        elo=round(rating.elo, 2),
        elo_low=round(rating.elo - rating.margin, 2),
        elo_high=round(rating.elo + rating.margin, 2),
        wins=wins,
        draws=draws,
        losses=losses,
        bound=bound,
        mean_utility=mean_utility,
    )
