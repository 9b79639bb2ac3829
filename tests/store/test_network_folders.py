"""A database in a folder that other machines may share. The list of mounts is imposed."""

import asyncio
import contextlib
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import types
from pathlib import Path, PureWindowsPath

import psutil
import pytest

from plyground_app.reading.sources import open_database
from plyground_common.errors import HostError, Refusal
from plyground_common.user_files import files_under
from plyground_sandbox.pins import pin
from plyground_server.store import agents, sqlite
from plyground_server.store.database import Database
from plyground_server.store.disks import is_local
from plyground_server.store.threads import Store
from support.postgres import connect

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's locks.")


@pytest.fixture
def mount(tmp_path, monkeypatch):
    """Make the test's folder the mount point of these file systems, each above the one before."""

    def impose(*kinds):
        mounts = [types.SimpleNamespace(mountpoint=str(tmp_path), fstype=kind) for kind in kinds]
        monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)

    return impose


@pytest.fixture
def path(tmp_path, mount):
    mount("nfs4")
    return tmp_path / "a.db"


def opened(path, **options):
    return contextlib.closing(Database(str(path), **options))


def add(database, name):
    with database.writing() as session:
        agents.use_version(session, name, "1")


def names(session):
    return sorted(row.agent.name for row in agents.version_rows(session))


def names_in(path):
    with opened(path) as database, database.reading() as session:
        return names(session)


def files_beside(path):
    return {file.name.removeprefix(path.name) for file in path.parent.glob(f"{path.name}?*")}


@pytest.mark.parametrize("kind", ["nfs", "cifs", "smbfs", "afs", "fuse.sshfs", "9p", "unheard-of"])
def test_only_a_known_file_system_is_local(tmp_path, mount, kind):
    mount("ext4", kind)
    assert not is_local(tmp_path)
    mount(kind, "NTFS")
    assert is_local(tmp_path)


@pytest.mark.parametrize("kind", ["btrfs", "nfs4"])
def test_a_folder_with_a_device_of_its_own_is_local_only_as_a_btrfs_subvolume(monkeypatch, kind):
    folder = Path("/proc/sys")  # Its device is not that of the root.
    mounts = [types.SimpleNamespace(mountpoint="/", fstype="btrfs")]
    if kind != "btrfs":
        mounts.append(types.SimpleNamespace(mountpoint="/proc", fstype=kind))
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    assert is_local(folder) == (kind == "btrfs")


def test_a_mapped_drive_and_a_unc_path_are_not_local(tmp_path, mount):
    mount()  # Windows lists neither.
    assert not is_local(tmp_path)
    assert not is_local(PureWindowsPath(r"\\server\homes\ann"))


def test_a_new_database_shares_no_memory_and_is_read_beside_its_referee(path):
    with opened(path, exclusive=True) as referee, opened(path) as pages:
        for count, name in enumerate(["ann", "bob"], 1):
            add(referee, name)
            with pages.reading() as session:
                assert len(names(session)) == count
        assert files_beside(path) == {".lock", "-journal"}
        assert not list(files_under(path.parent))


@pytest.mark.parametrize(("exclusive", "was_killed"), [(False, False), (True, False), (True, True)])
def test_one_in_wal_mode_is_converted(path, mount, exclusive, was_killed):
    mount("ext4")
    with opened(original := path.with_name("b.db"), exclusive=True) as database:
        add(database, "ann")
        for suffix in ["", "-wal", "-shm"] if was_killed else []:
            shutil.copy(f"{original}{suffix}", f"{path}{suffix}")
    if not was_killed:
        original.rename(path)
    mount("nfs4")
    with opened(path, exclusive=exclusive) as database, database.reading() as session:
        assert names(session) == ["ann"]
        assert files_beside(path) == {".lock", "-journal"}
    with connect(path) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_one_that_its_file_server_is_using_in_wal_mode_is_refused(path, mount):
    mount("ext4")
    with opened(path, exclusive=True):
        mount("nfs4")
        with pytest.raises(HostError, match="Another referee"):
            Database(str(path))


