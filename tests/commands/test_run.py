import signal
import sys
from collections import Counter, defaultdict

import psutil
import pytest

from support.outside import ROOT
from support.terminal import wait_until

QUICK = ["random", "alphabeta:nodes=100", "suboptimal-min:nodes=100", "expectimax:nodes=100"]


def by_fixture(matches):
    return {(m["round"], m["first"], m["second"]): (m["moves"], m["result"]) for m in matches}


@pytest.mark.slow
@pytest.mark.parametrize("game", ["connect4", "pig:goal=15"])
def test_a_seed_gives_the_same_matches_at_any_concurrency(terminal, game):
    terminal.may_fork = False

    def play(seed, agents, *options):
        terminal.run("run", "-g", game, "-a", *agents, "--rounds", 2, "--seed", seed, *options)
        return by_fixture(terminal.read("matches"))

    alone = play(7, QUICK, "--concurrency", 1)
    assert len(alone) == 24
    assert play(7, QUICK[::-1], "--concurrency", 8) == alone
    assert play(8, QUICK, "--concurrency", 8, "--slots", 8) != alone


@pytest.mark.slow
def test_a_slow_import_is_not_charged_to_a_quick_move_clock(terminal):
    terminal.write_agent("heavy.py", before="time.sleep(5)")
    options = ["-g", "coins:n=5", "-a", "heavy.py", "random", "--rounds", 1]
    terminal.run("run", *options, "--move-time", "100ms")
    assert [match["reason"] for match in terminal.read("matches")] == ["rules"] * 2
    terminal.run("run", *options, "--startup-time", "2s")
    assert [match["reason"] for match in terminal.read("matches")] == ["no_show"] * 2


@pytest.mark.slow
def test_rules_that_raise_void_the_attempt_and_move_no_rating(terminal):
    terminal.command = (sys.executable, ROOT / "tests/support/faulty_rules.py")
    for name, take in [("a", 1), ("b", 1), ("two", 2)]:
        terminal.write_agent(f"{name}.py", f"return {take}")
    agents = ["-a", "a.py", "b.py", "two.py"]
    done = terminal.run("run", "-g", "faulty", *agents, "--rounds", 1, status=1)
    assert "ZeroDivisionError: two is too hard" in done.stderr
    assert "4 matches could not be played" in done.stderr

    (tournament,) = terminal.json("tournament", "list", "--db", "plyground.db")
    assert (tournament["matches_played"], tournament["void_attempts"]) == (2, 12)
    standings = terminal.read("leaderboard")["standings"]
    assert [(r["agent"], r["elo"], r["wins"], r["losses"]) for r in standings] == [
        ("a", 1500, 1, 1),
        ("b", 1500, 1, 1),
        ("two", 1500, 0, 0),
    ]


@pytest.mark.slow
@pytest.mark.posix_signals
def test_stopped_halfway_every_pairing_has_had_the_same_openings_about_as_often(terminal):
    terminal.write_agent("slow.py", "time.sleep(0.004)\nreturn turn.moves[0]")
    agents = ["-a", "slow.py", "random", "random", "random"]
    running = terminal.start("run", "-g", "connect4", *agents, "--rounds", 10_000)
    running.wait_for("0 of")
    wait_until(lambda: len(terminal.json("tournament", "list", "--db", "plyground.db")))
    wait_until(lambda: terminal.read("leaderboard")["matches"] > 100)
    children = psutil.Process(running.process.pid).children()
    assert running.stop(signal.SIGINT) == 130
    assert children
    assert not any(child.is_running() for child in children)

    matches = terminal.read("matches")
    assert {match["reason"] for match in matches} == {"rules"}
    counts = Counter((match["first"], match["second"]) for match in matches)
    assert len(counts) == 12
    assert max(counts.values()) - min(counts.values()) <= 3
    openings = defaultdict(set)
    for match in matches:
        openings[match["round"]].add(tuple(match["moves"][:4]))
    assert {len(seen) for seen in openings.values()} == {1}
    assert len(set.union(*openings.values())) > len(openings) / 2


@pytest.mark.slow
def test_forfeits_and_hurried_searches_are_reported(terminal):
    terminal.write_agent("wrong.py", "return 99")
    agents = ["-a", "wrong.py", "deep=minimax:depth=30"]
    done = terminal.run("run", "-g", "connect4", *agents, "--rounds", 1, "--move-time", "1s")
    assert "wrong forfeited 2 matches (illegal_move). See: plyground replay" in done.stderr
    assert "the clock cut deep's search short on 1 move" in done.stderr


@pytest.mark.slow
def test_searches_keep_inside_a_match_clock(terminal):
    agents = ["-a", "alphabeta:depth=30", "expectimax:depth=30"]
    clock = ["--match-time", "2s", "--increment", "20ms"]
    terminal.run("run", "-g", "connect4", *agents, "--rounds", 1, *clock)
    assert [match["reason"] for match in terminal.read("matches")] == ["rules"] * 2


def test_a_remote_agent_joins_a_run(terminal):
    running = terminal.start("run", "-g", "coins", "-a", "remote:far", "random", "--port", 0)
    address = running.wait_for(r"Waiting for far to connect to (\S+)\.\n")[1]
    terminal.start("agent", "far=alphabeta", "--server", address)
    assert running.wait() == 0
    assert terminal.read("leaderboard")["standings"][0]["agent"] == "far"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-a random random", "Name a game with --game. Choose from: centipede"),
        ("-g coins random greedy", "Agents go after --agent"),
        ("-g go -a random random", "Unknown game 'go'"),
        ("-g coins -a random", "at least two agents, not 1"),
        ("-g coins -a x=random x=minimax", "'x' is entered twice"),
        ("-g coins -a random random --rounds 0", "rounds should be greater than or equal to 1"),
        ("-g coins -a random random --move-time fast", "not a length of time"),
        ("-g coins -a random random --increment 1s", "match time"),
        ("-g coins -a random remote:far", "Add --port"),
        ("-g coins -a random random --host localhost", "Add --port"),
        ("-g coins -a random ~typo/x.py", "no file or folder"),
        ("-g coins -a random stdio:./absent", "no program ./absent"),
        ("-g coins -a random random --memory 512", "not a size"),
        ("-g coins -a random random --cpu-time 1s --slots 2", "one slot to a process"),
        ("-g coins -a random random --db nowhere/a.db", "no folder nowhere"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing_behind(terminal, words, message):
    assert message in terminal.refused("run", *words.split())
    assert list(terminal.folder.iterdir()) == []


def test_a_beginners_slips_with_a_file_are_named(terminal):
    terminal.write_agent("mine.py", "turn.moves[0]")
    words = ["run", "-g", "coins", "-a", "random"]
    assert "Did you mean mine.py?" in terminal.refused(*words, "mine")
    assert "Unknown mine option 'depth'" in terminal.refused(*words, "mine.py:depth=3")
    assert "choose returned None" in terminal.run("check", "mine.py", status=1).stdout
