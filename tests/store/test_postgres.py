"""What only a database server can do to us."""

import asyncio
import contextlib
import signal

import grpc
import psycopg
import pytest
import sqlalchemy as sa

from plyground.v1 import results_pb2
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings
from plyground_server.store import tournaments
from plyground_server.store.database import Database
from plyground_server.store.threads import Store
from support.browser import fetch
from support.postgres import PASSWORD, connect
from support.terminal import free_port, wait_until


@pytest.mark.parametrize("goes_through", [True, False])
def test_a_commit_whose_answer_is_lost_counts_once(postgres, monkeypatch, goes_through):
    def commit_unheard(connection):
        monkeypatch.undo()
        if goes_through:
            connection.commit()
        connection.dbapi_connection.close()
        raise psycopg.OperationalError("the connection is lost")

    async def create():
        with contextlib.closing(Store(Database(postgres.new_database(), exclusive=True))) as store:
            monkeypatch.setattr(store.database.backend.writer.dialect, "do_commit", commit_unheard)
            saved = await store.write(
                tournaments.create, TournamentSettings.of(game="coins"), Seed(b"seed"), []
            )
            ids = await store.read(lambda s: s.scalars(sa.text("SELECT id FROM tournaments")).all())
            return saved.id, ids

    id, ids = asyncio.run(create())
    assert ids == [id]


@pytest.mark.slow
@pytest.mark.posix_signals
def test_no_output_holds_the_password(terminal, postgres):
    db = postgres.new_database()
    in_query = db.replace(f":{PASSWORD}", "") + f"?password={PASSWORD}"
    terminal.write_agent("nosy.py", "print(os.environ); 1 / 0")
    run = ["run", "-g", "coins", "-a", "nosy.py", "random", "--rounds"]
    done = [
        terminal.run("leaderboard", "--db", db, status=2),
        terminal.run(*run, 1, "--db", in_query),
        terminal.run("replay", 1, "--db", db),
        terminal.run("matches", "--db", db.replace("tester", "nobody"), status=1),
        terminal.run(
            "matches", "--db", f"postgresql://a:{PASSWORD}@127.0.0.1:{free_port()}/b", status=1
        ),
        terminal.run("matches", "--db", db.replace(PASSWORD, f"a@{PASSWORD}"), status=2),
        terminal.run("matches", "--db", db.replace("postgresql", "mysql"), status=2),
        terminal.run("matches", db, status=2),
        terminal.run("matches", "--db", db.removeprefix("postgresql://"), status=2),
        terminal.run("matches", "--db", in_query.replace(PASSWORD, f"a@{PASSWORD}"), status=2),
        terminal.run("matches", "--db", f"{db}?port=x", status=2),
        terminal.run("matches", "--db", f"host=127.0.0.1 password={PASSWORD}", status=2),
    ]
    running = terminal.start(*run, 10**6, "--db", db)
    running.wait_for("0 of")
    assert running.stop(signal.SIGINT) == 130
    server = terminal.serve("--db", db, web=True)
    page = fetch(server.wait_for(r"pages are at (\S+)")[1])[1]
    assert "nosy" in page
    assert "resume 2 --db postgresql://tester@127" in running.output
    for output in [page, running.output, server.output, *(d.stdout + d.stderr for d in done)]:
        assert PASSWORD not in output


def test_a_query_that_the_server_cannot_hold_is_the_callers_fault(terminal, postgres):
    server = terminal.serve("-g", "coins", "--db", postgres.new_database())
    server.wait_for("Started")
    with pytest.raises(grpc.RpcError) as refused:
        server.results.GetMatch(results_pb2.GetMatchRequest(id=2**32 - 1))
    assert refused.value.code() == grpc.StatusCode.NOT_FOUND
    words = ["tournament", "create", "-g", "coins", "--server", server.address]
    assert "Unknown agent" in terminal.refused(*words, "-a", "a", "b")


def test_an_idle_referee_claims_its_database_again_after_a_restart(terminal, postgres):
    def is_claimed():
        with connect(db) as connection:
            return connection.execute(
                "SELECT 1 FROM pg_locks WHERE locktype = 'advisory'"
            ).fetchall()

    server = terminal.serve("--db", db := postgres.new_database())
    postgres.crash(), postgres.start()
    wait_until(is_claimed)
    assert "Another referee" in terminal.refused("demo", "--db", db, status=1)

    with connect(db) as connection:  # As one would that had come in between.
        connection.execute("INSERT INTO receipts VALUES (1, 'another')")
    assert server.wait() == 1
    assert "another referee wrote" in server.output
