"""Leaderboards and cross-tables, of one tournament or of a game's whole history."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from sqlalchemy import and_, or_, select
from sqlalchemy.orm import Session

from plyground.v1 import results_pb2 as pb
from plyground_common.errors import NotFound, Refusal
from plyground_games import load_game
from plyground_server.identity import Version
from plyground_server.leaderboards import find_anchor, leaderboard_of
from plyground_server.limits import VERSIONS_PER_FIT, check_length
from plyground_server.ratings.elo import Ratings, fit_ratings
from plyground_server.ratings.evidence import evidence_of
from plyground_server.ratings.scale import DEFAULT_PRIOR, Method
from plyground_server.ratings.totals import Record, Totals, records_by_opponent
from plyground_server.results import rated
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.store import tournaments
from plyground_server.store.models import PairingRow, RatingRow, TournamentRow
from plyground_server.store.ratings import field_of, stored_ratings
from plyground_server.store.totals import stored_repeats, stored_totals, stored_utilities


def get_leaderboard(
    session: Session, request: pb.GetLeaderboardRequest, *, may_lag: bool = False
) -> pb.GetLeaderboardResponse:
    """With `may_lag`, stored ratings will do though there are newer matches."""
    check_length("An anchor", request.anchor)
    scope = _Scope.of(session, request.tournament_id, request.game)
    versions = {entry.version.id: entry.version for entry in scope.entries}
    method = Method(
        prior=request.prior if request.HasField("prior") else DEFAULT_PRIOR,
        anchor=find_anchor(request.anchor, versions) if request.anchor else None,
        anchor_elo=request.anchor_elo,
    )
    has_margins = tournaments.find(session, scope.ids[0]).has_margins
    # Utilities are read as they are now, so the ratings beside them must not lag.
    ratings = scope.ratings(may_lag and not has_margins, method)
    shown = scope.ranked(ratings)
    board = leaderboard_of(ratings, shown, method.anchor)
    board.game, board.tournament_id = scope.game, scope.tournament.id if scope.tournament else 0

    utilities = stored_utilities(session, scope.ids) if has_margins else {}
    references = {entry.version.id for entry in scope.entries if entry.is_reference}
    retired = {entry.version.id for entry in scope.entries if entry.retired}
    for id, standing in zip(shown, board.standings, strict=True):
        standing.version_id = id
        standing.reference = bool(scope.tournament) and id in references
        standing.retired = bool(scope.tournament) and id in retired
        if has_margins and (played := sum(ratings.by_version[id].record)):
            standing.mean_utility = utilities[id] / played
    return board


def get_cross_table(
    session: Session, request: pb.GetCrossTableRequest, *, may_lag: bool = False
) -> pb.GetCrossTableResponse:
    scope = _Scope.of(session, request.tournament_id, request.game)
    ranked = list(scope.ranked(scope.ratings(may_lag, Method())).values())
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


def records_between(
    session: Session, tournament_id: int, ones: Collection[int], others: Collection[int]
) -> dict[tuple[int, int], Record]:
    """A block of a cross-table, by versions' ids."""
    either_way = or_(
        and_(PairingRow.one_id.in_(ones), PairingRow.other_id.in_(others)),
        and_(PairingRow.one_id.in_(others), PairingRow.other_id.in_(ones)),
    )
    ours = PairingRow.tournament_id == tournament_id
    return records_by_opponent(stored_totals(session, ours, either_way))


def rating_history(
    session: Session, tournament_id: int, version_ids: Collection[int]
) -> dict[int, dict[int, float]]:
    """Each version's Elo by round, but for the rounds after which it was only a bound."""
    query = select(RatingRow).filter_by(tournament_id=tournament_id).order_by(RatingRow.round)
    history: dict[int, dict[int, float]] = {}
    for row in session.scalars(query.where(RatingRow.version_id.in_(version_ids))):
        record = Record(row.wins, row.draws, row.losses)
        if any(record) and not record.is_one_sided:
            history.setdefault(row.version_id, {})[row.round] = round(row.elo, 2)
    return history


