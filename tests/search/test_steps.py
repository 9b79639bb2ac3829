"""The numbers in a drawn search, and the sentences of the explorer's steps."""

import json
import re
from dataclasses import fields
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from plyground_app.analysis.settings import TreeSettings
from plyground_app.analysis.trees import draw_tree
from plyground_app.browsing.classic_searches import CLASSIC_SEARCHES
from plyground_app.browsing.searches import Search, explore
from plyground_games import SpecError, load_game


def drawn(spec, form="table", **settings):
    return draw_tree(load_game(spec), TreeSettings.of(**settings), form)


def binary_tree(depth, first=0):
    if not depth:
        return first * 7 % 11
    return [binary_tree(depth - 1, 2 * first + side) for side in (0, 1)]


def minimax(tree, choose=max, other=min):
    return choose(minimax(each, other, choose) for each in tree) if isinstance(tree, list) else tree


def beside_the_ring(exploration):
    """List the texts that appear in the picture at each step."""
    texts = [[] for _ in exploration.steps]
    for group in ElementTree.fromstring(exploration.svg).findall("{*}g"):
        texts[int(group.get("data-from"))] += [text.text for text in group.findall("{*}text")]
    return texts


def test_a_typed_tree_is_searched_whole_or_refused():
    tree = binary_tree(8)
    whole = explore(Search(tree=str(tree)))
    assert whole.summary.startswith(f"Value {minimax(tree)}.")
    assert "of 256 leaves" in whole.summary
    with pytest.raises(SpecError, match=r"512 leaves, and the limit is .* 300 leaves"):
        explore(Search(tree=str(binary_tree(9))))


def test_an_estimate_is_called_one_in_every_format():
    spec = "tree:[[[1, 2], 3], 0]"
    assert "Estimated value" in drawn(spec, depth=2)
    assert drawn(spec, depth=2).count("(estimate)") == 3  # The leaf, and the two nodes above it.
    assert drawn(spec, "dot", depth=2).count("(estimate)") == 3
    assert drawn(spec, "svg", depth=2).count("italic") == 4  # With the legend's.
    root = json.loads(drawn(spec, "json", depth=2))["root"]
    assert [child["estimated"] for child in root["children"]] == [True, False]
    assert "estimate" not in drawn(spec).lower()

    cut = explore(Search(game="connect4"))
    assert "stops at depth 2" in cut.notes[0]
    assert all("estimate" in step.lower() for step in cut.steps if re.search("gives|worth", step))
    assert "Values in italics are estimates." in cut.svg


def test_a_forced_win_within_the_depth_is_no_estimate():
    found = explore(Search(game="tictactoe", moves="a1 a2 b1 b2", depth=1))
    assert found.summary.startswith("Value win.")
    assert "Best move: c1." in found.steps[-1]


@pytest.mark.parametrize(
    ("tree", "labels"),
    [
        ("[1500.5, 0.1234567891, 999999999.25]", ["1500.5", "0.1234567891", "999999999.25"]),
        ("[1e-20, -3]", ["1e−20", "−3"]),
        ("[chance[0.5: 1500.5, 0.5: 0]]", ["750.25"]),
        ("[chance[1/3: 0, 2/3: 10]]", ["6.666…"]),
        ("[chance[1/3: 0, 2/3: 30001]]", ["20000.6…"]),
        ("[chance[0.1: 3, 0.3: -1, 0.6: 0]]", ["0"]),
        ("[chance[1/3: 1, 2/3: 0], 0.3333]", ["0.33333…", "0.3333"]),
    ],
)
def test_a_number_is_exact_or_shows_that_it_was_shortened(tree, labels):
    root = json.loads(drawn(f"tree:{tree}", "json"))["root"]
    assert [child["label"] for child in root["children"]] == labels


def test_a_probability_is_exact():
    text = drawn("tree:chance[a 1/3: 1, b 0.1234: 2, c 8149/15000: 3]")
    assert re.findall(r"\((.*?)\)", text) == ["1/3", "0.1234", "8149/15000"]


