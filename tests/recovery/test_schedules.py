"""Real ladders, Swiss tournaments and knockouts: their results, their kills and their audit."""

import contextlib
import signal
import sqlite3
from statistics import correlation

import pytest

from support.terminal import by_fixture, wait_until

FIELD = ["mine.py", "greedy", "a=random", "b=random", "c=random"]
SLOW = "if os.path.exists({!r}):\n    time.sleep(0.05)\nreturn turn.rng.choice(turn.moves)"


@pytest.mark.slow
@pytest.mark.parametrize("schedule", ["ladder", "swiss", "knockout"])
def test_each_schedule_survives_kills(terminal, schedule):
    flag = terminal.write("slow", "")
    terminal.write_agent("mine.py", SLOW.format(str(flag)))
    run = [
        "run",
        "-g",
        "connect4",
        "-a",
        *FIELD,
        "--schedule",
        schedule,
        "--rounds",
        5,
        "--seed",
        1,
    ]

    def stored():
        return terminal.read("leaderboard")["matches"]

    for words in (run, ["resume"]):
        running = terminal.start(*words)
        running.wait_for("0 of")
        enough = stored() + 2
        wait_until(lambda: stored() >= enough)  # noqa: B023
        running.stop(signal.SIGKILL)
    interrupted = stored()
    flag.unlink()
    resumed, matches = terminal.json("resume"), terminal.read("matches")
    assert resumed["matches"] > interrupted
    assert terminal.json("verify")["ok"]
    if schedule == "ladder":
        played = {row["wins"] + row["draws"] + row["losses"] for row in resumed["standings"]}
        assert played <= {10, 12, 14}
    else:
        assert terminal.json(*run)["stages"] == resumed["stages"]
        assert by_fixture(terminal.read("matches")) == by_fixture(matches)


@pytest.mark.slow
def test_a_real_ladder_finds_the_order_of_24_ever_more_careless_agents(terminal):
    field = [f"{n}=suboptimal-min:exact=yes,epsilon={n / 23:.3f}" for n in range(24)]
    load = ["--slots", 16, "--concurrency", 32, "--max-processes", 60]
    words = ["-g", "coins:n=18", "-a", *field, "--schedule", "ladder", "--rounds", 100, *load]
    order = [int(row["agent"]) for row in terminal.json("run", *words, "--seed", 1)["standings"]]
    assert correlation(order, range(24)) > 0.9
    assert order[0] < 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("schedule", "change", "findings"),
    [
        ("ladder", "DELETE FROM chosen_groups WHERE number = 2", ["who were not paired"]),
        (
            "swiss",
            "UPDATE chosen_groups SET lineup = (SELECT lineup FROM chosen_groups WHERE number = 1)"
            " WHERE number = 3",
            ["round 2 is a rematch", "exactly once"],
        ),
        ("knockout", "UPDATE entries SET seed = 9 WHERE seed = 1", ["and the bracket does not"]),
    ],
)
def test_verify_holds_the_stored_groups_to_their_rules(terminal, schedule, change, findings):
    field = [f"{name}=random" for name in "abc"]
    terminal.run("run", "-g", "coins", "-a", *field, "--schedule", schedule, "--rounds", 2)
    assert terminal.read("verify")["ok"]
    with contextlib.closing(sqlite3.connect(terminal.db)) as database, database:
        database.execute(change)
    report = terminal.run("verify", status=1).stdout
    assert [finding for finding in findings if finding not in report] == []