def tournaments_in_scope(session: Session, tournament_id: int, game: str) -> list[int]:
    """The id of one tournament, or the sorted ids of all that played a game."""
    if tournament_id and game:
        raise Refusal("Name a tournament or a game, not both.")
    if not game:
        return [tournaments.find(session, tournament_id).id]
    game = load_game(game).spec
    ids = sorted(session.scalars(select(TournamentRow.id).filter_by(game=game)))
    if not ids:
        played = ", ".join(sorted(set(session.scalars(select(TournamentRow.game))))) or "none"
        raise NotFound(f"No tournament has played {game}. Games played: {played}.")
    return ids


@dataclass
class _Scope:
    """The tournaments that are rated together."""

    session: Session
    game: str
    ids: list[int]
    tournament: TournamentRow | None  # None for a game's whole history.

    @staticmethod
    def of(session: Session, tournament_id: int, game: str) -> "_Scope":
        ids = tournaments_in_scope(session, tournament_id, game)
        first = tournaments.find(session, ids[0])
        return _Scope(session, first.game, ids, None if game else first)

    def __post_init__(self) -> None:
        self.entries = tournaments.entries(self.session, *self.ids)

    def totals(self) -> Totals:
        return stored_totals(self.session, PairingRow.tournament_id.in_(self.ids))

    def ratings(self, may_lag: bool, method: Method) -> Ratings:
        if not self.ids[1:] and method == Method():
            row = tournaments.find(self.session, self.ids[0])
            is_current = row.rated_revision == row.revision
            if is_current or (may_lag and row.rated_revision):
                return self._with_ties_by_shown_name(stored_ratings(self.session, row))
        field, repeats = field_of(self.session, self.ids), stored_repeats(self.session, self.ids)
        check_length("A leaderboard", field, VERSIONS_PER_FIT, "versions")
        return fit_ratings(field, evidence_of(list(field), self.totals(), repeats), method)

    def ranked(self, ratings: Ratings) -> dict[int, Version]:
        """A version that retired before it had played is left out."""
        versions = {entry.version.id: entry.version for entry in self.entries}
        active = {entry.version.id for entry in self.entries if not entry.retired}
        rated = ratings.by_version.items()
        return {id: versions[id] for id, rating in rated if any(rating.record) or id in active}

    def _with_ties_by_shown_name(self, ratings: Ratings) -> Ratings:
        """Stored ties are in the order of the real names, which would give pseudonyms away."""
        if not any(entry.has_pseudonym for entry in self.entries):
            return ratings
        names = {entry.version.id: entry.version.agent for entry in self.entries}
        rated, by_version = ratings.by_version, {}
        for _, run in groupby(rated, key=lambda id: (rated[id].group, round(rated[id].elo, 4))):
            tied = list(run)
            for earlier, id in zip(tied, sorted(tied, key=names.__getitem__), strict=True):
                # A superiority is over the next row, and so stays in its place.
                by_version[id] = replace(rated[id], superiority=rated[earlier].superiority)
        return replace(ratings, by_version=by_version)


def read_leaderboard(
    session: Session,
    tournament_id: int = 0,
    game: str = "",
    *,
    anchor: str = "",
    anchor_elo: float = 0,
    prior: float | None = None,
    may_lag: bool = False,
) -> Leaderboard:
    """Rank one tournament, or all those of a game.

    With `may_lag`, stored ratings are used even if matches have been stored since.
    """
    check_length("An anchor", anchor)
    scope = _Scope.of(session, tournament_id, game)
    versions = {entry.version.id: entry.version for entry in scope.entries}
    method = Method(
        prior=DEFAULT_PRIOR if prior is None else prior,
        anchor=rated.find_anchor(anchor, versions) if anchor else None,
        anchor_elo=anchor_elo,
    )
    has_margins = tournaments.find(session, scope.ids[0]).has_margins
    # Utilities are read as they are now, so the ratings beside them must not lag.
    ratings = scope.ratings(may_lag and not has_margins, method)
    utilities = stored_utilities(session, scope.ids) if has_margins else {}
    entries = {entry.version.id: entry for entry in scope.entries}

    def more_fields(id: int) -> dict[str, Any]:
        played = sum(ratings.by_version[id].record)
        return {
            "reference": bool(scope.tournament) and entries[id].is_reference,
            "retired": bool(scope.tournament) and entries[id].retired,
            "mean_utility": utilities[id] / played if has_margins and played else None,
        }

    board = rated.leaderboard_of(ratings, scope.ranked(ratings), method.anchor, more_fields)
    tournament = scope.tournament.id if scope.tournament else None
    return replace(board, tournament=tournament, game=scope.game)
