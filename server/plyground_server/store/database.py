"""Opens a database: checks that it is Plyground's, upgrades it, and starts transactions."""

import contextlib
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import Session

from plyground_common.errors import NotFound, Refusal, require_extra
from plyground_common.files import flush_to_disk
from plyground_server.store import migrations
from plyground_server.store.appeal_models import Base
from plyground_server.store.backend import Backend
from plyground_server.store.models import TournamentRow
from plyground_server.store.rules import adopt_kept_rules
from plyground_server.store.sqlite import OWNER_ONLY, Sqlite
from plyground_server.store.sqlite_connections import copy_database, vacuum

_FORMS = "--db takes a file's path, or a URL like postgresql://user@host/name"


class Database:
    """An open database. With `exclusive`, it is created if new, and locked to other referees."""

    def __init__(self, location: str, *, exclusive: bool = False) -> None:
        self.backend = _backend(location, exclusive)
        try:
            self._prepare(exclusive)
        except BaseException:
            self.close()
            raise

    @contextlib.contextmanager
    def reading(self) -> Iterator[Session]:
        """A session that sees a consistent snapshot of the database."""
        with self._explaining("read"), Session(self.backend.readers) as session:
            yield session

    @contextlib.contextmanager
    def reading_at_length(self) -> Iterator[Session]:
        """Open a session that may read for long. Later sessions may then see no newer data."""
        with self._explaining("read"):
            self.backend.allow_long_read()
        with self.reading() as session:
            yield session

    @contextlib.contextmanager
    def writing(self) -> Iterator[Session]:
        """A session that is committed to disk when the block ends."""
        self.backend.check_presence()
        with self._explaining("write to"), Session(self.backend.writer) as session, session.begin():
            yield session

    def check_integrity(self) -> None:
        """Raise an error if the database is damaged."""
        with self.reading() as session:
            self.backend.check_integrity(session)
            if migrations.stored_revision(session.connection(), self.backend.name):
                session.execute(sa.select(TournamentRow.settings)).all()

    def back_up(self, copy: Path) -> None:
        """Write a consistent snapshot to a new SQLite file, even while a referee is writing."""
        if copy.exists():
            raise Refusal(f"{copy} is there already. Name a new file.")
        if not copy.parent.is_dir():
            raise Refusal(f"There is no folder {copy.parent} to keep {copy.name} in.")
        self.check_integrity()
        # The draft needs a folder, since SQLite and the claim make more files beside it.
        with tempfile.TemporaryDirectory(dir=copy.parent, prefix=".plyground-") as folder:
            draft = Path(folder, "copy.db").absolute()
            self._copy_to(draft)
            _add_missing_rules(draft)
            flush_to_disk(draft)
            draft.chmod(OWNER_ONLY)
            draft.replace(copy)

    def close(self) -> None:
        self.backend.close()

    def _copy_to(self, path: Path) -> None:
        if isinstance(self.backend, Sqlite):
            with self._explaining("copy"):
                copy_database(self.backend.readers, path)
                vacuum(path)
            return
        with (
            contextlib.closing(Database(str(path), exclusive=True)) as copy,
            self.reading() as source,
            copy.writing() as target,
        ):
            for table in Base.metadata.sorted_tables:
                has_files = any(isinstance(column.type, sa.LargeBinary) for column in table.c)
                query = table.select().execution_options(yield_per=1 if has_files else 100)
                rows = source.execute(query)
                for batch in rows.partitions():
                    target.execute(table.insert(), [row._asdict() for row in batch])

    def _prepare(self, exclusive: bool) -> None:
        # Write nothing until the database is known to be Plyground's.
        with self.reading() as session:
            revision = migrations.stored_revision(session.connection(), self.backend.name)
        if revision is None and not exclusive:
            raise NotFound(f"{self.backend.name} holds no results yet.")
        if not exclusive and revision == migrations.HEAD and not self.backend.needs_upgrade:
            return
        if not exclusive:
            with self._explaining("copy"):
                self.backend.allow_upgrade()
        self.check_integrity()
        with self._explaining("prepare"):
            self.backend.claim()
        if revision != migrations.HEAD:
            with self._explaining("prepare"), self.backend.migrating() as connection:
                (migrations.upgrade if revision else migrations.create)(connection)
        with self.writing() as session:
            adopt_kept_rules(session)

    @contextlib.contextmanager
    def _explaining(self, verb: str) -> Iterator[None]:
        try:
            yield
        except json.JSONDecodeError as error:
            raise migrations.damaged(self.backend.name, "a record cannot be read") from error
        except (sa.exc.DBAPIError, self.backend.driver_error) as error:
            raise self.backend.explain(getattr(error, "orig", error), verb) from error


def _add_missing_rules(copy: Path) -> None:
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(copy)), poolclass=sa.NullPool)
    with Session(engine) as session, session.begin():
        adopt_kept_rules(session)


def _backend(location: str, may_be_new: bool) -> Backend:
    if not re.search(r"://|^postgres\w*:|password=|^\w+:[^/\\]+@", location):
        return Sqlite(location, may_be_new)
    try:
        url = sa.make_url(location)
    except (sa.exc.ArgumentError, ValueError):
        raise Refusal(f"{_FORMS}.") from None
    kind = url.get_backend_name()
    if kind == "sqlite":
        return Sqlite(url.database or "", may_be_new)
    if kind not in ("postgres", "postgresql"):
        raise Refusal(f"Results are kept in SQLite or PostgreSQL, not {kind}.")
    # Otherwise a part of the password would be taken for the host, looked up and shown.
    if location.count("@") > 1 or "@" in location.partition("?")[2]:
        raise Refusal("In a URL, write a password's @ as %40 and ? as %3F. Or use PGPASSWORD.")
    require_extra("PostgreSQL", "psycopg", "psycopg[binary]>=3.2")
    from plyground_server.store.postgres import Postgres

    try:
        return Postgres(url, may_be_new)
    except sa.exc.ArgumentError:
        raise Refusal("An option in the database's URL cannot be read.") from None
