"""Leaderboards and ratings, of one tournament or of a game's whole history."""

from collections.abc import Collection
from dataclasses import replace
from itertools import groupby
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_common.errors import NotFound, Refusal
from plyground_games import load_game
from plyground_server.identity import Version
from plyground_server.limits import VERSIONS_PER_FIT, check_length
from plyground_server.ratings.elo import Ratings, fit_ratings
from plyground_server.ratings.evidence import evidence_of
from plyground_server.ratings.scale import DEFAULT_PRIOR, Method
from plyground_server.ratings.totals import Record
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.rated import find_anchor, leaderboard_of
from plyground_server.store import tournaments
from plyground_server.store.models import PairingRow, RatingRow, TournamentRow
from plyground_server.store.ratings import field_of, stored_ratings
from plyground_server.store.totals import stored_repeats, stored_totals, stored_utilities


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
    scope = _Scope(session, tournament_id, game)
    versions = {entry.version.id: entry.version for entry in scope.entries}
    method = Method(
        prior=DEFAULT_PRIOR if prior is None else prior,
        anchor=find_anchor(anchor, versions) if anchor else None,
        anchor_elo=anchor_elo,
    )
    has_margins = scope.first.has_margins
    # Utilities are read as they are now, so the ratings beside them must not lag.
    ratings = scope.ratings(may_lag and not has_margins, method)
    utilities = stored_utilities(session, scope.ids) if has_margins else {}
    entries = {entry.version.id: entry for entry in scope.entries}

    def more_fields(id: int) -> dict[str, Any]:
        played = sum(ratings.by_version[id].record)
        return {
            "reference": not game and entries[id].is_reference,
            "retired": not game and entries[id].retired,
            "mean_utility": utilities[id] / played if has_margins and played else None,
        }

    board = leaderboard_of(ratings, scope.ranked(ratings), method.anchor, more_fields)
    return replace(board, tournament=None if game else scope.first.id, game=scope.first.game)


def rating_history(
    session: Session, tournament_id: int, version_ids: Collection[int]
) -> dict[int, dict[int, float]]:
    """Each version's Elo by round, except in rounds after which it was only a bound."""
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


class _Scope:
    """The tournaments that are rated together: one of them, or all those of a game."""

    def __init__(self, session: Session, tournament_id: int, game: str) -> None:
        self.session = session
        self.ids = tournaments_in_scope(session, tournament_id, game)
        self.first = tournaments.find(session, self.ids[0])
        self.entries = tournaments.entries(session, *self.ids)

    def ratings(self, may_lag: bool, method: Method) -> Ratings:
        if len(self.ids) == 1 and method == Method():
            row = self.first
            is_current = row.rated_revision == row.revision
            if is_current or (may_lag and row.rated_revision):
                return self._with_ties_by_shown_name(stored_ratings(self.session, row))
        field, repeats = field_of(self.session, self.ids), stored_repeats(self.session, self.ids)
        check_length("A leaderboard", field, VERSIONS_PER_FIT, "versions")
        totals = stored_totals(self.session, PairingRow.tournament_id.in_(self.ids))
        return fit_ratings(field, evidence_of(list(field), totals, repeats), method)

    def ranked(self, ratings: Ratings) -> dict[int, Version]:
        """The versions to list: all except those that retired before they had played."""
        versions = {entry.version.id: entry.version for entry in self.entries}
        active = {entry.version.id for entry in self.entries if not entry.retired}
        rated = ratings.by_version.items()
        return {id: versions[id] for id, rating in rated if any(rating.record) or id in active}

    def _with_ties_by_shown_name(self, ratings: Ratings) -> Ratings:
        """Reorder ties, whose stored order by real name would give pseudonyms away."""
        if not any(entry.has_pseudonym for entry in self.entries):
            return ratings
        names = {entry.version.id: entry.version.agent for entry in self.entries}
        rated, by_version = ratings.by_version, {}
        for _, run in groupby(rated, key=lambda id: (rated[id].group, round(rated[id].elo, 4))):
            tied = list(run)
            for earlier, id in zip(tied, sorted(tied, key=names.__getitem__), strict=True):
                # Superiority refers to the next row, so it stays with the place, not the version.
                by_version[id] = replace(rated[id], superiority=rated[earlier].superiority)
        return replace(ratings, by_version=by_version)
