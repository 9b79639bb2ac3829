"""The instructor's commands, against a server that takes uploads."""

import csv
import io
import re
import shutil
import signal
import zipfile

import pytest

from plyground_app.submissions.class_zip import write_class_zip
from plyground_app.submissions.ids import safe_file_names
from support import importers
from support.documents import code_blocks, shell
from support.ladder import GAME, MAKE, Ladder, agent_source, built, needs_sandbox
from support.outside import ROOT, need_program
from support.terminal import free_port, refusal, wait_until

pytestmark = needs_sandbox

ROSTER = "ID,Name,Email\n" + "".join(f"{n},Pupil {n},p{n}@example.org\n" for n in range(1, 7))
PAGES = "https://play.example.org"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


@pytest.fixture
def hosted(terminal, monkeypatch):
    """Starts a private ladder with a roster, and points the commands at it."""

    def hosted(*options, roster=ROSTER):
        terminal.write("roster.csv", roster)
        ladder = Ladder(terminal, "--roster", "roster.csv", "--rounds", 1, *options)
        monkeypatch.setenv("PLYGROUND_SERVER", ladder.server.address)
        ladder.tokens = {person.student: person.token for person in ladder.admin.course().people}
        return ladder

    return hosted


def add_partner(ladder, owner, student):
    partner = ladder.caller(ladder.tokens[student])
    partner.accept_invitation(owner.create_invitation())
    return partner


@pytest.mark.slow
def test_links_people_and_extensions(terminal, hosted):
    roster = ROSTER.replace("Pupil 3", "=Pupil").replace("Pupil 5", "Pupil 4")
    ladder = hosted("--deadline", "2999-01-01 12:00 UTC", roster=roster)
    red = ladder.team("red", ladder.tokens["1"])
    partner = add_partner(ladder, red, "2")
    ladder.team("blue", ladder.tokens["3"]).submit("def broken(:")
    red.enter()

    terminal.run("admin", "links", f"{PAGES}/", "--roster", "roster.csv", "-o", "links.csv")
    links = rows_of(terminal.folder / "links.csv")
    assert {id: row["link"] for id, row in links.items()} == {
        id: f"{PAGES}/sign-in#{token}" for id, token in ladder.tokens.items()
    }
    assert list(links["3"].values())[:4] == ["3", "'=Pupil", "p3@example.org", "blue"]
    assert (terminal.folder / "links.csv").stat().st_mode & 0o077 == 0
    assert "like https://" in terminal.refused("admin", "links", "play.example.org")

    extend = ("admin", "extend", "red")
    assert "Did you mean blue?" in terminal.refused(*extend, "Blue", "--uploads-per-day", 1)
    assert red.team().quota.uploads_per_day == 20
    terminal.run(*extend, "--deadline", "2999-07-01 12:00 Europe/Berlin", "--team-disk", "1MB")
    shown = terminal.run("admin", "teams").stdout
    assert re.search(r"red +Pupil 1 \(1\); Pupil 2 \(2\) .* of 1 MB .* 2999-07-01 10:00 UTC", shown)
    assert re.search(r"3 people are in no team(?s:.*)blue +agent.py .* SyntaxError", shown)
    as_json = terminal.run("admin", "teams", "--format", "json").stdout
    assert not any(token in shown + as_json for token in ladder.tokens.values())
    terminal.run(*extend, "--reset", "--uploads-per-day", 3)
    quota = red.team().quota
    assert (quota.has_extension, quota.uploads_per_day, quota.team_disk) == (False, 3, 200 * 2**20)

    assert "Pupil 4 (4), Pupil 4 (5)" in terminal.refused("admin", "replace-link", "pupil 4")
    link = terminal.run("admin", "replace-link", "pupil 2", "--url", PAGES).stdout.strip()
    assert refusal(partner.team).startswith("UNAUTHENTICATED")
    partner = ladder.caller(link.removeprefix(f"{PAGES}/sign-in#"))
    assert partner.team().name == red.team().name == "red"
    terminal.run("admin", "remove", "1")
    assert [(each.student, each.is_owner) for each in partner.team().members] == [("2", True)]
    assert "is in no team" in terminal.refused("admin", "remove", "1")

    terminal.run("admin", "withdraw", "red")
    assert "red" not in ladder.admin.tournament().agents
    terminal.run("admin", "withdraw", "red", "--undo")
    assert "red" in terminal.json("tournament", "list")[0]["agents"]


