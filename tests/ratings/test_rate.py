"""`rate`, on files as people save them."""

import json
import re

import pytest

from support.outside import reference_file

ROWS = [("Zoë", "b", "1-0"), ("b", "c", "1/2-1/2"), ("c", "Zoë", "0-1"), ("b", "Zoë", "1-0")]
RECORDS = {"Zoë": [2, 0, 1], "b": [1, 1, 1], "c": [0, 1, 1]}


def table(header="first,second,result", separator=",", results=None, between="\n"):
    spelt = dict(zip(["1-0", "1/2-1/2", "0-1"], results or [], strict=False))
    return between.join([header, *(separator.join([a, b, spelt.get(r, r)]) for a, b, r in ROWS)])


def pgn(between="\n"):
    return between.join(
        f'[Event "x"]\n[White "{a}"]\n[Black "{b}"]\n[Result "{r}"]\n\n'
        f'1. e4 {{a comment\n[White "nobody"]}} a{n} ; [\n{r}\n'
        for n, (a, b, r) in enumerate(ROWS)
    )


def records(board):
    return {s["agent"]: [s["wins"], s["draws"], s["losses"]] for s in board["standings"]}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (table(), "utf-8-sig"),
        (table("First\tSecond\tResult", "\t", between="\r\n"), "utf-16"),
        (table("WHITE;BLACK;SCORE", ";", ["1", "0,5", "0"]), "cp1252"),
        (table(results=["1,0", "0,5", "0,0"]), "utf-8"),
        (table(results=["1 – 0", "½-½", "0:1"], between="\n,,\n\n"), "utf-8"),
        (table("Player 1, Player 2, Outcome", ", ", ["1.0", ".5", "0.0"]), "utf-8"),
        ("sep=|\nLeague, spring\n\n" + table("first|second|result", "|"), "utf-8"),
        (table("").lstrip(), "utf-8"),
        (table().replace("Zoë,b", "Zoe\u0308 ,b") + "\nfirst,second,result\nb,c,*", "utf-8"),
        (table().replace("\nc,", "\n# Week two, at home\n#N.B.\nc,") + "\n" * 10**5, "utf-8"),
        ("#,first,second,result\n" + "".join(f"#7,{','.join(row)}\n" for row in ROWS), "utf-8"),
        (pgn(), "cp1252"),
        (pgn("").replace("\n", "\r\n"), "utf-8-sig"),
    ],
    ids=range(13),
)
def test_a_file_is_read_however_it_was_saved(terminal, text, encoding):
    (path := terminal.folder / "results.txt").write_bytes(text.encode(encoding))
    assert records(terminal.here("rate", path)) == RECORDS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table() + "\nb,c,2", "line 6: '2' is not a result"),
        (table() + "\nb,c,1-1", "line 6: '1-1' is not a result"),
        (table() + "\nb,c,Jan-00", "line 6: .* made it a date"),
        (table() + "\nb,c,", "line 6: the result is missing"),
        (table() + "\nb,b,1", "line 6: both seats have the same name"),
        (table() + "\nb,Smith, J,1", "line 6: it has 4 cells, not 3"),
        (table() + '\n"b,c,1\nb,c,1', "line 6: a quote is never closed"),
        ("first,second,result,note\nb,c,0,5,close", "line 2: it has 5 cells"),
        ("first,second,result,result\nb,c,0,1", "line 1: two columns are called 'result'"),
        ("first,second,result,note\nb,c,1\nb,c,0,5", "line 3: if 0,5 is a draw"),
        ('first,second,result,note\nb,c,1,"x\nb,c,0,\nb,c,1,"y', "line 2: a quote is never"),
        (pgn().replace('"nobody"]}', "", 1), "line 6: this comment is never closed"),
        ("a,b,winner\nb,c,b", "names the columns first, second and result"),
        ("first,second,result", "no finished match"),
        (table() + "\n#N/A,c,1", "line 6: #N/A is a spreadsheet's error"),
        ('first,second,"result\nx"', "line 1: a quote is never closed"),
        (table() + "\n#b,c,1", "line 6: this match begins with #"),
        ('first,second,result\n"b,c,1\nc",b,1', "line 2: a quote is never closed"),
        ("first,second,result,score\nb,c,1-0,0", "line 2: result is 1-0, but score is 0"),
        ("first,second,result,winner\nb,c,1-0,c", "line 2: result is 1-0, but winner is c"),
        ("first,second,result,winner\nb,c,1-0,Draw", "but winner is Draw"),
        ("first,second,result,winner\nb,c,1-0,C", "but winner is C"),
        ("first,second,white,result\nb,c,c,1", "line 2: first is b, but white is c"),
        (pgn().replace('[Black "c"]\n', ""), "line 10: this match has no Black tag"),
        (
            pgn().replace('"0-1"', '"1-0"'),
            "line 19: this match's Result is 1-0, but its moves end 0-1",
        ),
    ],
    ids=range(25),
)
def test_what_is_ambiguous_gets_a_message_with_its_line(terminal, text, message):
    assert re.search(message, terminal.refused("rate", terminal.write("results.txt", text)))