def test_a_reader_leaves_the_log_of_a_referee_whose_locks_it_cannot_see(path, mount):
    mount("ext4")
    with opened(original := path.with_name("b.db"), exclusive=True) as referee:
        add(referee, "ann")
        for suffix in ("", "-wal", "-shm", ".lock"):  # As through sshfs, the copies have no locks.
            shutil.copy(f"{original}{suffix}", f"{path}{suffix}")
    mount("fuse.sshfs")
    before = pin(path.parent.glob("a.db*"))
    with open_database(str(path)) as source:
        assert names(source.session) == ["ann"]
        source.database.back_up(copy := path.with_name("copy.db"))
    assert pin(path.parent.glob("a.db*")) == before
    assert names_in(copy) == ["ann"]


def test_its_file_server_does_not_put_it_back_in_wal_mode(path, mount):
    Database(str(path), exclusive=True).close()
    mount("ext4")
    with opened(path, exclusive=True):
        assert files_beside(path) == {".lock", "-journal"}


def test_another_programs_file_is_not_converted(path):
    with connect(path) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE grades (a)")
    before = path.read_bytes()
    with pytest.raises(Refusal, match="not a Plyground database"):
        Database(str(path), exclusive=True)
    assert (path.read_bytes(), files_beside(path)) == (before, set())


def test_a_command_that_reads_for_long_does_not_hold_up_the_referee(path):
    with opened(path, exclusive=True) as referee:
        add(referee, "ann")
        with open_database(str(path)) as source:
            assert names(source.session) == ["ann"]
            add(referee, "bob")
            assert names(source.session) == ["ann"]


def test_a_commit_that_a_reader_holds_up_is_made_once_afterwards(path, monkeypatch):
    monkeypatch.setattr(sqlite, "_SHARED_BUSY_SECONDS", (30, 0))
    tries = []

    def change(session):
        tries.append(session)
        if len(tries) == 2:
            reader.rollback()
        agents.use_version(session, f"try-{len(tries)}", "1")

    with (
        contextlib.closing(Store(Database(str(path), exclusive=True))) as store,
        contextlib.closing(sqlite3.connect(path, check_same_thread=False)) as reader,
    ):
        reader.executescript("BEGIN; SELECT * FROM agents")
        asyncio.run(store.write(change))
    assert names_in(path) == ["try-2"]


def test_a_reader_who_may_not_write_waits_for_the_referees_lock(path, monkeypatch):
    monkeypatch.setattr(sqlite, "_SHARED_BUSY_SECONDS", (0, 0))
    Database(str(path), exclusive=True).close()
    monkeypatch.setattr(os, "access", lambda *_: False)
    with connect(path) as referee:
        referee.execute("BEGIN EXCLUSIVE")
        with pytest.raises(HostError, match="locked"):
            Database(str(path))


def test_a_write_that_was_cut_short_is_undone(path, monkeypatch):
    with opened(path, exclusive=True) as database:
        add(database, "ann")
    script = "PRAGMA cache_size = 1; BEGIN; UPDATE agents SET name = hex(zeroblob(99999))"
    code = "import os, sqlite3, sys; (c := sqlite3.connect(sys.argv[1])).executescript(sys.argv[2])"
    subprocess.run([sys.executable, "-c", f"{code}; os._exit(0)", path, script], check=True)
    with monkeypatch.context() as read_only:
        read_only.setattr(os, "access", lambda *_: False)
        with pytest.raises(HostError, match="stopped while"):
            Database(str(path))
    assert names_in(path) == ["ann"]


def test_listing_an_agents_files_keeps_the_referees_locks(path):
    code = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"
    with opened(path, exclusive=True) as referee, referee.writing() as session:
        session.connection()
        list(files_under(path.parent))
        Database(str(path)).close()
        other = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)
    assert "locked" in other.stderr


def test_it_is_backed_up_and_rescued(path):
    with opened(path, exclusive=True) as database:
        add(database, "ann")
        database.back_up(copy := path.with_name("copy.db"))
        path.unlink()
        with pytest.raises(HostError, match="was deleted") as raised:
            add(database, "bob")
    rescued = Path(re.search(r"saved in (\S+)\. ", str(raised.value))[1])
    assert files_beside(copy) == files_beside(rescued) == set()
    assert names_in(copy) == names_in(rescued) == ["ann"]
