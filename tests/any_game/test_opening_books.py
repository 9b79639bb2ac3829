"""Opening books: each is read as it was meant, or refused with its line."""

import bz2
import gzip
import io
import lzma
import zipfile

import pytest

from plyground_agents import turn_after
from plyground_app.inputs import packed_books
from plyground_app.inputs.opening_files import read_openings
from plyground_games import SpecError, load_game
from plyground_games.typed_positions import played
from plyground_server import limits

FEN = "6k1/5ppp/8/8/8/8/5PPP/R5K1 w - -"
TWO = ["e2e4 c7c6", "g1f3 g8f6"]
TAGS = '[Event "a"]\n[Result "*"]\n\n'
BEFORE_A_PASS = "d3 c3 b3 b2 f5 a3 a1 c1"


def set_up(counters):
    return f"fen:{FEN} {counters}".replace(" ", "_")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, game="chess", seed=None):
        (tmp_path / "book").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_openings(tmp_path / "book", load_game(game), seed)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "e2e4 c7c6\n\n# a comment\ng1f3, g8f6# d2d4",
        "e4 c6 ; d4\n; d4\n{d4}\nNf3 {d4} Nf6",
        'e2e4;c7c6;\n"Nf3";"Nf6"',
        "1. e4 c6 # 2. d4\n1.Nf3 Nf6 ; 2. d4",
        "1. e4 c6\nNf3 Nf6",
        "1. e4\n1... c6\n1.\nNf3\nNf6 *",
        "1. e4 c6 * 1. ♘f3 ♞f6 1-0",
        "1. e2-e4! c6?! $5 +=\n1 Ng1-f3 1…Nf6 =",
        f"{TAGS}\n\n1. e4 {{a\n\n[%clk 1]}}\n\nc6 (1... c5 (1... e5) 2. Qh5#) *\n{TAGS}1. Nf3 Nf6",
        f"{TAGS}1. e4 c6\n{TAGS}*\n{TAGS}{TAGS}1. Nf3 Nf6 1/2-1/2 {{d4}}\n%d4\n{TAGS}",
        f"{TAGS}1. e4 c6 *\n\ufeff{TAGS}1. Nf3 Nf6 *\x1a",
    ],
    ids=range(11),
)
def test_comments_are_not_played_and_games_stay_apart(read, text):
    assert read(text) == TWO


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        (f"{FEN} bm Ra8#;", set_up("0 1")),
        (f"{FEN} 7 30 ; a note", set_up("7 30")),
        (f'{FEN} bm Ra8#; c4 "x; hmvc 1 #"; fmvn 30; hmvc 7; # hmvc 2', set_up("7 30")),
        (f'"{FEN} id ""a""; hmvc 7;",,', set_up("7 1")),
        (f"{FEN} 7 30 moves h2h3", set_up("7 30") + " h2h3"),
        (f"{set_up('7 30')} h2h3", set_up("7 30") + " h2h3"),
        (f'[FEN "{FEN} 3 9"]\n\n9. h3 h6 10. h4 *', set_up("3 9") + " h2h3 h7h6 h3h4"),
        (f'[FEN "{FEN} 3 9"]\n\n1. h3 *', set_up("3 9") + " h2h3"),
        (f'[FEN "{FEN} 3 9"]\n\n*', set_up("3 9")),
    ],
    ids=range(9),
)
def test_a_position_keeps_its_counters_and_its_moves(read, text, opening):
    assert read(text) == [opening]


