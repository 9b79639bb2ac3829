"""Properties of the readers of PGN, opening books and UCI options."""

import contextlib
import random

import chess
import chess.pgn
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyground_agents.adapters.uci_options import (
    parse_declaration,
    read_options,
    setoption_commands,
    split_options,
)
from plyground_app.inputs.opening_files import openings_in
from plyground_app.inputs.pgn_games import TextError
from plyground_app.result_files.collector import ResultCollector
from plyground_app.result_files.pgn import as_pgn, looks_like_pgn, read_pgn
from plyground_games import Mover, SpecError, load_game
from plyground_games.move_lists import opening_moves
from plyground_games.outcomes import Outcome, PlayedMove, Reason, SeatOutcome
from plyground_server.identity import Version
from plyground_server.results.matches import Match

CHESS, OTHELLO = load_game("chess"), load_game("othello")
STANDARD_TERMINATIONS = ("abandoned", "adjudication", "normal", "rules infraction", "time forfeit")


def texts_of(pieces):
    """Texts that are mostly made of a notation's own pieces, which are separated by |."""
    piece = st.sampled_from(pieces.split("|")) | st.text(max_size=2)
    return st.lists(piece, max_size=25).map("".join)


def random_board(seed):
    """A few moves in, with the game not over."""
    rng, board = random.Random(seed), chess.Board()
    for _ in range(rng.randint(1, 24)):
        board.push(rng.choice(list(board.legal_moves)))
        if board.is_game_over():
            board.pop()
    return board


def uci(board):
    return " ".join(map(str, board.move_stack))


def results_of(text):
    read_pgn(text, collector := ResultCollector())
    return collector


BOARDS = st.integers().map(random_board)
BOOKS = texts_of(
    '\n|\n| | |1. |2.|1...|e4 |e5 |Nf3 |f5|d6|{|}|(|)|;|#|*|1-0|$1|"|[|[White "a"]|[Black "b"]'
    f'|[Result "?"]|[FEN "{chess.STARTING_FEN}"]|{chess.Board().epd()} |hmvc |moves |9|fen:'
)


@settings(max_examples=25)
@given(st.lists(BOARDS, min_size=1, max_size=3), st.text(max_size=20), st.integers(10, 80))
def test_a_book_that_python_chess_writes_is_read_back(boards, comment, columns):
    written = []
    for board in boards:
        game = chess.pgn.Game.from_board(board)
        game.next().comment = f"e4 {comment}"
        game.add_line([chess.Move.from_uci("a2a3"), chess.Move.from_uci("a7a6")])
        written.append(game.accept(chess.pgn.StringExporter(columns=columns)))
    assert openings_in("\n\n".join(written), CHESS) == list(map(uci, boards))


@settings(max_examples=50)
@given(st.lists(st.tuples(BOARDS, st.booleans()), max_size=3), st.sampled_from(["#", ";"]))
def test_each_line_of_a_list_is_one_opening(lines, sign):
    text = "".join(
        f"{chess.Board().variation_san(board.move_stack) if is_san else uci(board)} {sign} d4\n"
        for board, is_san in lines
    )
    assert openings_in(text, CHESS) == [uci(board) for board, _ in lines]


@settings(max_examples=50)
@given(BOARDS, st.text(max_size=20))
def test_an_epd_keeps_its_position_whatever_its_comment(board, comment):
    line = board.epd({"c0": comment, "hmvc": board.halfmove_clock, "fmvn": board.fullmove_number})
    assert openings_in(line, CHESS) == [f"fen:{board.fen()}".replace(" ", "_")]


@settings(max_examples=300)
@given(BOOKS, st.sampled_from([CHESS, OTHELLO]))
def test_any_book_gives_legal_openings_or_a_place_in_its_text(text, game):
    try:
        openings, offset = openings_in(text, game), 0
    except TextError as error:
        openings, offset = [], error.offset
    assert 0 <= offset <= len(text)
    for opening in openings:
        assert opening_moves(game, opening)[1] == opening.split() != []


@settings(max_examples=300)
@given(BOOKS)
def test_any_pgn_is_rated_or_refused(text):
    with contextlib.suppress(SpecError):
        results_of(text)


@given(
    st.text('ab"\\[{;#(', min_size=1, max_size=9),
    st.lists(st.text('1-0*{}[]()";#%', min_size=1, max_size=4), max_size=30),
    st.sampled_from(list(Reason)),
)
def test_an_export_has_a_standard_termination_and_is_read_back(name, moves, reason):
    played = [PlayedMove(move, Mover.FIRST) for move in moves]
    seats, outcome = (
        (Version(1, name, ""), Version(2, "~", "")),
        Outcome((SeatOutcome(0, 1, reason),) * 2),
    )
    text = as_pgn(Match.from_play("own", seats, played, outcome, id=1, tournament=1, round=1), {})
    assert any(f'[Termination "{value}"]' in text for value in STANDARD_TERMINATIONS)
    players, evidence = results_of(text * 2).evidence()
    assert ([p.agent for p in players], list(evidence.comparisons.score)) == (
        [name, "~"],
        [0.5, 0.5],
    )


@pytest.mark.parametrize(
    "stub",
    [
        '[Event "a"]\n[White "?"]\n[Black "?"]\n[Result "*"]\n\n*',
        '[Event "a"]\n[White "c"]\n[Black "c"]\n[Result ""]',
        '[Event "a"]\n[Round "2"]',
    ],
)
def test_a_game_that_was_never_begun_is_not_rated(stub):
    game = '[Event "a"]\n[White "a"]\n[Black "b"]\n[Result "1-0"]\n[Termination "rules"]\n\n1-0'
    collector = results_of("\n\n".join([stub, game, stub]))
    assert (len(collector.players), collector.unrated) == (2, 2)


@pytest.mark.slow
@pytest.mark.parametrize("start", ["", "1. e4 ", '[Result "', f"{chess.Board().epd()} "])
def test_no_reader_is_quadratic(start):
    """One that was would run into the limit on a test's time."""
    for piece in ("\n", " ", "1", "{", "(", '\\"', ", ", "a/", "{}"):
        text = f'{start}1{piece * 300_000}x"]'
        looks_like_pgn(text)
        split_options(text)
        with contextlib.suppress(SpecError):
            openings_in(text, CHESS)
        with contextlib.suppress(SpecError):
            results_of(text)


@settings(max_examples=300)
@given(
    texts_of(",|,A=|,Ponder=|,depth=|0|1|no|x| |=|\n"),
    texts_of(" check| spin| combo| button| default| min| max| var| 1| x| "),
)
def test_any_options_give_whole_commands_or_a_refusal(typed, declaration):
    command, options = split_options(f"engine{typed}")
    assert f"engine{typed}" in (command, f"{command},{options}")
    declared = [parse_declaration(f"option name A type{declaration}")]
    with contextlib.suppress(SpecError):
        for line in setoption_commands(read_options(options).settings, declared):
            assert line.startswith("setoption name A")
            assert line.isprintable()