def test_the_sentences_say_what_is_kept_summed_and_pruned():
    steps = explore(Search()).steps
    assert "Move 2 gives 12, so MIN keeps 3." in steps
    assert steps[-1].endswith("Best move: 1. Pruned leaves: 4 and 6 (after move 2).")
    assert "Best move: a, tied with c." in explore(Search(tree="[a: 2, b: 1, c: 2]")).steps[-1]

    coin = explore(Search(**CLASSIC_SEARCHES["Weighted coin"]))
    assert "The node is worth 0.4 × 5 + 0.6 × 11 = 8.6." in " ".join(coin.steps)
    assert "0.4×5 + 0.6×11" in coin.svg
    bounded = explore(Search(**CLASSIC_SEARCHES["Cut at chance"]))
    assert "the sum is at most 0.5 × 1 + 0.5 × 10 = 5.5 ≤ α" in " ".join(bounded.steps)
    averaged = explore(Search(**CLASSIC_SEARCHES["Expectimax"]))
    assert "1/3 × 0 + 1/3 × 9 + 1/3 × 12 = 7" in " ".join(averaged.steps)
    assert "≤" not in averaged.svg


@pytest.mark.parametrize("algorithm", ["alphabeta", "minimax", "expectimax", "maxn"])
def test_each_sentence_is_true_of_the_picture(algorithm):
    number = r"−?[\d.]*\d…?"
    claims = {
        rf"(?:MAX|MIN) keeps ({number})\.$": "[≤≥]{}",
        rf"α rises to ({number})": "α {}",
        rf"β falls to ({number})": "β {}",
        rf"is worth (?!at )(?:.* = )?({number})\.?$": "{}",
        rf"is worth at most (?:.* = )?({number})\.?$": "≤{}",
        rf"is worth at least (?:.* = )?({number})\.?$": "≥{}",
        r"is worth (?:.* = )?(\(.*\))\.$": "{}",
    }
    checked = 0
    for seed in range(12):
        game = f"random-tree:seed={seed},chance=0.3,extra_turn=0.2"
        found = explore(Search(game=game, algorithm=algorithm))
        for sentence, texts in zip(found.steps, beside_the_ring(found), strict=True):
            for claim, written in claims.items():
                if said := re.search(claim, sentence):
                    pattern = written.format(re.escape(said[1]))
                    assert any(re.fullmatch(pattern, text) for text in texts), (game, sentence)
                    checked += 1
            for terms, total in re.findall(
                r"(?:worth|most|least) ([^a-z(]+ × [^a-z=,]+) = ([−\d.]*\d)", sentence
            ):
                assert sum_of(terms) == pytest.approx(sum_of(f"1 × {total}"), abs=0.01), sentence
    assert checked > 50


def sum_of(terms):
    plain = re.sub("[()…]", "", terms).replace("−", "-")
    products = [term.split(" × ") for term in plain.split(" + ")]
    return float(sum(Fraction(probability) * Fraction(value) for probability, value in products))


def test_the_servers_tree_shows_only_its_first_step():
    groups = ElementTree.fromstring(explore(Search()).svg).findall("{*}g")
    looks = {(group.get("data-from") == "0", group.get("display")) for group in groups}
    assert looks == {(True, None), (False, "none")}


def test_every_example_can_be_searched_and_round_brackets_are_explained():
    for example in CLASSIC_SEARCHES.values():
        assert "square brackets" not in " ".join(explore(Search(**example)).notes)
    assert "square brackets" in explore(Search(tree="[(3, 12, 8), (2, 4, 6)]")).notes[-1]


@pytest.mark.parametrize("game", ["random-tree", "connect4", "pig:goal=5", "centipede"])
def test_the_parameters_that_the_form_shows_give_the_same_game(game):
    shown = explore(Search(game=game, depth=1)).parameters_text
    assert load_game(f"{game.partition(':')[0]}:{shown}") == load_game(game)
    assert shown.count("=") == len(fields(load_game(game)))
