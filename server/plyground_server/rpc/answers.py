"""Answers the protocol's read requests. These run on a reading thread, never on the event loop."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from sqlalchemy.orm import Session

from plyground.v1 import results_pb2 as pb
from plyground.v1 import tournaments_pb2
from plyground_common.errors import Refusal
from plyground_server.queries import live, matches, pairings, standings, tournaments
from plyground_server.records import MatchSnapshot
from plyground_server.rpc.match_messages import (
    M,
    live_match_message,
    log_message,
    match_message,
    values_of,
)
from plyground_server.rpc.result_messages import (
    RANKINGS_BY_NUMBER,
    cross_table_message,
    leaderboard_message,
    tournament_message,
)

PAIRINGS_PER_PAGE = 20_000  # A pairing takes at most 62 bytes.
_DEFAULT_PAGE_SIZE = 100
_MAX_PAGE_SIZE = 1000
_PAGE_BYTES = 2_000_000  # Half of what a gRPC client accepts by default.
_BAD_PAGE_TOKEN = "page_token must be the next_page_token of the page before."


def leaderboard(session: Session, request: pb.GetLeaderboardRequest) -> pb.GetLeaderboardResponse:
    asked = values_of(request)
    asked["rank_by"] = RANKINGS_BY_NUMBER.get(request.rank_by)
    return leaderboard_message(standings.read_leaderboard(session, **asked, may_lag=True))


def cross_table(session: Session, request: pb.GetCrossTableRequest) -> pb.GetCrossTableResponse:
    board = standings.read_leaderboard(session, request.tournament_id, request.game, may_lag=True)
    return cross_table_message(pairings.read_cross_table(session, board))


def pairings_page(session: Session, request: pb.ListPairingsRequest) -> pb.ListPairingsResponse:
    """A page's token holds the ids of the last pairing's tournament, version and opponent."""
    if not re.fullmatch(r"([0-9]{1,10}-[0-9]{1,10}-[0-9]{1,10})?", request.page_token):
        raise Refusal(_BAD_PAGE_TOKEN)
    after = [int(part) for part in (request.page_token or "0-0-0").split("-")]
    # "The latest" must not come to mean another tournament between pages.
    tournament_id = request.tournament_id or (0 if request.game else after[0])
    ids = standings.tournaments_in_scope(session, tournament_id, request.game)
    found = list(islice(pairings.read_pairings(session, ids, after), PAIRINGS_PER_PAGE + 1))
    page = pb.ListPairingsResponse()
    for _, pairing in found[:PAIRINGS_PER_PAGE]:
        page.pairings.add(**pairing._asdict())
    if len(found) > PAIRINGS_PER_PAGE:
        tournament_id, last = found[-2]
        page.next_page_token = f"{tournament_id}-{last.version_id}-{last.opponent_id}"
    return page


def matches_page(session: Session, request: pb.ListMatchesRequest) -> pb.ListMatchesResponse:
    size, after = _page_bounds(request.page_size, request.page_token)
    found = matches.read_matches(
        session,
        request.tournament_id,
        request.agent,
        lost=request.lost,
        after_id=after,
        batch_size=size + 1,
    )
    page, has_more = _fill_page(map(match_message, found), size)
    token = str(page[-1].id) if has_more else ""
    return pb.ListMatchesResponse(matches=page, next_page_token=token)


def match(session: Session, request: pb.GetMatchRequest) -> pb.GetMatchResponse:
    return pb.GetMatchResponse(match=match_message(matches.read_match(session, request.id)))


def logs(session: Session, match_id: int, only_of: str | None) -> pb.GetMatchLogsResponse:
    found = matches.read_logs(session, match_id, only_of=only_of)
    return pb.GetMatchLogsResponse(logs=map(log_message, found))


def live_matches(session: Session, snapshots: Sequence[MatchSnapshot]) -> list[pb.LiveMatch]:
    return list(map(live_match_message, live.read_live_matches(session, snapshots)))


def tournament(session: Session, tournament_id: int) -> tournaments_pb2.Tournament:
    return tournament_message(tournaments.read_tournament(session, tournament_id))


def tournaments_page(
    session: Session, request: tournaments_pb2.ListTournamentsRequest
) -> tournaments_pb2.ListTournamentsResponse:
    size, after = _page_bounds(request.page_size, request.page_token)
    found = (tournament(session, id) for id in tournaments.tournament_ids(session) if id > after)
    page, has_more = _fill_page(found, size)
    token = str(page[-1].id) if has_more else ""
    return tournaments_pb2.ListTournamentsResponse(tournaments=page, next_page_token=token)


def changes(
    session: Session, request: tournaments_pb2.WatchTournamentRequest
) -> tournaments_pb2.WatchTournamentResponse:
    """The next page of a tournament's changes. If there are none, its revision is the request's."""
    now, after = tournament(session, request.id), request.after_revision
    if after > now.revision:
        raise Refusal(f"Tournament {now.id} is at revision {now.revision}, not {after}.")
    by_revision = matches.read_matches_since(session, now.id, after, _DEFAULT_PAGE_SIZE + 1)
    page, has_more = _fill_page(map(match_message, by_revision.values()), _DEFAULT_PAGE_SIZE)
    revision = list(by_revision)[len(page) - 1] if has_more else now.revision
    return tournaments_pb2.WatchTournamentResponse(tournament=now, matches=page, revision=revision)


def _page_bounds(page_size: int, page_token: str) -> tuple[int, int]:
    """How many rows a page may have, and the id that they follow, which is the page's token."""
    if page_size > _MAX_PAGE_SIZE:
        raise Refusal(f"page_size may be at most {_MAX_PAGE_SIZE}, not {page_size}.")
    if page_token and not (page_token.isdecimal() and len(page_token) <= 10):
        raise Refusal(_BAD_PAGE_TOKEN)
    return page_size or _DEFAULT_PAGE_SIZE, int(page_token or 0)


def _fill_page(messages: Iterable[M], size: int) -> tuple[list[M], bool]:
    """Take as many messages as fit in a page, but at least one, and say whether more follow."""
    page: list[M] = []
    room = _PAGE_BYTES
    for message in messages:
        room -= message.ByteSize()
        if len(page) == size or (page and room < 0):
            return page, True
        page.append(message)
    return page, False
