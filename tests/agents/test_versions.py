"""Each version plays its own code, whatever happens to the files."""

import csv

import pytest

from plyground_agents.spec.parsing import parse_agent
from plyground_common.user_files import MAX_BYTES
from plyground_games import SpecError
from support.terminal import reasons, wait_until

USES_HELPER = "import helper\nfrom tools.data import MOVE\nreturn helper.pick(MOVE)"


def write_folder(terminal, folder, move):
    terminal.write_agent(f"{folder}/agent.py", USES_HELPER)
    terminal.write(f"{folder}/helper.py", "def pick(move): return move")
    terminal.write(f"{folder}/tools/data.py", "MOVE = open('move.txt').read()")
    terminal.write(f"{folder}/move.txt", move)


def own_moves(match, agent):
    return set(match["moves"][match["second"] == agent :: 2])


def label(text):
    return parse_agent(str(text)).snapshot().label


def test_folders_with_modules_of_the_same_names_each_play_their_own_code(terminal):
    write_folder(terminal, "Ann Lee/my agent", "1")
    write_folder(terminal, "Bo's/my agent", "2")
    matches = terminal.duel("Ann Lee/my agent", rival="Bo's/my agent/", game="coins:n=6")
    for match in matches:
        assert (own_moves(match, "my agent"), own_moves(match, "my agent#2")) == ({"1"}, {"2"})
    assert {matches[0]["first_version"], matches[0]["second_version"]} == {
        f"local-{label(terminal.folder / owner / 'my agent')}" for owner in ("Ann Lee", "Bo's")
    }


def test_a_file_brings_the_modules_beside_it_that_it_imports(terminal):
    mine = terminal.write_agent(
        "mine.py", "import random, helper\nreturn random.choice(helper.MOVES)"
    )
    terminal.write("helper.py", "from deeper import MOVES")
    terminal.write("deeper.py", "MOVES = [1]")
    terminal.write("random.py", "raise SystemExit('another agent, and not the library')")
    assert reasons(terminal.duel("mine.py")) == ["rules"] * 2

    before = label(mine)
    terminal.write("unrelated.py", "")
    assert label(mine) == before
    terminal.write("deeper.py", "MOVES = [2]")
    assert label(mine) != before


def test_what_tools_leave_in_a_folder_is_no_part_of_a_version(terminal):
    write_folder(terminal, "mine", "1")
    before = label(terminal.folder / "mine")
    for name in [
        ".git/HEAD",
        "__pycache__/a.pyc",
        "env/pyvenv.cfg",
        "plyground.db",
        "a.db",
        "a.db.lock",
    ]:
        terminal.write(f"mine/{name}", "x")
    terminal.write("mine/a.db", "SQLite format 3")
    assert label(terminal.folder / "mine") == before
    for name in ("Gemfile", "Gemfile.lock"):
        terminal.write(f"mine/{name}", "x")
    assert {"Gemfile", "Gemfile.lock"} <= set(parse_agent("mine", terminal.folder).files)


def test_a_snapshot_has_a_largest_size(terminal):
    write_folder(terminal, "mine", "1")
    with terminal.write("mine/weights.bin", "").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(SpecError, match=r"limit is 50 MB. Its largest file is .*weights\.bin"):
        parse_agent("mine", terminal.folder)


@pytest.mark.parametrize(
    ("agent", "code"),
    [
        (
            "mine.py",
            "import os, time\nfrom plyground_agents import Agent\nclass A(Agent):\n"
            "  def choose(self, turn):\n    open('{here}/began', 'w')\n"
            "    while not os.path.exists('{here}/go'): time.sleep(0.01)\n    os._exit(41)",
        ),
        (
            "stdio:sh mine.py",
            "echo ready; touch began; while [ ! -e go ]; do sleep 0.01; done; exit 41",
        ),
    ],
    ids=["python", "command"],
)
def test_an_edit_in_mid_run_changes_nothing(terminal, agent, code):
    code = code.format(here=terminal.folder)
    terminal.write("mine.py", code)
    options = ["-g", "coins", "--rounds", 1, "--concurrency", 1]
    running = terminal.start("run", "-a", agent, "random", *options)
    wait_until((terminal.folder / "began").exists)
    terminal.write("mine.py", code.replace("(41)", "(42)").replace("exit 41", "exit 42"))
    terminal.write("go", "")
    assert running.wait() == 0
    assert "status 41" in terminal.run("replay", 2).stdout
    assert "42" in (terminal.folder / "mine.py").read_text()


