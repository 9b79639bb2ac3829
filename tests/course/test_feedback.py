"""Feedback when the rules are slow, broken or missing, and the size of a page."""

import html
import json
import re

import pytest

from plyground_app.marking.feedback_files.losses import Loss, Losses
from plyground_app.marking.feedback_files.page import as_page
from plyground_app.marking.feedback_files.replays import Replay, SeenMove
from plyground_app.marking.feedback_files.summary import Summary
from plyground_app.marking.reporting import report_from_database
from plyground_app.marking.settings import ReportSettings
from plyground_common.errors import SpecError
from plyground_games.coins import Coins

CLASS = ("run", "-g", "coins:n=9", "--submissions", "class", "--reference", "alphabeta")


@pytest.mark.slow
def test_feedback_is_written_without_boards_if_the_rules_cannot_give_them(terminal, monkeypatch):
    terminal.write_agent("class/a.py", "return turn.moves[0]")
    terminal.run(*CLASS, "--rounds", 1)
    folder = terminal.folder / "feedback"

    def both_files():
        return [(folder / name).read_text() for name in ("a.txt", "a.html")]

    def report_here():
        settings = ReportSettings.of(feedback=str(folder))
        report_from_database(str(terminal.folder / "plyground.db"), settings, trust_rules=False)
        return both_files()

    text, page = both_files()
    moves = re.search(r"Moves: .*", text)[0]
    assert "data-replay='" in page

    terminal.read("appeal", "a", "--mark", 77, "--reason", "Our <b>mistake</b>.")
    terminal.run("report", "--replay-minutes", 0)
    text, page = both_files()
    assert re.search(r": 77 of 100\n\nThe matches alone earned .*\n.*Our <b>mistake</b>", text)
    assert re.search("(?s)77 of 100.*The matches alone earned .*Our &lt;b&gt;mistake", page)
    assert f"no time to replay every loss.\n{moves}\n" in text
    assert "data-replay='" not in page
    assert "<li><code" in page
    assert "--replay-minutes above" in terminal.run("report", "--replay-minutes", 1e-12).stderr

    monkeypatch.setattr(Coins, "view", lambda *_: 1 / 0)
    text, page = report_here()
    assert f"The board is left out, since the rules could not replay this match.\n{moves}\n" in text
    assert "<li><code" in page

    def missing(spec):
        raise SpecError("There are no such rules here.")

    monkeypatch.setattr("plyground_agents.asking._load_game", missing)
    for content in report_here():
        assert "The moves, which may be secret, are left out" in content
        assert "lost to alphabeta" in content

    (folder / "a.html").write_text("A page of another tournament.")
    report_here()
    assert [path.name for path in terminal.folder.glob("feedback-earlier-1/*")] == ["a.html"]


def test_a_long_match_with_large_views_keeps_only_its_last_moves_in_a_page():
    turns = [[SeenMove(f"MOVE({n}, 1)", "your agent", is_own=True)] for n in range(1, 2001)]
    boards = [[f"{n:>80}"] * 20 for n in range(2001)]
    loss = Loss("Match 1", "", True, [], "Moves", Replay(turns, boards=boards), [])
    summary = Summary("a", "A game", "0 of 1", "", [], [], [], [], [], [], "")
    page = as_page(summary, Losses([loss] * 30))
    assert len(page) < 2_000_000

    data = json.loads(html.unescape(re.search("data-replay='(.*?)'", page)[1]))
    first = int(re.search(r'<ol start="(\d+)"><li><code class="own">MOVE\(\1, 1\)<', page)[1])
    assert data["undoings"][-1]["0"].strip() == str(first - 1)
    assert f"The first {first - 1} are only in the text file." in page
