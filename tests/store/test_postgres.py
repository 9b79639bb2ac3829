"""What only a database server can do to us."""

import asyncio
import contextlib
import os
import re
import signal
import socket

import grpc
import psycopg
import pytest
import sqlalchemy as sa

from plyground.v1 import results_pb2
from plyground_common.errors import HostError, Refusal
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings
from plyground_server.store import migrations, tournaments
from plyground_server.store.database import Database
from plyground_server.store.threads import Store
from support.browser import fetch
from support.postgres import PASSWORD, connect
from support.terminal import free_port, log_of, wait_until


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


@pytest.mark.slow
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


def test_the_server_drops_a_vanished_client_within_a_minute(postgres):
    names = ["keepalives_idle", "keepalives_interval", "keepalives_count", "user_timeout"]
    query = sa.text("SELECT setting::int FROM pg_settings WHERE name = 'tcp_' || :name")
    with contextlib.closing(Database(postgres.new_database(), exclusive=True)) as database:
        for begin in (database.writing, database.reading):
            with begin() as session:
                idle, interval, count, unanswered = (
                    session.scalar(query, {"name": name}) for name in names
                )
            assert 0 < idle + interval * count < 60
            assert 0 < unanswered < 60_000


def test_a_second_referee_is_told_who_the_first_is(postgres):
    elsewhere, db = postgres.new_database(), postgres.new_database()
    with (
        contextlib.closing(Database(f"{elsewhere}?application_name=other", exclusive=True)),
        connect(db) as bystander,
    ):
        bystander.execute("SELECT pg_advisory_lock(1)")
        with contextlib.closing(Database(db, exclusive=True)) as first, first.writing() as session:
            pid = session.scalar(sa.text("SELECT pg_backend_pid()"))
            with pytest.raises(HostError) as refused:
                Database(db, exclusive=True)
    assert re.search(r"\((.*)\)", str(refused.value))[1].split("; ") == [
        f"plyground, process {os.getpid()} on {socket.gethostname()}"[:63],
        "connected as tester from 127.0.0.1",
        f"PostgreSQL's process {pid}",
    ]


def test_a_database_that_lacks_characters_is_refused_before_play_but_can_be_read(
    postgres, tmp_path
):
    db = postgres.new_database("LATIN1")
    with pytest.raises(Refusal, match=r"encoding LATIN1.*--encoding=UTF8"):
        Database(db, exclusive=True)

    engine = sa.create_engine(db.replace("://", "+psycopg://"), poolclass=sa.NullPool)
    with engine.begin() as connection:
        migrations.create(connection)
    with contextlib.closing(Database(db)) as database:
        database.back_up(tmp_path / "copy.db")


@pytest.mark.slow
def test_a_database_with_no_encoding_keeps_every_character(terminal, postgres, monkeypatch):
    terminal.db = postgres.new_database("SQL_ASCII")
    monkeypatch.setenv("PLYGROUND_DB", terminal.db)
    terminal.write_agent("mine.py", "print('a → é'); return turn.moves[0]")
    for match in terminal.duel("mine.py"):
        assert "a → é" in log_of(match, "mine")["output"]
