"""What a release offered and stored still works. `support.release` made each folder here."""

import json
import shutil

import pytest

from support.release import RELEASES, json_keys
from support.surface import surface
from support.terminal import reasons

# The first two sent secrets beyond loopback in the clear, and Kalah had no picture and showed the
# wrong score at its end. The changelog has the step that upgrades a copy of each.
CHANGED_EXAMPLES = {"examples/compose.agent.yml", "examples/node/agent.js", "examples/kalah.py"}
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


@pytest.fixture(params=[path.parent.name for path in RELEASES.glob("*/surface.txt")])
def release(request, terminal):
    """Its files, copied into the terminal's folder, whose `data` is XDG_DATA_HOME."""
    shutil.copytree(RELEASES / request.param, terminal.folder, dirs_exist_ok=True)
    shutil.move(terminal.folder / "results.sqlite", terminal.db)
    return terminal.folder


def as_then(now, then):
    """Without the keys that have been added since, and with reworded sentences as they were."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {k: as_then(now[k], then[k]) for k in then if k in now}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    if isinstance(then, str) and now == REWORDED.get(then, then):
        return then
    return then if isinstance(then, float) and now == pytest.approx(then, abs=1e-6) else now


def renamed(line):
    for old, new in RENAMED_KEYS.items():
        if line.startswith(f"JSON {old}"):
            return line.replace(old, new, 1)
    return line


def test_every_command_name_route_and_example_is_still_there(release):
    missing = set(map(renamed, (release / "surface.txt").read_text().splitlines())) - surface()
    assert not {line for line in missing if line.split()[0] not in CHANGED_EXAMPLES}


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
