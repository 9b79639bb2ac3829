"""`plyground tune`, through real matches."""

import asyncio
import json
import shlex
import threading

import pytest

from plyground_app.tournaments.plan import plan_of
from plyground_app.tournaments.settings import ComparisonSettings
from plyground_app.tuning.contests import Contests
from plyground_app.tuning.openings import split_plan, with_varied_openings
from plyground_app.tuning.runs import tune
from plyground_app.tuning.settings import TuningSettings
from plyground_app.tuning.subject import Subject
from support.terminal import wait_until

# In `coins`, it plays perfectly if `care` is above 0.1, and otherwise at random.
CAREFUL = """
    from plyground_agents import Agent
    from plyground_agents.builtin import built_in

    class Careful(Agent):
        def __init__(self, care=0.0, style="calm"):
            self.care, self.style = care, style

        def choose(self, turn):
            if self.style == "wild":
                raise RuntimeError("too wild")
            if self.care > 0.1:
                return built_in("alphabeta:exact=yes").choose(turn)
            return turn.rng.choice(turn.moves)
"""
QUICK = ["--game", "coins:n=14", "--opening-plies", 0, "--slots", 2, "--concurrency", 2]


def files_left(terminal):
    return {path.name for path in terminal.folder.iterdir()} - {"config"}


@pytest.mark.slow
def test_a_gain_is_found_and_proven_and_a_killed_run_resumes_to_the_same_result(terminal):
    terminal.write("my bot.py", CAREFUL)
    words = ["tune", "my bot.py", "--vary", "care=0..1", *QUICK, "--matches", 36, "--elo1", 200]
    whole = terminal.json(*words)
    assert whole["agent"] == whole["tuned"] == f"my bot.py:care={whole['options'][0]['tuned']}"
    assert whole["comparison"]["verdict"] == "stronger"
    assert (whole["steps"], whole["matches"]) == (3, 30)

    killed = terminal.start(*words)
    wait_until((terminal.folder / "tuning-2.svg.work/steps.json").exists)
    killed.kill()
    assert "holds an unfinished run" in terminal.refused(*words, "--seed", 2)
    terminal.write("my bot.py", CAREFUL + "    # An edit.\n")
    assert "have changed" in terminal.refused(*words)
    terminal.write("my bot.py", CAREFUL)
    resumed = terminal.run(*words)
    assert "Tuning: 0 of" not in resumed.stderr
    assert whole["comparison"]["sentence"] in resumed.stdout
    assert shlex.split(resumed.stdout.splitlines()[-1]) == ["Use:", whole["agent"]]
    assert files_left(terminal) == {"my bot.py", "tuning.svg", "tuning-2.svg"}
    assert "care = " in (terminal.folder / "tuning.svg").read_text()


@pytest.mark.slow
def test_a_candidate_that_crashes_loses_and_is_reported(terminal):
    terminal.write("bot.py", CAREFUL)
    words = ["bot.py", "--vary", "style=wild,calm", "--matches", 32, "--format", "json"]
    done = terminal.run("tune", *QUICK, *words)
    result = json.loads(done.stdout)
    assert "style=wild forfeited 8 matches (crash): RuntimeError: too wild" in done.stderr
    assert (result["agent"], result["tuned"]) == ("bot.py", "bot.py:style=calm")
    assert result["forfeits"] == result["matches"]
    assert result["comparison"] is None


@pytest.mark.slow
def test_a_gain_that_is_not_proven_keeps_the_original_in_a_game_of_three_seats(terminal):
    words = ["--vary", "exploration=1..2", "--matches", 32, "--rounds", 1]
    done = terminal.run("tune", "m=mcts:nodes=2", "-g", "pig:seats=3,goal=10", "--slots", 2, *words)
    *_, verdict, further, advice = done.stdout.splitlines()
    assert "in 3 matches against 2 copies" in done.stdout
    assert verdict.startswith("There is no proven gain from m=mcts:nodes=2,exploration=1")
    assert "plyground compare" in further
    assert advice == "Keep: m=mcts:nodes=2"


@pytest.mark.slow
def test_an_agent_that_always_fails_stops_the_tuning_and_leaves_nothing(terminal):
    terminal.write("bot.py", CAREFUL)
    error = terminal.refused("tune", "bot.py:style=wild", *QUICK, "--vary", "care=0..1", status=1)
    assert "did not begin" in error
    assert "RuntimeError: too wild" in error
    terminal.write("bot.py", CAREFUL.replace('self.style == "wild"', "self.care"))
    error = terminal.refused("tune", "bot.py", *QUICK, "--vary", "care=1..2", status=1)
    assert "Tuning stopped" in error
    assert "RuntimeError: too wild" in error
    assert files_left(terminal) == {"bot.py"}


def test_mistakes_are_refused_before_play(terminal):
    def refusal(agent, *vary):
        return terminal.refused("tune", "-g", "connect4", agent, "--vary", *vary)

    assert "Did you mean depth?" in refusal("alphabeta", "nodes=1..9", "dept=1..3")
    assert "depth must be from 1" in refusal("alphabeta", "depth=0..3")
    assert "name its file" in refusal("mine@3f2a", "depth=1..3")
    assert not files_left(terminal)


def plan_for(game, **settings):
    agents = {"agents": ["random"], "references": ["random"]}
    return plan_of(ComparisonSettings.of(game=game, **agents, **settings))


@pytest.mark.slow
def test_a_step_reads_the_agents_files_outside_the_referees_thread(tmp_path, monkeypatch):
    calls = []

    def record(owner, name):
        method = getattr(owner, name)

        def recorded(*arguments):
            calls.append((name, threading.current_thread() is threading.main_thread()))
            return method(*arguments)

        monkeypatch.setattr(owner, name, recorded)

    record(Subject, "candidate")
    record(Subject, "check_unchanged")
    record(Contests, "play")
    settings = TuningSettings.of(vary=["exploration=1..2"], matches=32, plot=tmp_path / "a.svg")
    asyncio.run(tune("mcts:nodes=2", settings, {"game": "coins:n=9", "rounds": 1, "slots": 2}))
    plays = [index for index, (name, _) in enumerate(calls) if name == "play"]
    assert set(calls[plays[0] : plays[-1]]) == {
        ("play", True),
        ("candidate", False),
        ("check_unchanged", False),
    }


def test_a_game_that_would_repeat_itself_gets_openings_unless_the_user_says_otherwise():
    plans = [*map(plan_for, ["coins", "checkers", "pig"]), plan_for("coins", opening_plies=0)]
    assert [with_varied_openings(p).tournament.opening_plies for p in plans] == [4, 3, 0, 0]


def test_the_comparison_shares_no_opening_of_a_book_and_no_seed_with_the_search():
    book = ["1", "2", "3", "4", "5", "1"]
    search, comparison = split_plan(plan_for("connect4", openings=book), "1")
    assert sorted(search.tournament.openings + comparison.tournament.openings) == book[:5]
    assert search.seed != comparison.seed


def test_a_comparison_that_fails_before_play_leaves_no_new_database(terminal):
    words = ["compare", "random", "mine@3f2a", "-g", "coins"]
    assert "mine" in terminal.refused(*words)
    assert not files_left(terminal)
    (terminal.folder / "plyground.db").touch()
    terminal.refused(*words)
    assert (terminal.folder / "plyground.db").exists()
