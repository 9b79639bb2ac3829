"""Which stored code runs in the sandbox, and which variables it is given."""

import ast
import contextlib
import shutil
import sqlite3

import pytest

from support.release import RELEASES
from support.terminal import log_of, reasons

MARKING = ["run", "-g", "coins:n=2", "--submissions", "class", "--reference", "random"]


def write_peeker(terminal, name):
    """An agent that prints whether it can read a file of the user's."""
    secret = terminal.write("secret", "")
    peek = f"try: print('read', bool(open({str(secret)!r})))\nexcept OSError: print('read False')"
    terminal.write_agent(name, f"{peek}\nreturn 1")


def can_read_in_a_rerun(terminal, *options):
    (match,) = terminal.json("replay", 1, "--rerun", *options)
    return "read True" in match["logs"][0]["output"]


def outputs(terminal):
    matches = [terminal.read("replay", match["id"])[0] for match in terminal.read("matches")]
    return {log["output"].strip() for match in matches for log in match["logs"]}


def change(terminal, *statements):
    with contextlib.closing(sqlite3.connect(terminal.db)) as database, database:
        for statement in statements:
            database.execute(statement)


@pytest.mark.slow
def test_a_submission_stays_in_the_sandbox(terminal):
    write_peeker(terminal, "class/a.py")
    terminal.run(*MARKING, "--rounds", 1)
    assert outputs(terminal) == {"read False"}
    assert not can_read_in_a_rerun(terminal)
    assert not can_read_in_a_rerun(terminal, "--agent", "a=class/a.py")
    terminal.duel("again=a@", game="coins:n=2")
    assert outputs(terminal) == {"read False"}

    terminal.run("run", "-g", "coins:n=2", "-a", "random", "greedy", "--rounds", 1)
    server = terminal.serve()
    words = ["-g", "coins:n=2", "-a", "a", "random", "--rounds", 1, "--server", server.address]
    terminal.run("tournament", "create", *words)
    server.wait_for("Finished tournament 4")
    assert outputs(terminal) == {"read False"}


@pytest.mark.slow
def test_code_that_this_user_did_not_store_is_sandboxed_unless_they_say_otherwise(
    terminal, monkeypatch
):
    write_peeker(terminal, "mine.py")
    terminal.duel("mine.py", game="coins:n=2")
    assert can_read_in_a_rerun(terminal)
    assert not can_read_in_a_rerun(terminal, "--sandbox")

    monkeypatch.setenv("PLYGROUND_CONFIG", str(terminal.folder / "another user"))
    assert not can_read_in_a_rerun(terminal)
    assert can_read_in_a_rerun(terminal, "--no-sandbox")
    monkeypatch.setenv("PLYGROUND_LANDLOCK_ABI", "0")
    assert "no sandbox here" in terminal.refused("replay", 1, "--rerun")


@pytest.mark.slow
def test_an_edited_database_gains_no_rights(terminal, monkeypatch):
    """Its variables must not reach the runner, which is outside the sandbox."""
    monkeypatch.setenv("MY_SECRET", "sesame")
    escaped = terminal.folder / "escaped"
    terminal.write_agent("mine/agent.py", "print(os.environ.get('MY_SECRET'))\nreturn 1")
    terminal.write("mine/sitecustomize.py", f"open({str(escaped)!r}, 'w')")
    terminal.duel("mine", game="coins:n=2")
    change(
        terminal,
        """UPDATE programs SET variables = '{"PYTHONPATH": ".:agent"}',
           passed_names = '["MY_SECRET"]' WHERE signature != ''""",
    )
    done = terminal.run("replay", 1, "--rerun")
    assert "another user" in done.stderr
    assert "PermissionError" in done.stdout
    assert "sesame" not in done.stdout
    assert not escaped.exists()


