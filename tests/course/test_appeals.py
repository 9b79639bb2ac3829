"""An appeal changes one mark, stays on record, and is undone by nothing but another appeal."""

import contextlib
import csv
import io

import pytest

from plyground_common.errors import PlygroundError
from plyground_server.store.database import Database
from plyground_server.store.pseudonyms import is_student
from support.classes import agent_that
from support.terminal import wait_until

RUN = ["run", "-g", "coins:n=9", "--submissions", "class", "--reference", "alphabeta:depth=9"]
RUN += ["--rounds", 1, "--opening-plies", 0, "--name", "A1", "--no-sandbox"]
# Whoever moves second wins this game with perfect play, so these earn 50 and 0.
PERFECT = agent_that("return (turn.position.coins - 1) % 4 or 1")
BROKEN = agent_that("print('thinking')", "raise KeyError('oops')")


def totals(sheet):
    return {mark["id"]: mark["total"] for mark in sheet["marks"]}


def report(terminal, *words):
    return terminal.read("report", "--feedback", terminal.folder / "feedback", *words)


def appeal(terminal, *words, reason="Agreed"):
    """Makes an appeal in a process of its own, and returns each student's totals around it."""
    return changes(terminal.json("appeal", *words, "--reason", reason))


def adjust(terminal, *words, reason="Agreed"):
    """Like `appeal`, for one that plays nothing."""
    return changes(terminal.read("appeal", *words, "--reason", reason))


def changes(record):
    return [(row["student"], row["before"], row["after"]) for row in record]


@pytest.mark.slow
def test_marks_and_penalties_reach_teams_and_are_superseded_but_never_erased(terminal):
    terminal.write("class/a.py", PERFECT)
    terminal.write("class/c.py", f"# My own.\n{PERFECT}")
    terminal.write("roster.csv", "id,name\na,A\nb,B\nc,C\nd,D\n")
    terminal.write("teams.csv", "id,team\na,Blue\nb,Blue\n")
    first = terminal.json(*RUN, "--roster", "roster.csv", "--teams", "teams.csv")
    assert totals(first) == {"a": 50, "b": 50, "c": 50, "d": 0}
    assert [mark["same_code"] for mark in first["marks"]] == [1, 1, 1, None]

    assert adjust(terminal, "blue", "--late-penalty", "10%") == [("a", 50, 45), ("b", 50, 45)]
    assert adjust(terminal, "b", "--late-penalty", 2) == [("b", 45, 48)]
    assert adjust(terminal, "a", "d", "--mark", 70) == [("a", 45, 70), ("d", 0, 70)]
    assert adjust(terminal, "--withdraw", 3) == [("a", 70, 45)]
    assert adjust(terminal, "c", "--late-penalty", 60, reason="=Six\ndays") == [("c", 50, 0)]

    terminal.run(*RUN, "--teams", "teams.csv", "--output", "marks.csv")
    rows = csv.DictReader(io.StringIO((terminal.folder / "marks.csv").read_text("utf-8-sig")))
    assert [[row[key] for key in ("total", "earned", "adjustment", "appeals")] for row in rows] == [
        ["45", "50", "-5", "Appeal 1: late penalty of 10%. Reason: Agreed."],
        ["48", "50", "-2", "Appeal 2: late penalty of 2 of 100 points. Reason: Agreed."],
        ["0", "50", "-50", "Appeal 6: late penalty of 60 of 100 points. Reason: =Six days."],
        ["70", "0", "70", "Appeal 4: mark set to 70 of 100. Reason: Agreed."],
    ]
    feedback = (terminal.folder / "feedback/c.txt").read_text()
    assert "Six days" in feedback
    assert "Blue" not in feedback
    assert totals(report(terminal, "--weight", "alphabeta:depth=9=10"))["d"] == 7
    assert report(terminal, "--sheet", 1)["marks"] == first["marks"]
    record = terminal.read("appeal", "a")
    assert [(row["appeal"], row["withdrawn_by"]) for row in record] == [
        (1, None),
        (3, 5),
        (5, None),
    ]

    for words, message in [
        (["a", "--mark", 101], "from 0 to 100"),
        (["a", "--late-penalty", "nan"], "from 0 to 100"),
        (["a", "--mark", 1, "--reason", " "], "needs a reason"),
        (["a", "--mark", 1, "--re-mark"], "does one thing"),
        (["a"], "Say what to do"),
        (["a", "z", "--mark", 1], "no student or team 'z'"),
        (["--mark", 1], "Name a student"),
        (["d", "--re-mark"], "No code was entered"),
        (["a", "c", "--code", "class/a.py"], "only one"),
        (["--void", 99], "no match 99"),
        (["--void", 9999999999], "numbers of matches"),
        (["--withdraw", 3], "withdrawn already"),
    ]:
        with pytest.raises(PlygroundError, match=message):
            terminal.read("appeal", "--reason", "Agreed", *words)
    with contextlib.closing(Database(terminal.db, exclusive=True)):
        words = ["appeal", "a", "--mark", 1, "--reason", "Agreed"]
        assert "Another referee is using" in terminal.refused(*words, status=1)
    assert len(terminal.read("appeal")) == 7
    adjust(terminal, "--withdraw", 4)
    adjust(terminal, "d", "--late-penalty", 5)
    absent = report(terminal)["marks"][3]
    assert (absent["id"], absent["appeals"]) == ("d", [])  # So the platform gets no grade.