def test_a_score_stands_in_for_a_result_that_became_a_date_and_a_length_is_no_repeat(terminal):
    text = "first,second,result,score,moves\na,b,Jan-00,1,40 moves\na,b,1-0,1,40 moves"
    board = terminal.here("rate", terminal.write("a.csv", text))
    assert (records(board)["a"], board["distinct_matches"]) == ([2, 0, 0], 2)


def test_groups_circles_and_anchors_are_explained(terminal):
    terminal.write("a.csv", "rock,scissors,1\nscissors,paper,1\npaper,rock,1\n" * 9 + "x,y,0.5")
    printed = terminal.run(
        "rate", "a.csv", "--anchor", "rock=0", "--first-move-advantage", 0
    ).stdout
    assert "paper beats rock, which beats scissors, which beats paper" in printed
    assert "Groups never met" in printed
    assert re.search(r"1 +1 +rock +0 +anchor", printed)
    assert re.search(r"2 +1 +x +1500 ", printed)
    assert "Did you mean rock?" in terminal.refused("rate", "a.csv", "--anchor", "rok=0")
    assert "NAME=ELO" in terminal.refused("rate", "a.csv", "--anchor", "rock")


@pytest.mark.parametrize(
    ("case", "options"),
    [("with_advantage", []), ("without_advantage", ["--first-move-advantage", 0])],
)
def test_with_no_prior_the_ratings_are_ordos(terminal, case, options):
    ordo = json.loads(reference_file("ratings/tcec_s6_stage2.ordo.json").read_text())[case]
    board = terminal.json(
        "rate", reference_file("ratings/tcec_s6_stage2.csv"), "--prior", 0, *options
    )
    ours = {row["agent"]: row["elo"] - 1500 for row in board["standings"]}
    assert ours == pytest.approx(ordo["ratings"], abs=0.1)
    assert board["first_move_advantage"] == pytest.approx(ordo["white_advantage"], abs=0.1)


def test_groups_linked_only_by_wins_need_the_prior(terminal):
    season = reference_file("ratings/tcec_s5_stage1.csv")
    standings = terminal.json("rate", season)["standings"]
    assert all(0 < row["elo"] < 3000 for row in standings)
    assert {row["tier"] for row in standings} == {1, 2, 3, 4}
    message = terminal.refused("rate", season, "--prior", 0)
    assert "these 4 tiers" in message
    assert all(name in message for name in ("Bugchess2 1.9", "Firefly 2.6", "Redqueen 1.14"))


@pytest.mark.parametrize(("format", "row"), [("markdown", "| Zoë | "), ("latex", "& Zoë & ")])
def test_the_table_can_go_in_a_report(terminal, format, row):
    assert row in terminal.run("rate", terminal.write("a.csv", table()), "--format", format).stdout
