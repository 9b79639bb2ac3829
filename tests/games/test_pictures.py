"""A game's picture, and the one SVG that shows a whole match."""

import random
from collections import namedtuple
from dataclasses import dataclass
from xml.etree import ElementTree

import pytest

from plyground_app.browsing.boards import better_moves
from plyground_games import Mover, Picture, Piece, load_game, load_game_file
from plyground_games.catalogue import GAMES
from plyground_games.checks import inspect_game
from plyground_games.coins import Coins
from plyground_games.match_pictures import MatchPicture
from plyground_games.move_lists import plies_along, positions_along
from plyground_games.notebooks import match_html
from plyground_games.position import movers_of, moves_of
from support.browser import AWKWARD
from support.outside import ROOT, needs_openspiel

HEX = "openspiel:hex(board_size=3)"
SPECS = [*GAMES, "pig:seats=8", "tron:seats=4", "dilemma:noise=0.3", "random-tree:chance=0.5"]
SPECS += [
    pytest.param(f"openspiel:{name}", marks=needs_openspiel)
    for name in ("go(board_size=5)", "hex(board_size=4)")
]


def random_match(game, most_plies=60, seed=1):
    rng, position, texts = random.Random(seed), game.start(), []
    while position.mover() is not Mover.NOBODY and len(texts) < most_plies:
        if position.mover() is Mover.SEVERAL:
            moves = {seat: rng.choice(moves_of(position, seat)) for seat in movers_of(position)}
            move = game.traits.joint_move(moves)
        else:
            move = rng.choice(position.moves())
        texts += game.texts_of(position, move)
        position = position.play(move)
    return position, texts


def shown(svg, ply=None):
    """The class, attributes and text of each shape. With no ply, as a file's viewer has it."""
    found = set()
    for group in ElementTree.fromstring(svg):
        if ply is not None and "data-from" in group.attrib:
            is_shown = int(group.get("data-from")) <= ply < int(group.get("data-until"))
        else:
            is_shown = group.get("display") != "none"
        for styled in group.iter() if is_shown else []:
            for shape in styled if "class" in styled.attrib else []:
                found.add((styled.get("class").split()[0], str(shape.attrib), shape.text))
    return found


def of_kind(shapes, *kinds):
    return {shape for shape in shapes if shape[0] in kinds}


@pytest.mark.parametrize("spec", SPECS)
def test_a_match_shows_each_positions_own_picture_at_its_ply(spec):
    game = load_game(spec)
    moves = random_match(game, 24)[1]
    picture = MatchPicture.of(game, moves)
    assert not picture.fault
    svg = picture.svg()
    for ply, position in enumerate(positions_along(game, moves)):
        alone, within = shown(game.picture(position).svg()), shown(svg, ply)
        marks = of_kind(alone | within, "paper", "last", "edge")
        assert within - marks == alone - marks
    assert shown(svg) == shown(svg, len(moves))
    assert shown(svg, 0) != shown(svg)
    assert of_kind(shown(svg, min(len(moves), game.traits.seats)), "last")


@pytest.mark.parametrize("spec", SPECS)
def test_every_move_but_a_pass_can_be_clicked(spec):
    game = load_game(spec)
    picture = MatchPicture(game)
    for ply in plies_along(game, random_match(game, 16)[1]):
        if ply.mover.is_seat:
            clicks = picture.clicks(ply.mover)
            targets = {
                g.get("data-target") for g in ElementTree.fromstring(picture.targets(clicks))
            }
            missing = [text for text, cells in clicks.items() if not set(cells) & targets]
            assert all("pass" in text.lower() for text in missing)
            assert len(set(map(tuple, clicks.values()))) == len(clicks)
        picture.add(ply)


@pytest.mark.parametrize(
    ("spec", "moves", "lines"),
    [
        ("connect4", "1 1 2 2 3 3", []),
        ("connect4", "1 1 2 2 3 3 4", ["0,500 100,500 200,500 300,500"]),
        ("tictactoe", "a2 a1 b1 b2 c1 c3", ["0,200 100,100 200,0"]),
        pytest.param(HEX, "2 0 4 1 7", ["200,0 150,86.6 200,173.2"], marks=needs_openspiel),
        pytest.param(HEX, "0 3 1 4 8 2", ["50,86.6 150,86.6 200,0"], marks=needs_openspiel),
    ],
)
def test_the_winning_line_is_marked(spec, moves, lines):
    drawn = of_kind(shown(MatchPicture.of(load_game(spec), moves.split()).svg()), "win")
    assert [attributes for _, attributes, _ in drawn] == [str({"points": line}) for line in lines]