class Pipe(io.BytesIO):
    """Cannot seek, like the body of a response."""

    def seek(self, *_):
        raise OSError


@pytest.mark.slow
def test_a_ladders_code_is_marked_by_student_and_by_team(terminal, hosted):
    ladder = hosted()
    red = ladder.team("../Red", ladder.tokens["1"])
    add_partner(ladder, red, "2")
    # What a build made is neither unpacked nor left out, whatever it is called.
    current = red.enter(built(f"{MAKE}; echo > book.zip; echo > notes.pdf"))
    red.enter(agent_source("return turn.moves[-1]"))
    red.use_upload(current.id)
    # This team has taken for its name the id of a student who is in no team.
    ladder.team("6", ladder.tokens["3"]).enter(agent_source(before="# Three's own."))
    ladder.team("broken", ladder.tokens["4"]).submit("def broken(:")
    ladder.team("gone", ladder.tokens["5"]).enter(built(rf"{MAKE}; echo > 'a\..\..\b'"))
    ladder.admin.withdraw("gone")

    terminal.run("admin", "download", "class.zip")
    write_class_zip(ladder.admin, piped := Pipe())
    with zipfile.ZipFile(terminal.folder / "class.zip") as saved:
        names = saved.namelist()
        assert names == zipfile.ZipFile(io.BytesIO(piped.getvalue())).namelist()
        assert saved.read("uploads/broken/4-failed/agent.py") == b"def broken(:"
        assert b"SyntaxError" in saved.read("uploads/broken/4-failed.txt")
        assert not any(t.encode() in saved.read(n) for t in ladder.tokens.values() for n in names)
    assert sum(name.endswith(("/agent.py", "/agent.zip")) for name in names) == 6
    assert not any(".." in name or "\\" in name for name in names)

    mark = ("run", "-g", GAME, "--reference", "minimax", "--rounds", 1, "--db", "marks.db")
    mark += ("-o", "marks.csv", "--submissions", "class.zip")
    terminal.run(*mark)
    teams = rows_of(terminal.folder / "marks.csv")
    assert set(teams) == {"../Red", "6 (team)", "broken", "gone"}
    assert teams["../Red"]["name"] == "Pupil 1; Pupil 2"
    assert teams["../Red"]["code_hash"] in current.version

    terminal.run(*mark, "--roster", "roster.csv", "--feedback", "students")
    rows = rows_of(terminal.folder / "marks.csv")
    assert [(row["team"], row["status"]) for row in rows.values()] == [
        *[("../Red", "marked")] * 2,
        ("6 (team)", "marked"),
        *(("broken", "not entered"), ("gone", "not entered"), ("", "no submission")),
    ]
    assert rows["1"] | {"id": "2", "name": "Pupil 2"} == rows["2"]
    assert not any(int(n) for column, n in rows["1"].items() if column.startswith("forfeits"))
    for id, why in {"4": "(upload 4), failed", "5": "withdrawn", "6": "In no team"}.items():
        assert why in rows[id]["notes"]
    one, two, six = ((terminal.folder / f"students/{id}.txt").read_text() for id in "126")
    assert "lost to minimax" in one
    assert one.replace("Pupil 1 (1)", "Pupil 2 (2)") == two
    assert "Match" not in six
    assert len(terminal.here("matches", "--db", terminal.folder / "marks.db")) == 4

    terminal.write("late/2.py", agent_source(before="# Two's own."))
    terminal.write("late/broken.py", agent_source(before="# Mended."))
    terminal.run(*mark, "late")
    late = rows_of(terminal.folder / "marks.csv")
    assert [(late[id]["team"], late[id]["status"]) for id in "124"] == [
        (team, "marked") for team in ("../Red", "", "broken")
    ]
    earlier = terminal.json("report", "--db", "marks.db", "--sheet", 2)["marks"]
    assert [each["team"] for each in earlier] == [row["team"] for row in rows.values()]


def test_teams_names_are_safe_and_distinct_as_paths():
    ids = ["a.b", "Red", "red", "..", "NUL", "__pycache__"]
    ids.append(safe_file_names(ids)[0])
    names = safe_file_names(ids)
    assert len({name.casefold() for name in names}) == len(ids)
    assert all(re.fullmatch(r"\w+-[0-9a-f]{8}_?", name) for name in names)


