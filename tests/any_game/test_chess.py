"""Chess, and tournaments with UCI engines and opening books."""

import io
import sys

import chess
import chess.pgn
import pytest

from plyground.v1.tournaments_pb2 import GetTournamentRequest
from plyground_games import IllegalMove, Mover, load_game
from plyground_games.perft import perft
from support.outside import need_stockfish
from support.positions import after, random_match
from support.terminal import loser, reasons

CHESS = load_game("chess")
SHUFFLE = "g1f3 g8f6 f3g1 f6g8 "
MATE_IN_ONE = "6k1/5ppp/8/8/8/8/5PPP/R5K1 w - -"


@pytest.fixture
def stockfish():
    return need_stockfish()


def test_perft_and_material():
    assert [perft(CHESS.start(), depth) for depth in (1, 2, 3)] == [20, 400, 8902]
    assert CHESS.evaluate(CHESS.restore("4k3/pr6/8/8/8/8/8/QNB1K3 w - - 0 1")) == 9 + 3 + 3 - 5 - 1


@pytest.mark.parametrize(
    ("state", "utilities"),
    [
        (f"{chess.STARTING_FEN} moves {SHUFFLE * 2}", (0, 0)),
        ("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", (0, 0)),
        ("7k/8/6K1/8/8/8/8/N7 w - - 0 1", (0, 0)),
        (f"{MATE_IN_ONE} 99 80 moves a1a2", (0, 0)),
        (f"{MATE_IN_ONE} 99 80 moves a1a8", (1, -1)),
    ],
    ids=["repetition", "stalemate", "material", "fifty moves", "mate on the fiftieth"],
)
def test_how_it_ends(state, utilities):
    end = CHESS.restore(state)
    assert (end.mover(), end.moves(), end.utilities()) == (Mover.NOBODY, [], utilities)


def test_a_state_remembers_repetitions_and_matches_end_where_python_chess_says():
    restored = CHESS.restore(CHESS.state(after(CHESS, f"{SHUFFLE} g1f3 g8f6 f3g1")))
    assert not restored.play(chess.Move.from_uci("f6g8")).moves()
    for position in (p for seed in range(3) for p in random_match(CHESS, seed)[::-7]):
        board = position.board()
        is_over = board.is_game_over() or board.is_repetition() or board.is_fifty_moves()
        assert is_over == (position.mover() is Mover.NOBODY)


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_stockfish_tops_a_round_robin_whose_pgn_opens_in_python_chess(terminal, stockfish):
    searches = [
        f"{kind}:nodes=100" for kind in ("minimax", "alphabeta", "expectimax", "suboptimal-min")
    ]
    field = ["sf=uci:stockfish,depth=4,Hash=1", "random", *searches]
    terminal.write(
        "book.epd", 'r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - id "a";'
    )
    board = terminal.json(
        "run", "-g", "chess", "-a", *field, "--rounds", 1, "--openings", "book.epd", "--seed", 1
    )
    assert (board["standings"][0]["agent"], board["standings"][0]["wins"]) == ("sf", 10)
    terminal.run("verify")

    exported = io.StringIO(terminal.run("export", "--format", "pgn").stdout)
    for match in terminal.read("matches"):
        read = chess.pgn.read_game(exported)
        assert (read.errors, match["reason"]) == ([], "rules")
        assert [*map(str, read.mainline_moves())] == match["moves"][1:]
        assert (
            read.headers["Result"] == read.end().board().result(claim_draw=True) == match["result"]
        )


ENGINE = """
import sys, time
for line in sys.stdin:
    print(line, end="", file=open(sys.argv[2], "a"))
    word = line.split()[0]
    if word == "uci":
        print("option name Style type string default plain", "uciok", sep="\\n", flush=True)
    elif word == "isready":
        print("readyok", flush=True)
    elif word == "go":
        exec(sys.argv[1])
"""


@pytest.mark.parametrize(
    ("at_go", "reason"),
    [
        ("time.sleep(999)", "timeout"),
        ("sys.exit(3)", "crash"),
        ("print(chr(98) + 'estmove a1a8'); sys.stdout.flush()", "crash"),
    ],
    ids=["hangs", "dies", "cheats"],
)
def test_an_engine_gets_its_options_and_our_clock_and_forfeits_for_its_faults(
    terminal, at_go, reason
):
    terminal.write("engine.py", ENGINE)
    heard = terminal.folder / "heard"
    agent = f'e=uci:{sys.executable} engine.py "{at_go}" {heard},Style=wild'
    matches = terminal.duel(agent, "--match-time", "2s", "--increment", "100ms", game="chess")
    assert (reasons(matches), [loser(match) for match in matches]) == ([reason] * 2, ["e"] * 2)
    assert "setoption name Style value wild" in heard.read_text()
    assert " winc 100 binc 100" in heard.read_text()


def test_a_uci_engine_is_refused_another_game_and_an_unknown_option(terminal, stockfish):
    assert "plays chess" in terminal.refused("run", "-g", "pig", "-a", "uci:stockfish", "random")
    message = terminal.refused("run", "-g", "chess", "-a", "uci:stockfish,Hush=4", "random")
    assert "Unknown engine option 'Hush'" in message


def test_a_move_is_parsed_only_as_the_referee_lists_it():
    position = CHESS.restore("r3k3/1P6/8/3pP3/8/8/8/R3K2R w KQq d6 0 1")
    legal = CHESS.moves_by_text(position)
    assert {text: CHESS.parse_move(position, text) for text in legal} == legal
    for text in ("e1h1", "b7b8", "b7b8k", "0000", "Q@e4", "E1G1", "e8d8", ""):
        with pytest.raises(IllegalMove, match="legal moves are"):
            CHESS.parse_move(position, text)


@pytest.mark.slow
def test_each_round_of_any_game_takes_the_next_opening_and_none_is_shown_ahead(terminal):
    terminal.write("book.txt", "4453\n1 2\n")
    server = terminal.serve(
        "-g", "connect4", "-a", "random", "greedy", "--rounds", 1, "--opening-plies", 1
    )
    server.wait_for("Finished tournament 1")
    create = "tournament create -g connect4 -a random greedy --rounds 3 --openings book.txt"
    terminal.run(*create.split(), "--server", server.address)
    server.wait_for("Finished tournament 2")
    begun = {
        m["round"]: "".join(m["moves"][: m["opening_plies"]]) for m in terminal.read("matches")
    }
    assert begun == {1: "4453", 2: "12", 3: "4453"}
    assert "4453" not in str(server.tournaments.GetTournament(GetTournamentRequest())).replace(
        " ", ""
    )