@pytest.mark.parametrize(
    "word", ["nf3", "Sf3", "Cf3", "\u041af3", "bb4", "bc4", "dxd4", "Nf9", "2d4", "--", "d4d", "<a"]
)
def test_a_word_that_is_no_move_never_becomes_one(read, word):
    with pytest.raises(SpecError, match=f"line 5: '{word}' is not a move"):
        read(f"{TAGS}1. e4 e5\n2. {word} *")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("e2e4\ne2e5", "line 2: 'e2e5' cannot be played"),
        ("1. d4 d5 2. Nf3 Nf6 3. Nd2", "ambiguous"),
        ("f2f3 e7e5 g2g4 d8h4", "over after"),
        ("1. e4 e5# d4", "not checkmate"),
        (f"{TAGS}1. e4 e5\n\n1. d4 d5", "line 6: expected move 2, but found 1"),
        ("e4 e5 * d4", "goes on after its result"),
        ("1. e4 {a\n1. d4 {b}", "line 1: this comment is never closed"),
        (f"{TAGS}1. e4 (1. d4 *\n{TAGS}1. c4 ) *", "line 4: this variation is never closed"),
        ("1. e4\n1. d4 ) d5", r"line 2: this \) closes no"),
        (f'[Event "a"]\n[FEN "{FEN}"]\n[FEN "x"]', "line 3: this game has two FEN tags"),
        ('[SetUp "1"]\n1. e4', "no FEN tag"),
        ('[Variant "Fischerandom"]\n1. e4', "Chess960"),
        ('[Variant "Atomic"]\n1. e4', "Atomic"),
        ("bqnbrkrn/pppppppp/8/8/8/8/PPPPPPPP/BQNBRKRN w GEge - 0 1", "Chess960"),
        ("8/8/8/8/8/8/8/8 w - -", "no legal position: empty board"),
        (f"{FEN} 0 1 h3 h6", "write the word moves"),
        (f"{FEN} hmvc -3;", "whole number"),
        (f"{FEN} bm h3 hmvc 3;", "between semicolons"),
        (f"{FEN} 2 1 hmvc 3;", "both 2 and 3"),
        (f'{FEN} id "a; hmvc 3;', "quote is never closed"),
        (f"{FEN}; {FEN}", "two positions"),
        ("", "holds no opening"),
        (f"{TAGS}*", "holds no opening"),
        (zipped({"a.pgn": "e4", "b.epd": FEN}), "several files: a.pgn, b.epd"),
        (zipped({"a.pgn": "e4"})[:-9], "Cannot unpack"),
        (zipped({"a.pgn": "e4"}, zipfile.ZIP_LZMA), "Unpack it first"),
        (gzip.compress(b"e4")[:-3], "Cannot unpack"),
        (b"7z\xbc\xaf\x27\x1c", "7-Zip"),
    ],
    ids=range(28),
)
def test_what_is_unclear_is_refused(read, text, message):
    with pytest.raises(SpecError, match=message):
        read(text)


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda data: zipped({"README": "x", "__MACOSX/._b.pgn": "x", "books/b.pgn": data}),
    ],
)
def test_a_packed_book_is_read_up_to_a_limit(read, pack, monkeypatch):
    packed = pack(b"1. e4 c6\r\n1. Nf3 Nf6\r\n")
    assert read(packed) == TWO
    monkeypatch.setattr(packed_books, "MAX_UNPACKED_BYTES", 10)
    with pytest.raises(SpecError, match="unpacks to over"):
        read(packed)


def test_lists_of_any_game_take_comments_and_rows(read):
    assert read("44 ; 5\n4;4\n4 {5} 4 # 5\n;5", "connect4") == ["4 4"] * 3


def test_othello_is_typed_as_its_transcripts_are(read):
    othello, transcript = load_game("othello"), BEFORE_A_PASS.replace(" ", "").upper() + "E3"
    meant = f"{BEFORE_A_PASS} pass e3"
    assert read(f"{transcript}\n{meant}", "othello") == [meant] * 2
    assert played(othello, othello.start(), transcript)[1] == meant.split()
    assert list(turn_after("othello", transcript).history) == meant.split()
    with pytest.raises(SpecError, match="line 1: 'z9' cannot be played"):
        read("f5d6z9", "othello")


def test_a_large_book_is_sampled_from_end_to_end_by_the_seed(read, monkeypatch):
    monkeypatch.setattr(limits, "OPENINGS", 100)
    lines = [f"{FEN} 0 {number}" for number in range(1, 1001)]

    def numbers(lines, seed):
        return [int(text.rpartition("_")[2]) for text in read("\n".join(lines), seed=seed)]

    assert numbers(lines[:100], "a") == list(range(1, 101))
    samples = [numbers(lines, seed) for seed in (None, None, "a", "a", 7)]
    assert samples[0] == samples[1] != samples[2] == samples[3] != samples[4]
    for sample in samples:
        assert len(set(sample)) == 100
        assert {(number - 1) // 200 for number in sample} == set(range(5))