@pytest.mark.slow
def test_changed_code_is_a_new_version_and_an_earlier_one_can_be_entered(terminal):
    terminal.write_agent("mine.py", "return 1")
    terminal.duel("mine.py", game="coins:n=6")
    (old,) = terminal.json("versions", "mine")
    terminal.write_agent("mine.py", "return 2")

    for match in terminal.duel("mine.py", rival=f"mine@{old['version']}", game="coins:n=6"):
        is_old_first = match["first_version"] == old["version"]
        assert match["moves"][:2] == (["1", "2"] if is_old_first else ["2", "1"])
    history = terminal.read("leaderboard", "--game", "coins:n=6")["standings"]
    assert sorted(row["wins"] + row["losses"] for row in history if row["agent"] == "mine") == [
        2,
        4,
    ]

    short = old["version"].removeprefix("local-")[:6]
    assert terminal.json("versions", "mine")[1]["version"] == old["version"]
    for words in (["matches", "--agent", f"mine@{short}"], ["replay", 3], ["review", 3]):
        assert f"mine@{old['version']} " in terminal.run(*words).stdout.partition("used")[0]
    assert "Unknown version 'zz'" in terminal.refused("matches", "--agent", "mine@zz")
    assert own_moves(terminal.duel(f"old=mine@{short}")[0], "old") == {"1"}
    assert old["version"] in terminal.refused("run", "-g", "coins", "-a", "mine@zz", "random")


@pytest.mark.slow
def test_a_rerun_has_the_same_code_seats_opening_dice_and_seeds(terminal):
    terminal.may_fork = False
    choose = "import random\nreturn random.choice([*{'roll', 'hold'}, turn.rng.choice(turn.moves)])"
    weights = "import random\nSALT = random.random()"
    terminal.write_agent("mine.py", f"turn.rng.seed(turn.rng.random() + SALT)\n{choose}", weights)
    stored = terminal.duel("mine.py", "--rounds", 3, "--opening-plies", 2, game="pig:goal=40")[-1]
    board = terminal.read("leaderboard", "--game", "pig:goal=40")
    terminal.write_agent("mine.py", "raise Resign")

    (again,) = terminal.json("replay", stored["id"], "--rerun")
    assert len(stored["moves"]) > 20
    for move in [*again["move_details"], *stored["move_details"]]:
        del move["seconds"]
    assert again | {"usage": None} == stored | {"usage": None}
    (edited,) = terminal.json("replay", stored["id"], "--rerun", "--agent", "mine.py")
    assert edited["reason"] == "resigned"
    assert terminal.read("leaderboard", "--game", "pig:goal=40") == board


@pytest.mark.slow
def test_one_agent_entered_twice_is_two_and_odd_names_stay_text(terminal):
    terminal.write_agent("=1+1.py")
    odd = ["../up", "a'b\"c,d", "Zoë 名前", "<b>[red]"]
    agents = ["=1+1.py", "=1+1.py", *(f"{name}=random" for name in odd)]
    done = terminal.run("run", "-g", "coins:n=2", "-a", *agents, "--rounds", 1, "--format", "csv")
    names = {row["agent"] for row in csv.DictReader(done.stdout.splitlines())}
    assert names == {"'=1+1", "'=1+1#2", *odd}
    assert all(name in terminal.run("matches").stdout for name in odd)
    assert "must be printable" in terminal.refused(
        "run", "-g", "coins", "-a", "a\x1bb=random", "random"
    )


def test_a_commands_version_follows_its_file_through_a_link_and_its_place(terminal):
    for owner in ("ann", "bob"):
        terminal.write(f"{owner}/bot", "#!/bin/sh").chmod(0o755)
    (terminal.folder / "link").symlink_to("ann/bot")
    labels = [
        parse_agent(f"stdio:./{p}", terminal.folder).snapshot().label
        for p in ("ann/bot", "bob/bot", "link")
    ]
    terminal.write("ann/bot", "#!/bin/bash")
    assert len({*labels, parse_agent("stdio:./link", terminal.folder).snapshot().label}) == 4


@pytest.mark.slow
def test_a_command_whose_folder_is_gone_is_not_blamed(terminal):
    terminal.write("here/bot.sh", "exit 3")
    terminal.write(
        "here/t.toml", 'game = "coins"\nrounds = 1\nagents = ["stdio:sh bot.sh", "random"]'
    )
    terminal.run("run", "here/t.toml")
    (terminal.folder / "here").rename(terminal.folder / "there")
    assert "here, the folder that it runs in, is gone" in terminal.refused(
        "replay", 1, "--rerun", status=1
    )
