"""A database file that cannot be written, that is taken away, or whose rules are elsewhere."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import sqlite3
import sys

import pytest

from plyground_app.reading.sources import open_database
from plyground_common.errors import HostError
from plyground_server.store import agents
from plyground_server.store.database import Database
from support.outside import ROOT, need_program
from support.release import RELEASES
from support.terminal import PLYGROUND

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="It needs Linux's locks and rights."
)


def names_in(path):
    with contextlib.closing(Database(str(path))) as database, database.reading() as session:
        return [row.agent.name for row in agents.version_rows(session)]


@contextlib.contextmanager
def with_one_agent(path):
    with contextlib.closing(Database(str(path), exclusive=True)) as database:
        with database.writing() as session:
            agents.use_version(session, "ann", "1")
        yield database


@pytest.fixture
def archive(terminal):
    """A folder, and what makes it read-only, to root too."""
    (folder := terminal.folder / "archive").mkdir()

    def seal():
        folder.chmod(0o555)
        if not os.geteuid():
            terminal.command = (need_program("setpriv"), "--bounding-set=-dac_override", *PLYGROUND)
        return {path: path.read_bytes() for path in folder.iterdir() if "shm" not in path.name}

    yield folder, seal
    folder.chmod(0o755)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["finished", "released"])
def test_one_in_a_read_only_folder_is_read_verified_and_backed_up(terminal, archive, kind):
    folder, seal = archive
    if kind == "released":
        shutil.copy(RELEASES / "0.1.0/results.sqlite", folder / "a.db")
        shutil.copytree(RELEASES / "0.1.0/data", terminal.folder / "data")
    else:
        terminal.run("run", "-g", "coins", "-a", "random", "greedy", "--db", folder / "a.db")
    before = seal()
    matches = terminal.json("verify", "--db", folder / "a.db")["matches"]
    terminal.run("backup", "copy.db", "--db", folder / "a.db")
    assert terminal.json("verify", "--db", "copy.db")["matches"] == matches > 0
    assert "Cannot write" in terminal.refused("resume", 1, "--db", folder / "a.db", status=1)
    assert seal() == before


@pytest.mark.parametrize("is_live", [True, False])
def test_what_is_still_in_its_log_is_read_there_too(terminal, archive, is_live):
    folder, seal = archive
    with with_one_agent((folder if is_live else terminal.folder) / "a.db"):
        for name in [] if is_live else ["a.db", "a.db-wal"]:
            shutil.copy(terminal.folder / name, folder)
        seal()
        assert terminal.json("versions", "--db", folder / "a.db")[0]["agent"] == "ann"


def test_deleting_the_lock_file_lets_no_second_referee_in(terminal):
    with with_one_agent(terminal.db):
        (terminal.folder / "plyground.db.lock").unlink()
        assert "Another referee" in terminal.refused("serve", "--port", 0, "--no-web", status=1)


@pytest.mark.parametrize("pattern", ["a.db*", "a.db", "a.db-wal"])
def test_a_referee_whose_database_is_deleted_says_so_and_saves_it(tmp_path, pattern):
    with with_one_agent(tmp_path / "a.db") as database:
        for path in tmp_path.glob(pattern):
            path.unlink()
        with pytest.raises(HostError, match="was deleted") as raised, database.writing():
            pass
    assert names_in(re.search(r"saved in (\S+)\. ", str(raised.value))[1]) == ["ann"]


def test_so_does_one_that_is_idle(terminal):
    server = terminal.serve()
    (terminal.folder / "plyground.db").unlink()
    server.wait_for("was deleted .* saved in")
    assert server.wait() == 1


@pytest.mark.slow
def test_a_backup_holds_an_own_games_rules_which_run_only_once_they_are_trusted(terminal):
    ran = terminal.folder / "ran"
    source = (ROOT / "examples/kalah.py").read_text() + f"\nopen({str(ran)!r}, 'w').close()\n"
    terminal.write("kalah.py", source)
    terminal.run("run", "-g", "kalah.py", "-a", "random", "greedy", "--rounds", 1)
    terminal.run("backup", "copy.db")
    shutil.rmtree(terminal.folder / "data")
    ran.unlink()

    assert "--trust-rules" in terminal.refused("verify", "--db", "copy.db")
    assert terminal.json("leaderboard", "--db", "copy.db")["matches"] == 2
    assert not ran.exists()
    assert terminal.json("verify", "--db", "copy.db", "--trust-rules")["ok"]
    assert terminal.json("verify", "--db", "copy.db")["ok"]


@pytest.mark.parametrize("was_opened_without_them", [False, True])
def test_a_released_database_adopts_its_kept_rules(terminal, was_opened_without_them):
    shutil.copy(RELEASES / "0.1.0/results.sqlite", terminal.db)
    if was_opened_without_them:
        terminal.run("leaderboard")
    shutil.copytree(RELEASES / "0.1.0/data", terminal.folder / "data")
    terminal.run("backup", "copy.db")
    shutil.rmtree(terminal.folder / "data")
    assert terminal.json("verify", "--db", "copy.db", "--trust-rules")["ok"]


def add_to_release(terminal, game, matches):
    """Add tournament 9 to a copy of the released database. Each match is given by its columns."""
    shutil.copy(RELEASES / "0.1.0/results.sqlite", terminal.db)
    with contextlib.closing(sqlite3.connect(terminal.db)) as old, old:
        old.row_factory = sqlite3.Row

        def add(table, **values):
            row = dict(old.execute(f"SELECT * FROM {table}").fetchone()) | values
            old.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", [*row.values()])

        settings = json.loads(old.execute("SELECT settings FROM tournaments").fetchone()[0])
        settings = json.dumps(settings | {"game": game, "opening_plies": 0, "rounds": 9})
        counts = {"matches_played": len(matches), "revision": 99, "rated_revision": 0}
        add("tournaments", id=9, game=game, settings=settings, state="cancelled", **counts)
        for version in (1, 2):
            add("entries", tournament_id=9, version_id=version)
        for n, (result, reason, utilities, moves) in enumerate(matches, 1):
            text = "\n".join([game, "2", "1", result, *(move[0] for move in moves)])
            digest = hashlib.blake2b(text.encode(), digest_size=8).digest()
            add(
                "matches",
                **{"id": 900 + n, "tournament_id": 9, "round": n, "revision": n},
                **{"first_id": 2, "second_id": 1, "result": result, "reason": reason},
                **{"first_utility": utilities[0], "second_utility": utilities[1]},
                moves=json.dumps([[*move, 0.0, None] for move in moves]),
                fingerprint=int.from_bytes(digest, signed=True),
                opening_plies=0,
            )


def test_a_stored_tree_whose_labels_look_like_probabilities_still_verifies(terminal):
    match = ("1-0", "rules", (5, -5), [("1", 0), ("0.4", 1)])
    add_to_release(terminal, "tree:[[0.4:5,0.6:1],[2,-7]]", [match])
    assert terminal.read("verify", "--tournament", 9)["ok"]
    assert terminal.read("matches", "--tournament", 9)[0]["moves"] == ["1", "0.4"]


def test_a_released_databases_forfeits_and_dice_go_to_the_right_seats(terminal):
    add_to_release(
        terminal,
        "pig",
        [
            ("0-0", "no_show", (-1, -1), []),
            ("1-0", "timeout", (1, -1), [("hold", 0)]),
            ("0-1", "resigned", (-1, 1), [("hold", 0), ("hold", 1)]),
        ],
    )
    assert terminal.read("verify", "--tournament", 9)["ok"]
    matches = terminal.read("matches", "--tournament", 9)
    assert [[(s["place"], s["reason"], s["left_at"]) for s in m["seats"]] for m in matches] == [
        [(2, "no_show", 0), (2, "no_show", 0)],
        [(1, "rules", None), (2, "timeout", 1)],
        [(2, "resigned", 2), (1, "rules", None)],
    ]

    add_to_release(terminal, "pig", [("0-1", "crash", (-1, 1), [("roll", 0), ("2", 2)])])
    with open_database(terminal.db) as source:
        assert [move.seat for move in source.match(901).move_details] == ["first", None]
