"""No answer outgrows the 4 MiB that a gRPC client takes by default."""

import contextlib
import itertools

import pytest
from sqlalchemy import insert

from plyground.v1 import results_pb2 as pb
from plyground.v1.tournaments_pb2 import ListTournamentsRequest
from plyground_agents.transport.wire import Address
from plyground_app.reading.sources import open_database, open_referee
from plyground_server import limits
from plyground_server.identity import MAX_NAME_LENGTH
from plyground_server.records import State
from plyground_server.rpc import answers
from plyground_server.rpc.client import RefereeClient
from plyground_server.rpc.result_messages import cross_table_message, tournament_message
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings
from plyground_server.store import agents, ratings, tournaments
from plyground_server.store.database import Database
from plyground_server.store.derived_models import PairingRow
from plyground_server.store.totals import PAIRING_SUMS
from support.terminal import refusal

LONGEST = "\U0001f600" * (MAX_NAME_LENGTH - 4)


class DirectClient(RefereeClient):
    """Gets its pages of pairings in this process, where their size can be patched."""

    def __init__(self, session):
        self.session = session

    def ask(self, request):
        return answers.pairings_page(self.session, request)


@contextlib.contextmanager
def field_of(terminal, size, times=1):
    """Stores finished tournaments among agents whose names are as long as can be."""
    with contextlib.closing(Database(terminal.db, exclusive=True)) as db, db.writing() as session:
        field = [agents.use_version(session, f"{n:04}{LONGEST}", LONGEST) for n in range(size)]
        for _ in range(times):
            id = tournaments.create(
                session, TournamentSettings.of(game="coins", rounds=1), Seed(b""), field
            ).id
            tournaments.set_state(session, id, State.FINISHED, closed=False)
            row = tournaments.find(session, id)
            row.rated_revision = row.revision
        yield session, field


@pytest.mark.slow
def test_pages_of_pairings_make_the_same_cross_table(terminal, db, monkeypatch):
    terminal.write_agent("broken.py", before="1 / 0")
    field = ["random", "greedy", "alphabeta", "a=broken.py", "b=broken.py"]
    for _ in range(2):
        terminal.run("run", "-g", "tictactoe", "-a", *field, "--rounds", 1)
    monkeypatch.setattr(answers, "PAIRINGS_PER_PAGE", 3)
    with open_database(db) as source:
        referee = DirectClient(source.session)
        for scope in ({"tournament": 1}, {}, {"game": "tictactoe"}):
            board = source.leaderboard(**scope)
            paged = referee.cross_table(board)
            assert paged == source.cross_table(board)
            for row, records in zip(board.standings, paged.tallies, strict=True):
                assert [*map(sum, zip(*records.values(), strict=True))][:3] == [
                    row.wins,
                    row.draws,
                    row.losses,
                ]
            request = pb.GetCrossTableRequest(
                tournament_id=board.tournament, game=scope.get("game")
            )
            assert cross_table_message(paged) == answers.cross_table(source.session, request)


@pytest.mark.slow
def test_a_cross_table_that_outgrows_a_message_arrives_whole(terminal):
    size = 700
    with field_of(terminal, size) as (session, field):
        totals = dict.fromkeys(PAIRING_SUMS, 0) | {"wins": 2, "draws": 1, "losses": 1}
        rows = [
            {"tournament_id": 1, "one_id": one.id, "other_id": other.id, **totals}
            for one, other in itertools.combinations(field, 2)
        ]
        session.execute(insert(PairingRow), rows)
        ratings.save(session, ratings.refit(session, 1))
    server = terminal.serve()
    with open_referee(Address(server.address)) as referee:
        cross = cross_table_message(referee.cross_table(referee.leaderboard()))
    assert cross.ByteSize() > limits.FRAME_BYTES
    assert {len(row.cells) for row in cross.rows} == {size - 1}
    assert cross.rows[0].cells[0] == pb.CrossTableCell(opponent=1, wins=2, draws=1, losses=1)
    request = pb.ListPairingsRequest(page_token="1-2")
    assert "next_page_token" in refusal(server.results.ListPairings, request)


@pytest.mark.slow
def test_a_list_of_large_tournaments_comes_in_shorter_pages(terminal):
    with field_of(terminal, 1000, times=18):
        pass
    server = terminal.serve()
    assert server.tournaments.ListTournaments(ListTournamentsRequest()).next_page_token
    with open_referee(Address(server.address)) as referee:
        listed = list(map(tournament_message, referee.tournaments()))
    assert [tournament.id for tournament in listed] == list(range(1, 19))
    assert sum(tournament.ByteSize() for tournament in listed) > limits.FRAME_BYTES


def test_the_largest_leaderboard_fits_in_a_message():
    largest = {field.name: 2**32 - 1 for field in pb.Standing.DESCRIPTOR.fields}
    largest |= dict.fromkeys(["agent", "version"], "\U0001f600" * MAX_NAME_LENGTH)
    largest |= dict.fromkeys(["bound", "reference", "anchored", "retired"], 1)
    # All the counts together come to 8 for each match. So fewer than a third of them can reach
    # 2**21, at which a count takes a fourth byte.
    assert 8 * limits.LARGEST_ID < 2**21 * 8 * limits.VERSIONS_PER_FIT
    largest["by_seat"] = [{"wins": 2**32 - 1, "draws": 2**21 - 1, "losses": 2**21 - 1}] * 8
    board = pb.GetLeaderboardResponse(standings=[largest] * limits.VERSIONS_PER_FIT)
    assert board.ByteSize() < limits.FRAME_BYTES