@pytest.mark.slow
def test_a_final_is_checked_first_and_started_once(terminal, hosted):
    ladder = hosted("--move-time", "7s", "--deadline", "2999-01-01 12:00 UTC")
    freeze = ("tournament", "freeze", "--schedule", "knockout", "--rounds", 1)
    assert "at least two agents, not 0" in terminal.refused(*freeze)
    ladder.team("red", ladder.tokens["1"]).enter()
    blue = ladder.team("blue", ladder.tokens["2"])
    blue.enter(agent_source("return turn.moves[-1]"))
    assert "add --early" in terminal.refused(*freeze)
    freeze += ("--early",)
    assert "are for a ladder" in terminal.refused(*freeze, "--focus", 2)
    assert "Unknown agent" in terminal.refused(*freeze, "--agent", "nobody")
    ladder.admin.steer_tournament("pause", 1)
    assert "is paused" in terminal.refused(*freeze)
    assert ladder.admin.steer_tournament("resume", 1).open

    # An upload that is still being built at the close takes part.
    ladder.team("slow", ladder.tokens["3"]).send(built(f"sleep 3; {MAKE}"))
    interrupted = terminal.start(*freeze)
    wait_until(lambda: "closed" in blue.team().upload_refusal)
    interrupted.stop(signal.SIGINT)
    final = terminal.json(*freeze)
    assert (final["agents"], final["seeding"]) == (["blue", "red", "slow"], 1)
    assert (final["game"], final["move_time"]) == (ladder.admin.tournament(1).game, 7)
    assert ladder.admin.tournament(1).state == "finished"
    assert terminal.json(*freeze)["id"] == final["id"] == blue.team().final == 2

    other = terminal.json(*freeze, "--name", "Other", "--agent", "minimax:depth=9", "--top", 2)
    ranked = [row.agent for row in ladder.admin.leaderboard(1).standings]
    assert other["agents"] == sorted(ranked[:2])
    created = terminal.json("tournament", "create", "--seeding", 1, "--rounds", 1)
    assert created["agents"] == sorted(ranked)


@pytest.mark.slow
def test_the_manuals_page(terminal, monkeypatch):
    """Its commands run as written, but on loopback and with a short game."""
    need_program("openssl")
    page = "docs/ladder.md"
    terminal.write("roster.csv", *code_blocks(page, "csv"))
    shutil.copy(ROOT / "examples/mine.py", terminal.folder)
    shutil.copy(ROOT / "examples/course/gradebook.csv", terminal.folder)
    blocks = [block for block in code_blocks(page, "sh") if not re.search("venv|docker", block)]
    script = "".join(blocks).replace("\\\n", "").replace("2027-", "2999-")
    script = script.replace("play.example.org", "localhost").replace("0.0.0.0", "127.0.0.1")
    script = script.replace("connect4", f"{GAME} --rounds 1").replace("freeze", "freeze --early")
    port = free_port()
    for line in script.splitlines():
        if not line.startswith(("plyground", "export")):
            shell(line, terminal.folder)
            continue
        first, *words = shell(f"printf '%s\\n' {line}", terminal.folder).splitlines()
        if first == "export":
            for name, _, value in (word.partition("=") for word in words):
                monkeypatch.setenv(name, value.replace(":50051", f":{port}"))
        elif words[0] == "serve":
            terminal.serve(*words[1:], port=port, web=True).wait_for("Uploads enter")
        elif words[0] == "submit":
            form_teams(terminal, words)
        else:
            assert "--teams" not in terminal.run(*words).stderr  # A ladder's zip refuses it.
    marks = rows_of(terminal.folder / "marks.csv")
    assert [row["team"] for row in marks.values()] == ["Red", "", "Blue", ""]
    (grades,) = importers.canvas_grades(terminal.folder / "for-canvas/grades.csv").values()
    assert grades[1001] == float(marks["1001"]["total"])
    assert "with --db" in terminal.refused("appeal", 1001, "--re-mark", "--reason", "A test")
    assert terminal.json("tournament", "list")[-1]["agents"] == ["Blue", "Red"]


def form_teams(terminal, submit):
    """The page takes for granted that Student 2 has joined Red, and that there is a team Blue."""
    links = {id: row["link"] for id, row in rows_of(terminal.folder / "links.csv").items()}
    for team, owner in {"Red": "1001", "Blue": "1003"}.items():
        terminal.run(*({"Red": team, "LINK": links[owner]}.get(word, word) for word in submit))
    invitation = terminal.run("my", "invite", "--token", links["1001"]).stdout.strip()
    terminal.run("my", "join", invitation, "--token", links["1002"])
