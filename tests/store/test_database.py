import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect, text

from plyground_common.errors import HostError, NotFound, Refusal
from plyground_server.store import migrations
from plyground_server.store.database import Database
from plyground_server.store.models import Base
from support.postgres import connect


@pytest.mark.parametrize("make", [migrations.create, migrations.upgrade])
def test_a_new_database_and_a_migrated_one_have_the_tables_that_the_models_describe(
    db, make, monkeypatch
):
    monkeypatch.setattr(migrations, "create", make)
    database = Database(db, exclusive=True)
    with contextlib.closing(database), database.reading() as session:
        options = {"version_table": migrations.VERSION_TABLE}
        context = MigrationContext.configure(session.connection(), opts=options)
        assert compare_metadata(context, Base.metadata) == []
        assert context.get_current_revision() == migrations.HEAD


def test_a_new_database_has_the_same_keys_and_options_as_a_migrated_one(tmp_path, monkeypatch):
    def described(name):
        database = Database(str(tmp_path / name), exclusive=True)
        with contextlib.closing(database), database.reading() as session:
            schema = inspect(session.connection())
            return [
                schema.get_multi_pk_constraint(),
                schema.get_multi_check_constraints(),
                schema.get_multi_table_options(),
            ]

    new = described("new.db")
    monkeypatch.setattr(migrations, "create", migrations.upgrade)
    assert described("migrated.db") == new


def test_the_list_of_revisions_is_alembics():
    scripts = ScriptDirectory(str(Path(migrations.__file__).parent)).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == migrations.REVISIONS


def test_a_commit_is_durable_and_checked(tmp_path):
    database = Database(f"sqlite:///{tmp_path}/a.db", exclusive=True)
    with contextlib.closing(database), database.writing() as session:
        pragmas = [
            "journal_mode",
            "synchronous",
            "foreign_keys",
            "fullfsync",
            "checkpoint_fullfsync",
        ]
        assert [session.scalar(text(f"PRAGMA {name}")) for name in pragmas] == ["wal", 2, 1, 1, 1]


def test_reading_does_not_make_a_database(tmp_path):
    with pytest.raises(NotFound, match="no database"):
        Database(str(tmp_path / "a.db"))
    assert list(tmp_path.iterdir()) == []


def test_one_referee_at_a_time_though_anyone_may_read(db):
    path = db.replace("plyground.db", "odd ?#%20 name.db")
    with contextlib.closing(Database(path, exclusive=True)):
        Database(path).close()
        with pytest.raises(HostError, match="Another referee"):
            Database(path, exclusive=True)
    Database(path, exclusive=True).close()


def run_sql(path, statement):
    with connect(path) as connection:
        connection.execute(statement)


def from_a_newer_release(path):
    Database(str(path), exclusive=True).close()
    run_sql(path, f"UPDATE {migrations.VERSION_TABLE} SET version_num = '9999'")


def anothers_with_a_log(path):
    with contextlib.closing(
        sqlite3.connect(other := path.with_name("live"), isolation_level=None)
    ) as live:
        live.executescript("PRAGMA journal_mode = WAL; CREATE TABLE grades (a)")
        for suffix in ("", "-wal"):
            shutil.copy(f"{other}{suffix}", f"{path}{suffix}")


def damaged(damage):
    def make(path):
        Database(str(path), exclusive=True).close()
        if isinstance(damage, str):
            run_sql(path, damage)
        else:
            path.write_bytes(damage(path.read_bytes()))

    return make


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("my essay " * 100), "not a Plyground database"),
        (lambda path: run_sql(path, "CREATE TABLE grades (a)"), "not a Plyground database"),
        (from_a_newer_release, "newer Plyground"),
        (anothers_with_a_log, "not a Plyground database"),
        (damaged(lambda data: data[: len(data) // 2]), "is damaged"),
        (damaged(lambda data: data[:40_960] + b"?" * 4096 + data[45_056:]), "is damaged"),
        (damaged("DROP TABLE matches"), "is damaged"),
        (damaged("ALTER TABLE matches RENAME COLUMN detail TO other"), "is damaged"),
        (lambda path: path.write_text("x"), "not a Plyground database"),
        (lambda path: run_sql(path, "CREATE VIEW a AS SELECT 1"), "not a Plyground database"),
        (damaged(f"DELETE FROM {migrations.VERSION_TABLE}"), "is damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_untouched(tmp_path, make, message):
    make(path := tmp_path / "a.db")
    before = path.read_bytes()
    with pytest.raises((Refusal, HostError), match=message):
        Database(str(path), exclusive=True)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda db: run_sql(db, "CREATE TABLE grades (a int)"), "not a Plyground database"),
        (from_a_newer_release, "newer Plyground"),
        (damaged("DROP TABLE logs"), "is damaged"),
        (damaged("ALTER TABLE matches DROP COLUMN detail"), "is damaged"),
    ],
)
def test_tables_that_cannot_be_used_are_left_untouched(postgres, make, message):
    def columns():
        with connect(db) as connection:
            return connection.execute("SELECT count(*) FROM pg_attribute").fetchall()

    make(db := postgres.new_database())
    before = columns()
    with pytest.raises((Refusal, HostError), match=message):
        Database(db, exclusive=True)
    assert columns() == before


@pytest.mark.parametrize("make", [migrations.create, migrations.upgrade])
def test_a_migration_that_fails_leaves_nothing_behind(db, make, monkeypatch):
    def make_and_fail(connection):
        make(connection)
        raise KeyboardInterrupt

    monkeypatch.setattr(migrations, "create", make_and_fail)
    with pytest.raises(KeyboardInterrupt):
        Database(db, exclusive=True)
    with pytest.raises(NotFound, match="no results yet"):
        Database(db)
