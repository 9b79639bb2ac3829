"""Leaderboards and ratings, of one tournament or of a game's whole history."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_common.errors import NotFound, Refusal
from plyground_games import load_game
from plyground_server.identity import Version
from plyground_server.limits import VERSIONS_PER_FIT, check_length
from plyground_server.queries.stages import Stages, read_stages
from plyground_server.ratings.fitted import Ratings
from plyground_server.ratings.scale import DEFAULT_PRIOR, Method
from plyground_server.records import RankBy, ScheduleKind
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.rated import find_anchor, leaderboard_of
from plyground_server.store import tournaments
from plyground_server.store.models import IS_LISTED, TournamentRow
from plyground_server.store.ratings import field_of, fit_totals, method_for, stored_ratings
from plyground_server.store.totals import stored_repeats, stored_totals


def read_leaderboard(
    session: Session,
    tournament_id: int = 0,
    game: str = "",
    *,
    anchor: str = "",
    anchor_elo: float = 0,
    prior: float | None = None,
    rank_by: RankBy | None = None,
    with_retired: bool = False,
    may_lag: bool = False,
) -> Leaderboard:
    """Rank one tournament, or all those of a game.

    By default they are ranked as the latest of them is. With `may_lag`, stored ratings are used
    even if matches have been stored since. A ladder lists retired versions only `with_retired`.
    """
    check_length("An anchor", anchor)
    scope = _Scope(session, tournament_id, game)
    versions = {entry.version.id: entry.version for entry in scope.entries}
    rank_by = RankBy(rank_by or scope.latest.settings["rank_by"])
    usual = method_for(session, scope.latest)
    method = replace(
        usual,
        prior=DEFAULT_PRIOR if prior is None else prior,
        estimates_spread=usual.estimates_spread and prior is None,
        anchor=find_anchor(anchor, versions) if anchor else None,
        anchor_elo=anchor_elo,
        with_utilities=usual.with_utilities or rank_by is RankBy.UTILITY,
        hidden=frozenset() if game or with_retired else usual.hidden,
    )
    ratings = scope.ratings(may_lag, method, is_usual=method == usual)
    settings = scope.latest.settings
    schedule = ScheduleKind.ROUND_ROBIN if game else ScheduleKind(settings["schedule"])
    if schedule.has_stages and rank_by is RankBy.UTILITY:
        raise Refusal(f"A {schedule} tournament goes by who wins, so it has no ranking by utility.")
    stages = Stages([], {}) if game else read_stages(session, scope.latest, scope.entries)
    entries = {entry.version.id: entry for entry in scope.entries}

    def more_fields(id: int) -> dict[str, Any]:
        return {
            "reference": not game and entries[id].is_reference,
            "retired": not game and entries[id].retired,
            **stages.fields.get(id, {}),
        }

    listed = versions if schedule.has_stages else scope.ranked(ratings)
    board = leaderboard_of(
        ratings,
        {id: version for id, version in listed.items() if id not in method.hidden},
        method.anchor,
        more_fields,
        rank_by,
        by_lower_end=schedule is ScheduleKind.LADDER and settings["open"],
        schedule=schedule,
        stages=stages.ties,
    )
    return replace(board, tournament=None if game else scope.latest.id, game=scope.latest.game)


def tournaments_in_scope(session: Session, tournament_id: int, game: str) -> list[int]:
    """The id of one tournament, or the sorted ids of all that played a game."""
    if tournament_id and game:
        raise Refusal("Name a tournament or a game, not both.")
    if not game:
        return [tournaments.find(session, tournament_id).id]
    game = load_game(game).spec
    ids = sorted(session.scalars(select(TournamentRow.id).filter_by(game=game).where(IS_LISTED)))
    if not ids:
        played = ", ".join(sorted(set(session.scalars(select(TournamentRow.game))))) or "none"
        raise NotFound(f"No tournament has played {game}. Games played: {played}.")
    return ids


class _Scope:
    """The tournaments that are rated together: one of them, or all those of a game."""

    def __init__(self, session: Session, tournament_id: int, game: str) -> None:
        self.session = session
        self.ids = tournaments_in_scope(session, tournament_id, game)
        self.latest = tournaments.find(session, self.ids[-1])
        self.entries = tournaments.entries(session, *self.ids)

    def ratings(self, may_lag: bool, method: Method, *, is_usual: bool) -> Ratings:
        row = self.latest
        if len(self.ids) == 1 and is_usual:
            is_current = row.rated_revision == row.revision
            if is_current or (may_lag and row.rated_revision):
                return self._with_ties_by_shown_name(stored_ratings(self.session, row))
        field, repeats = field_of(self.session, self.ids), stored_repeats(self.session, self.ids)
        check_length("A leaderboard", field, VERSIONS_PER_FIT, "versions")
        totals = stored_totals(self.session, self.ids)
        return fit_totals(field, row.seats, totals, repeats, method)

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
