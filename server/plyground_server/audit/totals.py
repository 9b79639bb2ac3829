"""Checks a tournament's totals and ratings against its matches."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_common.wording import listed
from plyground_server.ratings.elo import fit_ratings
from plyground_server.ratings.evidence import evidence_of
from plyground_server.ratings.fitted import Rating, Ratings
from plyground_server.ratings.totals import Totals, count_matches
from plyground_server.store import totals
from plyground_server.store.derived_models import PairingRow
from plyground_server.store.models import MatchRow, TournamentRow
from plyground_server.store.ratings import field_of, method_for, stored_ratings


def check_ratings(session: Session, tournament: TournamentRow) -> Iterator[str]:
    """Yield each way in which the stored totals and ratings disagree with the matches."""
    field = field_of(session, [tournament.id])
    in_tournament = MatchRow.tournament_id == tournament.id
    counted: Totals = Counter()
    for rotation, times in totals.count_rotations(session, in_tournament).items():
        if len(rotation.members) == tournament.seats and set(rotation.members) <= field.keys():
            counted[rotation] = times
    if (held := count_matches(counted)) != tournament.matches_played:
        yield f"it counts {tournament.matches_played:,} matches, and holds {held:,}"
    stored = totals.stored_totals(session, [tournament.id])
    differing = {rotation.members for rotation in (counted - stored) + (stored - counted)}
    repeats = totals.count_repeats(session, in_tournament)
    stored_repeats = totals.stored_repeats(session, [tournament.id])
    differing |= set((repeats - stored_repeats) + (stored_repeats - repeats))
    differing |= set(_wrong_pairings(session, tournament.id, counted))
    for members in sorted(differing):
        names = listed([field.get(id, f"version {id}") for id in members])
        yield f"the totals of {names} do not fit their matches"

    # Ratings that are behind the matches are never shown without being fitted again.
    if tournament.rated_revision == tournament.revision:
        met = {rotation.members for rotation in counted}
        repeats = Counter({members: n for members, n in repeats.items() if members in met})
        evidence = evidence_of(list(field), tournament.seats, counted, repeats)
        refitted = fit_ratings(field, evidence, method_for(session, tournament))
        yield from _differences(stored_ratings(session, tournament), refitted, field)


def _differences(stored: Ratings, refitted: Ratings, names: dict[int, str]) -> Iterator[str]:
    for id, rating in refitted.by_version.items():
        was = _describe(stored.by_version[id]) if id in stored.by_version else "nothing"
        if id not in stored.by_version or not _are_close(stored.by_version[id], rating):
            yield f"{names[id]} is stored as {was}, and its matches give {_describe(rating)}"
    for what, is_same in [
        ("ranking", list(stored.by_version) == list(refitted.by_version)),
        ("first-move advantage", _are_near(stored.seat_advantages, refitted.seat_advantages)),
        ("count of distinct matches", stored.distinct_matches == refitted.distinct_matches),
        ("circle", stored.circle == refitted.circle),
    ]:
        if not is_same:
            yield f"its stored {what} is not what its matches give"


def _wrong_pairings(
    session: Session, tournament_id: int, counted: Totals
) -> Iterator[tuple[int, int]]:
    due = totals.sum_by_pairing(counted)
    sums = (getattr(PairingRow, name) for name in totals.PAIRING_SUMS)
    query = select(PairingRow.one_id, PairingRow.other_id, *sums).filter_by(
        tournament_id=tournament_id
    )
    for one, other, *stored in session.execute(query):
        pairs = zip(stored, due.pop((one, other), [0] * len(stored)), strict=True)
        if not all(math.isclose(a, b, abs_tol=1e-6) for a, b in pairs):
            yield one, other
    yield from due


def _figures(rating: Rating) -> tuple[float, ...]:
    los = 100 * (rating.superiority or 0)
    return (rating.elo, rating.low, rating.high, los, *rating.record, rating.group, rating.tier)


def _are_close(one: Rating, other: Rating) -> bool:
    def more(rating: Rating) -> list[float]:
        return [100 * (figure or 0) for figure in (rating.score, *(rating.utility or ())[:3])]

    is_near = _are_near([*_figures(one), *more(one)], [*_figures(other), *more(other)])
    return is_near and one.by_seat == other.by_seat


def _are_near(ones: Sequence[float], others: Sequence[float]) -> bool:
    pairs = zip(ones, others, strict=False)
    return len(ones) == len(others) and all(abs(a - b) < 0.01 for a, b in pairs)


def _describe(rating: Rating) -> str:
    elo = "{:.1f} Elo ({:.1f} to {:.1f}, LOS {:.0f}%) from {}-{}-{}".format(*_figures(rating))
    by_seat = ", ".join("{}-{}-{}".format(*record) for record in rating.by_seat)
    elo += f" (by seat {by_seat})"
    return f"{elo}, with a mean utility of {rating.utility.mean:g}" if rating.utility else elo
