"""An old SQLite, and Windows's paths and lock files. Each behaviour is imposed."""

import contextlib
import re
import sqlite3
import sys
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

import filelock
import pytest

from plyground_common.user_files import files_under
from plyground_server.store.database import Database
from plyground_server.store.sqlite_connections import file_uri
from support.outside import ROOT

# SQLAlchemy sends these to any SQLite, though 3.26 lacks them.
NEWER_THAN_3_26 = re.compile(
    r"\.returning\(|nulls_(first|last)\(|func\.\w+\([^()]*\)\.filter\(|VACUUM INTO|full=True"
)


def test_no_query_needs_an_sqlite_newer_than_3_26():
    files = [file for package in ("server", "app") for file in (ROOT / package).rglob("*.py")]
    assert [file for file in files if NEWER_THAN_3_26.search(file.read_text("utf-8"))] == []


@pytest.mark.parametrize("path", [r"\\server\homes\ann\a.db", r"C:\é ?#%20\a.db"])
def test_a_windows_path_reaches_sqlite_whole_and_with_no_host(path):
    uri = urlsplit(file_uri(PureWindowsPath(path), "mode=ro"))
    assert (uri.netloc, unquote(uri.path), uri.query) == ("", path, "mode=ro")


@pytest.mark.skipif(sys.platform != "linux", reason="Linux takes two slashes for one.")
def test_sqlite_opens_a_path_that_begins_like_a_unc_path(tmp_path):
    sqlite3.connect(file_uri(Path(f"/{tmp_path}/a.db"), "mode=rwc"), uri=True).close()
    assert (tmp_path / "a.db").exists()


def test_a_closed_database_stays_out_of_snapshots_where_lock_files_are_deleted(
    tmp_path, monkeypatch
):
    class AsOnWindows(filelock.FileLock):
        def _release(self):
            super()._release()
            if not self.preserve_lock_file:
                Path(self.lock_file).unlink(missing_ok=True)

    monkeypatch.setattr(filelock, "FileLock", AsOnWindows)
    Database(str(tmp_path / "results.db"), exclusive=True).close()
    assert list(files_under(tmp_path)) == []


def test_a_backup_holds_nothing_that_was_deleted(tmp_path):
    with contextlib.closing(Database(str(tmp_path / "a.db"), exclusive=True)) as database:
        with database.writing() as session:
            run = session.connection().exec_driver_sql
            run("PRAGMA secure_delete = OFF")  # Only some builds have it on.
            run("CREATE TABLE gone AS SELECT ?", ("secret" * 9999,))
            run("DROP TABLE gone")
        database.back_up(tmp_path / "copy.db")
    assert b"secret" * 9 not in (tmp_path / "copy.db").read_bytes()
