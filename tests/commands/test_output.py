"""How tables and CSV are printed."""

import sys

import pytest

from plyground_app import events
from plyground_cli.app import make_app
from plyground_cli.output import Format, show_result
from plyground_common.documents import Table


def show_table(headings, rows):
    show_result(Format.TABLE, [Table(headings, rows)], rows)


@pytest.fixture
def printed_in_a_terminal(capsys, monkeypatch):
    def printed(columns, headings, rows):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("COLUMNS", str(columns))
        monkeypatch.setenv("TERM", "xterm")
        show_table(headings, rows)
        return capsys.readouterr().out.splitlines()

    return printed


def test_a_heading_is_guarded_like_a_cell(capsys):
    show_result(Format.CSV, [], [{"=a_wins": -1, "b": "@x"}])
    assert capsys.readouterr().out == "'=a_wins,b\n-1,'@x\n"


def test_columns_are_aligned_by_the_room_that_their_text_takes(capsys):
    show_table([">#", "Agent", ">Elo"], [[1, "名前です", 7], [10, "a\n\x1b", 1500]])
    assert capsys.readouterr().out.splitlines() == [
        " #  Agent      Elo",
        "──────────────────",
        " 1  名前です     7",
        "10  a         1500",
        "    \\x1b",
    ]


def test_in_a_terminal_the_widest_column_is_wrapped(printed_in_a_terminal):
    assert printed_in_a_terminal(16, ["Agent", "Note"], [["mine", "it ran out of time"]]) == [
        "\x1b[1mAgent  Note\x1b[0m",
        "─" * 16,
        "mine   it ran",
        "       out of",
        "       time",
    ]


def test_a_table_that_cannot_fit_keeps_every_cell(printed_in_a_terminal):
    lines = printed_in_a_terminal(80, [f">{n}" for n in range(300)], [["5-0-5"] * 300] * 300)
    assert [line.split() for line in lines[2:]] == [["5-0-5"] * 300] * 300


def test_a_job_that_has_ended_reports_no_more_progress():
    seen = []
    with events.listening(seen.append):
        with events.progress("job", 2) as advance:
            advance(1)
        advance(0)
        with events.status(lambda: "other") as refresh:
            refresh()
        refresh()
    kinds = [type(event) for event in seen]
    assert kinds == [events.Progress, events.Progress, events.ProgressEnded] * 2


@pytest.mark.parametrize("words", [[], ["run"], ["tournament"], ["tournament", "freeze"]])
def test_the_help_shows_no_value_after_a_flag(capsys, words):
    make_app("".join(words[:1]))([*words, "--help"], standalone_mode=False)
    printed = capsys.readouterr().out
    assert "Show this message" in printed
    assert "<bool" not in printed
