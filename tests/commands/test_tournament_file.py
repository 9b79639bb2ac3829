import pytest

from plyground_app.tournaments.plan import plan_of
from plyground_app.tournaments.settings import RunSettings
from plyground_common.errors import Refusal
from plyground_games import SpecError
from support.outside import ROOT
from support.terminal import free_port

TEXT = """name = "café"
game = "coins"
move-time =\xa02
slots = "3"
seed = 7
agents = ["mine.py", "random"]
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_however_it_was_saved_with_paths_beside_it(terminal, encoding):
    agent = terminal.write_agent("course/mine.py")
    path = agent.with_name("a.toml")
    path.write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    plan = plan_of(RunSettings.from_file(path, rounds=9))
    assert (plan.tournament.name, plan.tournament.move_time, plan.tournament.rounds) == (
        "café",
        2,
        9,
    )
    assert (plan.seed, [spec.name for spec in plan.agents]) == ("7", ["mine", "random"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("round = 3", "Unknown key 'round'. Did you mean rounds"),
        ('rounds = "many"', "rounds should be a valid integer, not 'many'"),
        ("rounds = 2.0", "a.toml: rounds should be a valid integer, not 2.0"),
        ("rounds = true", "rounds should be a valid integer, not True"),
        ("sandbox = 0", "sandbox should be a valid boolean, not 0"),
        ('sandbox = "off"', "sandbox should be a valid boolean, not 'off'"),
        ('db = "other.db"', "Unknown key 'db'"),
        ("move_time = 10s", r"line 2.*in quotes"),
        ("name = “a”", "straight quotes"),
        ('agents = "random"', "agents should be a valid list"),
        (r'agents = ["C:\Users\me.py"]', "single quotes"),
    ],
)
def test_a_mistake_in_a_file_is_named(terminal, line, message):
    with pytest.raises((SpecError, Refusal), match=message):
        plan_of(RunSettings.from_file(terminal.write("a.toml", f'game = "coins"\n{line}\n')))


def test_the_example_runs(terminal):
    result = terminal.json("run", ROOT / "examples/tournament.toml", "--rounds", 1)
    assert {row["agent"] for row in result["standings"]} == {"mine", "shallow", "deep", "careless"}
    assert {match["reason"] for match in terminal.json("matches")} == {"rules"}


def test_only_false_turns_the_sandbox_off():
    with pytest.raises(SpecError, match="sandbox should be a valid boolean"):
        RunSettings.of(sandbox=0)


@pytest.mark.parametrize("line", ["sandbox = true", 'env = "DEPTH=3"'])
def test_a_file_for_another_referee_cannot_say_how_code_is_run(terminal, line):
    terminal.write("a.toml", f'game = "coins"\n{line}\n')
    server = f"127.0.0.1:{free_port()}"
    refusal = terminal.refused("tournament", "create", "a.toml", "--server", server)
    assert "a.toml cannot set sandbox or env" in refusal