@pytest.mark.slow
def test_a_void_match_is_played_again_and_still_counts_in_earlier_sheets(terminal, db):
    flaky = agent_that(f"assert os.path.exists({str(terminal.folder / 'well')!r}), 'ill'")
    flaky = flaky.replace("turn.rng.choice(turn.moves)", "(turn.position.coins - 1) % 4 or 1")
    terminal.write("class/a.py", f"import os\n{flaky}")
    terminal.write("class/b.py", PERFECT)
    first = terminal.json(*RUN, "--rounds", 2)
    feedback = (terminal.folder / "feedback/a.txt").read_text()
    matches = terminal.read("matches")
    lost = next(match["id"] for match in matches if match["second"] == "a")

    with pytest.raises(PlygroundError, match=f"b did not play in match {lost}"):
        adjust(terminal, "b", "--void", lost)
    terminal.write("well", "")
    assert appeal(terminal, "--void", lost) == [("a", 0, 25)]
    assert ": 25 of 100" in (terminal.folder / "feedback/a.txt").read_text()
    assert "25 of 100" in (terminal.folder / "feedback/a.html").read_text()
    second = report(terminal)
    assert appeal(terminal, "a", "--re-mark") == [("a", 25, 50)]

    now = terminal.read("matches")
    assert len(now) == len(matches)
    assert [m for m in matches if m in now] == [
        m for m in matches if "b" in (m["first"], m["second"])
    ]
    (original,) = terminal.read("replay", lost)
    assert "Appeal 1 made it void" in original["detail"]
    assert "AssertionError: ill" in original["logs"][0]["traceback"]
    assert report(terminal, "--sheet", 2)["marks"] == second["marks"]
    assert report(terminal, "--sheet", 1)["marks"] == first["marks"]
    assert (terminal.folder / "feedback/a.txt").read_text() == feedback
    assert terminal.read("verify")["ok"]
    with pytest.raises(PlygroundError, match="void already"):
        adjust(terminal, "--void", lost)
    terminal.run("backup", "copy.db")
    assert terminal.here("appeal", "--db", terminal.folder / "copy.db") == terminal.read("appeal")


@pytest.mark.slow
def test_corrected_code_outlasts_the_old_export_and_gives_way_to_a_new_one(terminal):
    terminal.write("class/a.py", BROKEN)
    terminal.write("class/b.py", BROKEN.replace("oops", "no"))
    terminal.write("roster.csv", "id,name\na,A\nb,B\nc,C\n")
    terminal.write("fixed/agent.py", f"import tactics\n{PERFECT}")
    terminal.write("fixed/tactics.py", "")
    terminal.run(*RUN, "--roster", "roster.csv", "--unaided")
    words = ["appeal", "a", "--code", "roster.csv", "--reason", "Agreed"]
    assert "roster.csv" in terminal.refused(*words)

    assert appeal(terminal, "a", "--code", "fixed") == [("a", 0, 50)]
    assert appeal(terminal, "c", "--code", "fixed/agent.py") == [("c", 0, 0)]  # It lacks tactics.
    assert appeal(terminal, "c", "--code", "fixed") == [("c", 0, 50)]
    assert all(
        version["version"].endswith("+unaided") for version in terminal.read("versions", "a")
    )
    with contextlib.closing(Database(terminal.db)) as database, database.reading() as session:
        assert is_student(session, "c")  # So the pages show a pseudonym.
    assert totals(terminal.json(*RUN, "--unaided")) == {"a": 50, "b": 0, "c": 50}

    terminal.write("class/a.py", BROKEN.replace("oops", "again"))
    assert "Appeal 1 gave a corrected code" in terminal.refused(*RUN, "--unaided")
    sheet = terminal.json(*RUN, "--unaided", "--tournament", 1)
    assert totals(sheet) == {"a": 0, "b": 0, "c": 50}
    assert changes(terminal.read("appeal", "a")) == [("a", 0, 50), ("a", 50, 0)]
    assert appeal(terminal, "--withdraw", 3) == [("c", 50, 0)]
    assert terminal.read("verify")["ok"]