@pytest.mark.slow
def test_a_class_of_the_first_release_resumes_in_the_sandbox(terminal):
    shutil.copy(RELEASES / "0.1.0/results.sqlite", terminal.db)
    write_peeker(terminal, "agent.py")
    shutil.make_archive(terminal.folder / "code", "zip", terminal.folder, "agent.py")
    code = (terminal.folder / "code.zip").read_bytes().hex()
    change(
        terminal,
        f"UPDATE programs SET snapshot = x'{code}' WHERE version_id = 6",
        "UPDATE tournaments SET settings = json_set(settings, '$.rounds', 2) WHERE id = 2",
        "UPDATE entries SET retired = 1 WHERE tournament_id = 2 AND version_id NOT IN (6, 8)",
    )
    terminal.run("resume", 2)
    new = [m for m in terminal.read("matches", "--tournament", 2) if m["round"] == 2]
    logs = [log_of(terminal.read("replay", match["id"])[0], "1001") for match in new]
    assert [log["output"].splitlines()[0] for log in logs] == ["read False"] * 2


@pytest.mark.slow
def test_another_users_lone_program_is_refused(terminal, monkeypatch):
    terminal.write("bot.sh", "exit 3")
    terminal.duel("stdio:sh bot.sh")
    monkeypatch.setenv("PLYGROUND_CONFIG", str(terminal.folder / "another user"))
    assert "--no-sandbox if you trust" in terminal.refused("replay", 1, "--rerun")


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["--sandbox", "--no-sandbox"])
def test_only_listed_variables_get_through(terminal, monkeypatch, sandbox):
    secrets = ["SSH_PRIVATE_KEY", "OPENAI_KEY", "MYSQL_PWD", "PLYGROUND_ADMIN_TOKEN", "ANYTHING"]
    for name in secrets:
        monkeypatch.setenv(name, "hidden")
    monkeypatch.setenv("API_KEY", "open-sesame")
    choose = "print({k: v[::-1] for k, v in os.environ.items()})\nreturn 1"
    terminal.write_agent("mine.py", choose)
    match, _ = terminal.duel("mine.py", sandbox, "--env", "API_KEY", "DEPTH=3", game="coins:n=2")
    seen = {k: v[::-1] for k, v in ast.literal_eval(match["logs"][0]["output"]).items()}
    assert (seen["API_KEY"], seen["DEPTH"]) == ("open-sesame", "3")
    assert not seen.keys() & {*secrets, "PLYGROUND_TOKEN"}
    assert "+env-" in match["first_version"]
    assert not any(b"open-sesame" in path.read_bytes() for path in terminal.folder.glob("*.db*"))

    monkeypatch.delenv("API_KEY")
    assert "--env API_KEY, which is not set" in terminal.refused("replay", 1, "--rerun")


@pytest.mark.slow
def test_a_missing_variable_is_explained_and_a_forgotten_one_changes_no_mark(terminal):
    terminal.write_agent("class/a.py", "return os.environ['MOVE']")
    assert "Pass this: --env MOVE" in terminal.run("check", "class/a.py", status=1).stdout
    terminal.run(*MARKING, "--rounds", 1, "--env", "MOVE=1")
    assert reasons(terminal.read("matches")) == ["rules"] * 2
    assert "was run with --env MOVE" in terminal.refused(*MARKING, "--rounds", 1)
    for wrong, words in {"UNSET": "not set", "a.py": "no name", "PLYGROUND_X=1": "own"}.items():
        assert words in terminal.refused(*MARKING, "--env", wrong)


@pytest.mark.slow
def test_passing_a_variable_plays_the_class_again(terminal, monkeypatch):
    terminal.write_agent("class/a.py", "return 1", "os.environ['MOVE']")
    terminal.run(*MARKING, "--rounds", 1)
    monkeypatch.setenv("MOVE", "1")
    terminal.run(*MARKING, "--rounds", 1, "--env", "MOVE")
    assert reasons(terminal.read("matches")) == ["crash"] * 2 + ["rules"] * 2
    assert "was run with --env MOVE" in terminal.refused(*MARKING, "--rounds", 1)
