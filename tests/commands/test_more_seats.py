"""The commands, in a game of three seats."""

import csv
import io
import re

import pytest

from support.payoff_games import write_crowd_agent

PIG = ("-g", "pig:seats=3,goal=10")


@pytest.mark.slow
def test_a_class_is_marked_against_each_seat_and_its_matches_can_be_read(terminal):
    write_crowd_agent(terminal, "class/steady.py", "return turn.rng.choice(turn.moves)")
    write_crowd_agent(terminal, "class/broken.py", "raise ValueError('no idea')")
    words = ("run", *PIG, "--submissions", "class", "--reference", "random", "--seed", 1)
    assert terminal.json(*words, "--dry-run")["matches"] == 2 * 501
    broken, steady = terminal.json(*words, "--rounds", 2)["marks"]
    assert (broken["total"], broken["against"]["random"]["losses"]) == (0, 12)
    wins, draws, losses, _ = steady["against"]["random"].values()
    assert (steady["status"], wins + draws + losses) == ("marked", 12)
    assert steady["total"] == round(100 * (wins + draws / 2) / 12, 2)
    feedback = (terminal.folder / "feedback/broken.txt").read_text()
    assert re.search(
        r"came 3rd of 3 against random \(first seat, .*, from the third seat", feedback
    )

    id = next(m["id"] for m in terminal.read("matches") if m["first"] == "broken")
    replay = terminal.run("replay", id, "--rerun", "--seat", "third")
    assert "broken has left, and" in replay.stdout
    assert "broken came 3rd (crash)" in replay.stdout
    assert "random (third) came" in replay.stdout
    assert "went as the stored match did" in replay.stderr
    mended = terminal.json("replay", id, "--rerun", "--agent", "broken=class/steady.py")
    assert [seat["reason"] for seat in mended[0]["seats"]] == ["rules"] * 3
    assert "fourth" in terminal.refused("replay", id, "--seat", "fourth")

    exported = terminal.run("export", "--format", "csv").stdout
    rows = {int(row["id"]): row for row in csv.DictReader(io.StringIO(exported))}
    assert [rows[id][key] for key in ("third", "first_place", "first_reason")] == [
        "random",
        "3",
        "crash",
    ]
    terminal.write("matches.csv", exported)
    assert "more than two seats" in terminal.refused("rate", "matches.csv")
    assert "PGN holds matches of two seats" in terminal.refused("export", "-o", "matches.pgn")
    assert not (terminal.folder / "matches.pgn").exists()


@pytest.mark.slow
def test_a_comparison_seats_copies_of_the_baseline(terminal):
    write_crowd_agent(terminal, "broken.py", "raise ValueError('no idea')")
    found = terminal.json("compare", "broken.py", "random", *PIG, "--seed", 1, "--elo1", 200)
    assert (found["verdict"], found["matches"] % 3, found["wins"]) == ("not_stronger", 0, 0)
    assert "against 2 copies" in found["sentence"]


def test_a_dry_run_counts_groups_and_the_lineups_of_remote_references(terminal):
    plan = ("run", *PIG, "--rounds", 1, "--dry-run", "-a")
    assert terminal.here(*plan, *["random"] * 5)["matches"] == 30
    assert terminal.here(*plan, "random", "--reference", "remote:a", "remote:b")["matches"] == 3