@pytest.mark.parametrize(
    ("spec", "moves", "note"),
    [
        ("othello", "d3 c3 b3 b2 f5 a3 a1 c1", "Black can flip no disc, and so must pass."),
        ("checkers", "11-15 22-18", "Black can capture, and so must."),
        ("chess", "f2f3 e7e5 g2g4 d8h4", "Checkmate."),
    ],
)
def test_a_forced_move_is_explained(spec, moves, note):
    assert MatchPicture.of(load_game(spec), moves.split()).notes == {len(moves.split()): note}


@pytest.mark.parametrize("file", ["kalah.py", "fast_kalah.py"])
def test_kalah_ends_with_every_seed_in_a_store(file):
    game = load_game_file(ROOT / "examples" / file)
    for seed in range(5):
        end = random_match(game, 400, seed)[0]
        cells = game.picture(end).cells
        first, second = (int(cells[str(seat)].text) for seat in game.traits.all_seats)
        assert first + second == 48
        assert (first > second) - (first < second) == end.utilities()[0]
        assert f"[{first:2}]" in game.view(end, Mover.FIRST)


@needs_openspiel
def test_go_ends_with_its_score():
    game = load_game("openspiel:go(board_size=3)")
    *_, end = positions_along(game, ["4", "9", "9"])
    assert game.picture(end).caption == "B+1.5: Black 9, White 0 + 7.5 komi."


@needs_openspiel
def test_a_better_move_is_drawn_only_if_it_touches_a_cell():
    game = load_game("openspiel:go(board_size=3)")
    assert list(better_moves(game, ["4", "0"], {1: "9", 2: "1"})) == [2]  # 9 is the pass.


def test_a_board_is_turned_for_the_seat_at_its_top():
    game = load_game("chess")
    for seat, is_a1_lower in [(None, True), (Mover.FIRST, True), (Mover.SECOND, False)]:
        cells = MatchPicture(game, seat).latest.cells
        assert (cells["a1"].box.top > cells["a8"].box.top) == is_a1_lower


def test_a_games_text_stays_text():
    picture = Picture()
    picture.cell(AWKWARD, 0, 0, Piece("<"), text=AWKWARD + "\x00", corner="&")
    picture.label(0, 1, AWKWARD)
    picture.caption = "<b>"
    assert {AWKWARD, "&", "<b>"} <= {text for _, _, text in shown(picture.svg())}


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Picture().cell("a", 0, 0, colour='red" onclick="x'), "is no colour"),
        (lambda: Picture(background="#12345"), "is no colour"),
        (lambda: Picture(pieces=[Piece("disc", "light blue")]), "is no colour"),
        (lambda: Picture(pieces=["X", "O"]), "A piece is written like"),
        (lambda: Picture().cell("a", 0, 0, Piece("black", "disc")), "shape is one character"),
        (lambda: Picture().cell("a", 0, 0, Piece(mark="star")), "mark is one of"),
        (lambda: Picture("hex"), "square, hexagon"),
    ],
)
def test_a_mistake_is_refused_where_it_is_made(make, words):
    with pytest.raises((ValueError, TypeError), match=words):
        make()


def test_equal_names_are_one_cell_and_a_line_shows_on_tiles():
    picture = Picture()
    picture.cell((0, 1), 0, 0, text="dark", colour="#008")
    picture.cell(7, 1, 0)
    picture.line([namedtuple("Place", "seat pit")(Mover.FIRST, 1), "7"])
    svg = picture.svg()
    assert svg.index('class="cell') < svg.index('class="line')
    assert 'class="text" fill="#ffffff"' in svg


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("        return picture\n", "", "must return its Picture"),
        ("[(seat, move)]", "(seat.word * 2, -move)", "named no cell"),
    ],
)
def test_check_finds_a_picture_that_would_be_left_unused(terminal, old, new, words):
    rules = (ROOT / "examples/kalah.py").read_text().replace(old, new)
    flaws = inspect_game(load_game_file(terminal.write("k.py", rules)), matches=1).flaws
    assert words in flaws["picture"][0]


@dataclass(frozen=True)
class BadlyDrawn(Coins):
    def picture(self, position):
        picture = super().picture(position)
        if position.coins < self.n:
            picture.line(["coin 1", "nowhere"])
        return picture


def test_a_picture_that_fails_is_found_by_check_and_leaves_the_text():
    detail, moves = inspect_game(BadlyDrawn(), matches=1).flaws["picture"]
    assert "goes through nowhere" in detail
    assert len(moves) == 1
    assert "<pre>Coins left: 19</pre>" in match_html(BadlyDrawn(), ["2"], "A match")


def test_a_long_match_stays_small_in_a_notebook():
    game = load_game("chess")
    moves = next(m for seed in range(20) if len(m := random_match(game, 300, seed)[1]) == 300)
    assert len(match_html(game, moves, "long").encode()) < 500_000
