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
    ("text", "message"),
    [
        ("[[1, 2],\n []]", "Line 2, column 2: this node is empty"),
        ("[1, chance [0.4: 1, 0.5: 2]]", "column 5: this node's probabilities add up to 0.9"),
        ("chance [1, 2]", "column 9: an outcome needs a probability"),
        ("[a 0.5: 1]", "only the branches of `chance"),
        ("[[1, 2]", "column 1: this node's . is never closed"),
        ("[1, 2]]", "column 7: expected the end of the tree"),
        ("[1, (2, 3)]", "column 5: leaves must be all numbers or all pairs"),
        ("[a: 1, a: 2]", "two branches called a"),
        ("[1, nan]", "column 5: expected a number"),
        ("[1,000]", "000 begins with 0"),
        ("[1e12]", "must lie within"),
        ("7", "a tree needs a move"),
        ("highest = 5 [1, 6]", "column 17: this leaf breaks the declared highest = 5"),
        ("higest = 5 [1]", "Did you mean highest"),
        pytest.param("[" * 51 + "1" + "]" * 51, "may be 50 moves deep", id="deep"),
        pytest.param("[" + "1," * 10_000 + "]", "may have 10,000 nodes", id="wide"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, message):
    with pytest.raises(SpecError, match=message):
        load_game(f"tree:{text}")
