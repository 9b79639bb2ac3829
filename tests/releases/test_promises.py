"""What a release offered and stored still works. `support.release` made each folder here."""

import json
import shutil
import zipfile

import pytest

from support import release_course
from support.ladder import Caller, needs_sandbox
from support.release import RELEASES, json_keys
from support.surface import surface
from support.terminal import reasons

# These three tables hold what has changed since 0.1.0.
# The first two sent secrets beyond loopback in the clear, and Kalah had no picture and showed the
# wrong score at its end. The last did not come back after a reboot. The changelog has the step
# that upgrades a copy of each.
CHANGED_EXAMPLES = {
    "examples/compose.agent.yml",
    "examples/node/agent.js",
    "examples/kalah.py",
    "examples/compose.postgres.yml",
}
# The JSON API took the commands' keys. Each pair is the start of a line as it was, and as it is.
# The changelog has the same list.
RENAMED_KEYS = {
    "Leaderboard.items": "Leaderboard.standings",
    "Standing.id": "Standing.version_id",
    "Trend.id": "Trend.version_id",
    "VersionEntry.id": "VersionEntry.version_id",
    "Player.agent": "MatchSummary.first",
    "Player.": "MatchSummary.first_",
    "PlayedMove.text": "Replay.moves",
    "PlayedMove.": "MoveDetail.",
    "Opponent.agent": "HeadToHead.opponent",
    "Opponent.id": "HeadToHead.opponent_id",
    "Opponent.name": "HeadToHead.opponent_name",
    "Opponent.version": "HeadToHead.opponent_version",
    "Opponent.": "HeadToHead.",
    "Record.": "HeadToHead.",
    "LiveMatch.": "MatchSummary.",
    "Page_LiveMatch_.": "Page_MatchSummary_.",
}
REWORDED = {
    "With all of the points or none, a rating is only a bound.": (
        "An agent that won or lost every match has only a lower or an upper bound."
    )
}


def releases_with(file):
    return sorted(path.parent.name for path in RELEASES.glob(f"*/{file}"))


def unpack(version, database, terminal):
    """Copy a release's files into the terminal's folder, whose `data` is XDG_DATA_HOME."""
    shutil.copytree(RELEASES / version, terminal.folder, dirs_exist_ok=True)
    shutil.move(terminal.folder / database, terminal.db)
    return terminal.folder


@pytest.fixture(params=releases_with("results.sqlite"))
def release(request, terminal):
    return unpack(request.param, "results.sqlite", terminal)


@pytest.fixture(params=releases_with("course.sqlite"))
def course(request, terminal):
    return unpack(request.param, "course.sqlite", terminal)


def as_then(now, then):
    """Without the keys that have been added since, and with reworded sentences as they were."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {k: as_then(now[k], then[k]) for k in then if k in now}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    if isinstance(then, str) and now == REWORDED.get(then, then):
        return then
    return then if isinstance(then, float) and now == pytest.approx(then, abs=1e-6) else now


def files_in(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def renamed(line):
    for old, new in RENAMED_KEYS.items():
        if line.startswith(f"JSON {old}"):
            return line.replace(old, new, 1)
    return line


@pytest.mark.parametrize("version", releases_with("surface.txt"))
def test_every_command_name_route_and_example_is_still_there(version):
    lines = (RELEASES / version / "surface.txt").read_text().splitlines()
    if version == "0.1.0":
        lines = [renamed(line) for line in lines if line.split()[0] not in CHANGED_EXAMPLES]
    assert not set(lines) - surface()


def test_its_database_and_models_give_the_answers_that_they_did(terminal, release, monkeypatch):
    monkeypatch.chdir(release)
    for words, then in json.loads((release / "answers.json").read_text()).items():
        is_search = words.startswith("solve")
        now = (
            terminal.here(*words.split()) | {"seconds": None}
            if is_search
            else terminal.read(*words.split())
        )
        assert as_then(now, then) == then, words
    assert terminal.read("verify")["ok"]


@pytest.mark.slow
def test_its_starters_still_work_and_the_other_commands_keep_their_keys(terminal, release):
    for words, then in json.loads((release / "keys.json").read_text()).items():
        assert not set(then) - set(json_keys(terminal, words)), words


@pytest.mark.slow
def test_its_stored_code_still_plays(terminal, release):
    for match in (terminal.read("matches", "--tournament", id)[0] for id in (1, 2, 4)):
        assert "as the stored match did" in terminal.run("replay", match["id"], "--rerun").stderr


def test_its_unfinished_tournament_goes_on_and_its_agent_keeps_its_name(terminal, release):
    server = terminal.serve()
    server.wait_for("Took up tournament 5")
    far = server.join("far", version="2.0")
    for _ in range(4):
        far.play_a_match()
    server.wait_for("Finished tournament 5")
    assert reasons(terminal.read("matches")) == ["rules"] * 4


def test_its_course_gives_the_marks_and_standings_that_it_did(terminal, course, monkeypatch):
    monkeypatch.chdir(course)
    for words, then in json.loads((course / "course-answers.json").read_text()).items():
        assert as_then(terminal.read(*words.split()), then) == then, words
    assert terminal.read("verify")["ok"]


@needs_sandbox
@pytest.mark.slow
def test_its_teams_keep_their_tokens_and_their_code(terminal, course):
    server = terminal.serve()
    partner = Caller(server.channel, release_course.TOKENS["partner"])
    assert [upload.state for upload in partner.uploads()] == ["entered"]
    terminal.run("admin", "download", "again.zip", "--server", server.address)
    assert files_in(course / "again.zip") == files_in(course / "class.zip")
    match = terminal.read("matches", "--tournament", 3)[0]
    assert "as the stored match did" in terminal.run("replay", match["id"], "--rerun").stderr