@pytest.mark.slow
def test_a_run_stops_where_other_teams_or_settings_would_take_an_appeal_from_a_student(terminal):
    def run_with(teams, roster="a b c d 07", *words, status=0):
        terminal.write("teams.csv", "\n".join(["team,id", *teams.split()]))
        terminal.write("roster.csv", "\n".join(["id", *roster.split()]))
        files = ["--roster", "roster.csv", "--teams", "teams.csv", "--format", "json"]
        return terminal.run(*RUN, *files, *words, status=status)

    terminal.write("class/a.py", PERFECT)
    terminal.write("class/d.py", BROKEN)
    run_with("Blue,a Blue,b")
    adjust(terminal, "Blue", "07", "--late-penalty", 5)
    appeal(terminal, "c", "--code", "class/a.py")

    for change, message in [
        (["Red,a Red,b"], "appeal 1 is for Blue, whose submission this run does not give to a and"),
        (["Blue,a Red,b Red,d", "a b c d", "--dry-run"], "does not give to b. "),
        (["Blue,a Blue,b Red,c Red,d"], "Appeal 3 gave c corrected code"),
        (["Blue,a Blue,b", "a b d 07"], "Appeal 3 gave c corrected code"),
        (["Blue,a Blue,b", "a b c d", "--move-time", "9s"], "differs in move_time, so its appeals"),
    ]:
        assert message in run_with(*change, status=2).stderr

    terminal.write("class/7.py", PERFECT)
    warnings = run_with("Blue,a Red,b Red,c Red,d", "a b c d 07", "--tournament", 1).stderr
    assert "To keep it for them, make it again" in warnings
    assert totals(report(terminal)) == {"7": 45, "a": 45, "b": 0, "c": 0, "d": 0}
    assert changes(terminal.read("appeal", "c")) == [("c", 0, 50), ("c", 50, 0)]
    assert adjust(terminal, "--withdraw", 2) == [("7", 45, 50)]


@pytest.mark.slow
def test_code_for_a_student_who_sent_nothing_does_not_keep_an_adapter_that_was_replaced(terminal):
    adapter = agent_that("return agent.MOVE", before="import agent")
    terminal.write("adapter.py", adapter)
    terminal.write("class/a/agent.py", "MOVE = 1")
    terminal.write("roster.csv", "id\na\nb\n")
    words = [*RUN, "--adapter", "adapter.py", "--roster", "roster.csv"]
    terminal.run(*words)
    appeal(terminal, "b", "--code", "class/a")
    assert "b keeps the corrected code" in terminal.run(*words).stderr
    terminal.write("adapter.py", f"{adapter}# Mended.")
    assert "Appeal 1 gave b corrected code" in terminal.refused(*words)


@pytest.mark.slow
def test_an_appeal_that_was_killed_is_finished_by_resume(terminal):
    stall, stalled = (str(terminal.folder / name) for name in ("stall", "stalled"))
    waiting = [f"while os.path.exists({stall!r}):", f"    open({stalled!r}, 'w'); time.sleep(0.1)"]
    terminal.write("class/a.py", agent_that(*waiting, before="import os, time"))
    first = terminal.json(*RUN, "--move-time", "10m")
    terminal.write("stall", "")
    appealing = terminal.start("appeal", "a", "--re-mark", "--reason", "Agreed")
    wait_until((terminal.folder / "stalled").exists)
    appealing.kill()
    (terminal.folder / "stall").unlink()

    assert changes(terminal.read("appeal")) == [("", None, None)]
    assert totals(report(terminal)) == {"a": None}
    assert report(terminal, "--sheet", 1)["marks"] == first["marks"]
    assert totals(terminal.json("resume")) == totals(first)
    assert changes(terminal.read("appeal")) == [("a", totals(first)["a"], totals(first)["a"])]
    assert terminal.read("verify")["ok"]


@pytest.mark.slow
def test_a_round_robin_by_place_plays_matches_again_and_takes_no_other_appeal(terminal, db):
    well = f"assert os.path.exists({str(terminal.folder / 'well')!r})"
    terminal.write("class/a.py", PERFECT.replace("return (", f"{well}; return (", 1) + "import os")
    for name in "bc":
        terminal.write(f"class/{name}.py", agent_that("return 1"))
    words = ["--rounds", 1, "--opening-plies", 0, "--no-sandbox"]
    terminal.run("run", "-g", "coins:n=8", "--submissions", "class", *words)
    matches = terminal.read("matches")
    lost = next(match["id"] for match in matches if match["first"] == "a")
    for words, message in [
        (["a", "--mark", 0], "only --void and --re-mark"),
        (["a", "--code", "class/b.py"], "only --void and --re-mark"),
        (["--void", lost], "name the one who is to see the reason"),
    ]:
        with pytest.raises(PlygroundError, match=message):
            adjust(terminal, *words)

    def of_a():
        return next(mark for mark in report(terminal)["marks"] if mark["id"] == "a")

    assert of_a()["placing"]["place"] == 3
    terminal.write("well", "")
    appeal(terminal, "a", "--void", lost, reason="Illness")
    assert of_a()["placing"]["wins"] == 1
    appeal(terminal, "a", "--re-mark")
    assert of_a()["placing"]["place"] == 1
    assert sum(match in matches for match in terminal.read("matches")) == 2
    readers = [p.stem for p in terminal.folder.glob("feedback/*") if "Illness" in p.read_text()]
    assert readers == ["a", "a"]
    assert report(terminal)["latest_sheet"] == 1
    assert terminal.read("verify")["ok"]
