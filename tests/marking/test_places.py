"""A class with no references: its students play each other, and are given places."""

import csv

import pytest

from support.classes import AGENT, agent_that

CLASS = ["run", "-g", "coins:n=9", "--submissions", "class", "--seed", 1]
STUDENTS = ["stu-a", "stu-b", "stu-c"]


def write_class(terminal):
    for name in STUDENTS[:2]:
        terminal.write(f"class/{name}.py", AGENT)
    terminal.write("class/stu-c.py", agent_that("raise ValueError('own fault')"))


def by_id(sheet):
    return {mark["id"]: mark for mark in sheet["marks"]}


@pytest.mark.slow
def test_a_ladder_and_then_a_final_of_its_best_give_sheets_and_feedback(terminal):
    write_class(terminal)
    terminal.write("class/stu-d/notes.txt", "no agent")
    terminal.write("roster.csv", "id,name\nstu-a,=Ann\nstu-b,Bo\nstu-c,Cy\nstu-d,Di\nstu-e,Ed\n")
    words = ["--schedule", "ladder", "--rounds", 2, "--roster", "roster.csv", "-o", "places.csv"]
    marks = by_id(terminal.json(*CLASS, *words))
    assert marks["stu-c"]["placing"]["place"] == 3
    assert [mark["status"] for mark in marks.values()][3:] == ["not entered", "no submission"]
    with (terminal.folder / "places.csv").open(encoding="utf-8-sig") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert (rows["stu-a"]["name"], rows["stu-c"]["place"], rows["stu-e"]["place"]) == (
        "'=Ann",
        "3",
        "",
    )
    feedback = (terminal.folder / "feedback/stu-c.txt").read_text()
    for expected in ("3rd of 3", "own fault", f"lost to {marks['stu-a']['pseudonym']}"):
        assert expected in feedback
    assert "stu-a" not in feedback

    final = terminal.json("run", "--schedule", "knockout", "--seeding", 1, "--top", 2)
    assert [m["placing"]["stage"] for m in final["marks"]] == ["Winner", "Final", None, None, None]
    assert (by_id(final)["stu-c"]["status"], by_id(final)["stu-c"]["name"]) == ("cut", "Cy")
    assert "Only the top 2" in (terminal.folder / "feedback/stu-c.txt").read_text()
    assert terminal.json("report")["marks"] == final["marks"]
    assert by_id(terminal.json("report", "--tournament", 1)) == marks
    assert "gives places" in terminal.refused("report", "--weight", "stu-a=1")
    assert "gives places" in terminal.refused(*CLASS, "--target", "stu-a=1")


@pytest.mark.slow
def test_replaced_code_takes_no_place_and_a_ladder_lists_it_only_when_asked(terminal):
    write_class(terminal)
    runs = [[*CLASS, "--schedule", kind, "--rounds", 1] for kind in ("round-robin", "ladder")]
    for words in runs:
        terminal.run(*words)
    terminal.write("class/stu-a.py", f"{AGENT}# Again.\n")
    for id, words in enumerate(runs, 1):
        sheet = terminal.json(*words)
        last = by_id(sheet)["stu-c"]["placing"]
        assert (sheet["tournament"], last["place"], last["worst_place"]) == (id, 3, 3)
    assert len(terminal.read("leaderboard")["standings"]) == 3
    assert len(terminal.read("leaderboard", "--retired")["standings"]) == 4
    assert "stu-a@" in terminal.run("export", "--format", "pgn").stdout


@pytest.mark.slow
def test_a_swiss_tournament_is_continued_only_with_the_same_code(terminal):
    write_class(terminal)
    words = [*CLASS, "--schedule", "swiss"]
    assert [terminal.json(*words)["tournament"] for _ in range(2)] == [1, 1]
    terminal.write("class/stu-a.py", f"{AGENT}# Again.\n")
    assert "their code" in terminal.refused(*words, "--tournament", 1)
    assert "plays afresh" in terminal.run(*words, "--dry-run").stderr
    done = terminal.run(*words)
    assert "plays afresh" in done.stderr
    assert "Tournament 2: coins:n=9, swiss, by place" in done.stdout
    assert len(terminal.read("leaderboard", "--tournament", 1)["standings"]) == 3
