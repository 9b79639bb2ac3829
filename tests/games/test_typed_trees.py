import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground_games import Mover, SpecError, load_game
from support.positions import after

NESTED = st.lists(
    st.recursive(st.integers(-99, 99), lambda node: st.lists(node, min_size=1, max_size=3)),
    min_size=1,
    max_size=3,
)


def nested(position):
    return [nested(position.play(m)) for m in position.moves()] or position.utilities()[0]


@given(NESTED)
def test_nested_lists_are_read_as_python_reads_them(lists):
    game = load_game(f"tree:{lists}")
    assert nested(game.start()) == nested(load_game(game.spec).start()) == lists


@given(st.text('[](),:=#/.-019 \nachnemxi"', max_size=30))
def test_any_text_is_a_tree_or_an_error_with_a_place(text):
    try:
        game = load_game(f"tree:[{text}")
    except SpecError as error:
        assert str(error).startswith("Line ")  # noqa: PT017
    else:
        assert load_game(game.spec).spec == game.spec


def test_seats_alternate_across_chance_unless_a_kind_is_written():
    game = load_game("tree:[a: chance [h 1/4: [x: min [1, 2]], t 75%: 3]]")
    movers = [after(game, moves).mover() for moves in ("", "a", "a h", "a h x")]
    assert movers == [Mover.FIRST, Mover.CHANCE, Mover.SECOND, Mover.SECOND]
    for each in (game, load_game(game.spec)):
        assert each.chances(after(each, "a")) == [("h", 0.25), ("t", 0.75)]


@pytest.mark.parametrize(
    ("text", "leaves"),
    [
        ("[[1,5], [2,5],]", [[1, 5], [2, 5]]),
        ("[1,2,3,\n4,5,6]", [1, 2, 3, 4, 5, 6]),
        ("[[1.5; 7]; [2 3]]", [[1.5, 7], [2, 3]]),
        ("[(1,5); (2,5)]", [1, 2]),
        ("[1: 3,2: 4]", [3, 4]),
        ('["0.3": 1, "0.7": 2]', [1, 2]),
    ],
)
def test_what_can_mean_only_one_tree_is_read(text, leaves):
    game = load_game(f"tree:{text}")
    assert nested(game.start()) == nested(load_game(game.spec).start()) == leaves


@pytest.mark.parametrize("text", ["[a:1,5]", "[0.1:1,0.25:2]", "lowest=0;[[1,5],07:2]"])
def test_a_stored_tree_with_labels_like_numbers_keeps_its_spec(text):
    assert load_game(f"tree:{text}").spec == f"tree:{text}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[1, 2],\n []]", "Line 2, column 2: this node is empty"),
        ("[1, chance [0.4: 1, 0.5: 2]]", "column 5: this node's probabilities add up to 0.9"),
        ("chance [1, 2]", "column 9: an outcome needs a probability"),
        ("[a 0.5: 1]", "only the branches of `chance"),
        ("[[1, 2]", "column 1: this . is never closed. A ] is missing"),
        ("[[1, 2], [3,", "column 10: this . is never closed"),
        ("[(1, 2, (3, 4)]", r"column 2: this . is never closed. A \) is missing"),
        ("[1, 2]]", "column 7: this ] closes nothing"),
        ("[1, 2], [3, 4]", "column 9: expected the end of the tree.*whole tree are missing"),
        ("((1, 2), (3, 4))", "column 1: this bracket is round"),
        ("[([1, 2], 3)]", "column 2: this bracket is round"),
        ("[min(1, 2)]", "column 5: this bracket is round"),
        ("[[1, 2), 3]", "column 7: this bracket is round"),
        ("[(1, 2], 3]", "column 2: this round bracket is never closed"),
        ("[(1, 2, 3), (4, 5)]", "Write a node in square brackets"),
        ("[{1, 2}]", "column 2: a node takes square brackets"),
        ("[1, (2, 3)]", "column 5: leaves must be all numbers or all pairs"),
        ("[a: 1, a: 2]", "two branches called a"),
        ("[1, nan]", "column 5: expected a number"),
        ("[1,000]", "000 begins with 0"),
        ("[1e12]", "must lie within"),
        ("7", "a tree needs a move"),
        ("highest = 5 [1, 6]", "column 17: this leaf breaks the declared highest = 5"),
        ("higest = 5 [1]", "Did you mean highest"),
        ("[[1,5; 7]; 2]", "column 3: 1,5 may be one number or two. Write 1.5 for one"),
        ("[[1,5]; [2,5]]", "column 3: 1,5 may be one number or two"),
        ("[7, -1,25]", "column 5: -1,25 may be one number or two"),
        ("[a: 1,5]", "column 5: 1,5 may be one number or two"),
        ("chance [0,3: 1, 0,7: 2]", "column 9: 0,3 may be one number or two"),
        ("[1, 2, 3; 4, 5, 6]", "column 9: this node has both commas and semicolons"),
        ("[1, , 2]", "column 5: a branch is missing"),
        ("[[;1], 2]", "column 3: a branch is missing"),
        ("[[0.3:1,0.7:2],4]", "column 3: only the branches of `chance.*Write chance before"),
        ("[0.33:1,0.33:2,0.33:3]", "column 9: only the branches of `chance"),
        ("max [0.3: 1, 2]", "column 6: only the branches of `chance"),
        ("[1/4: 1, 75%: 2]", "column 2: only the branches of `chance"),
        ("total = 1 total = 2 [1]", "total is declared twice"),
        pytest.param("[" * 51 + "1" + "]" * 51, "may be 50 moves deep", id="deep"),
        pytest.param("[" + "1," * 10_000 + "]", "may have 10,000 nodes", id="wide"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, message):
    with pytest.raises(SpecError, match=message):
        load_game(f"tree:{text}")
