"""A real PostgreSQL server, on loopback."""

import contextlib
import itertools
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import psycopg

from support.outside import lack
from support.terminal import free_port, wait_until

PASSWORD = "hunter-two"


class Postgres:
    def __init__(self):
        initdb = shutil.which("initdb") or max(
            Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
        )
        self._programs = Path(initdb or lack("PostgreSQL is not installed")).parent
        self._folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        self._as = {"user": "nobody"} if os.geteuid() == 0 else {}  # It refuses to run as root.
        (self._folder / "password").write_text(PASSWORD)
        if self._as:
            shutil.chown(self._folder, **self._as)
        self._port, self._numbers = free_port(), itertools.count()
        options = ["-U", "tester", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "-N"]
        assert self._run("initdb", "data", "--locale=C", *options).wait() == 0
        self.start()

    def start(self):
        self._server = self._run(
            "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self._port), "-k", ""
        )
        wait_until(self._answers)

    def crash(self):
        self._server.send_signal(signal.SIGQUIT)  # It writes no checkpoint, and must recover.
        self._server.wait()

    def new_database(self, encoding="UTF8"):
        name = f"test{next(self._numbers)}"
        with connect(self._url("postgres")) as connection:
            connection.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
        return self._url(name)

    def close(self):
        self.crash()
        shutil.rmtree(self._folder)

    def _url(self, name):
        return f"postgresql://tester:{PASSWORD}@127.0.0.1:{self._port}/{name}"

    def _answers(self):
        with contextlib.suppress(psycopg.OperationalError), connect(self._url("postgres")):
            return True
        return False

    def _run(self, program, *words):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(
            [self._programs / program, *words], cwd=self._folder, **self._as, **quiet
        )


def connect(db):
    """To either kind, outside any transaction."""
    if "://" in str(db):
        return psycopg.connect(db, autocommit=True)
    return contextlib.closing(sqlite3.connect(db, timeout=30, isolation_level=None))


@contextlib.contextmanager
def write_lock(db):
    with connect(db) as other:
        is_postgres = "://" in db
        tables = "tournaments, agents, versions"
        other.execute(
            f"BEGIN; LOCK {tables} IN EXCLUSIVE MODE" if is_postgres else "BEGIN IMMEDIATE"
        )
        yield
