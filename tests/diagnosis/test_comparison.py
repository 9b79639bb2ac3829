"""An agent's tree beside the right one, as text and as a picture."""

from dataclasses import replace
from xml.etree import ElementTree

from plyground_agents.analysis.diagnosis.findings import Problem, SearchFault, ShownNode
from plyground_app.drawing.tree.comparison import comparison_svg, comparison_text


def shown(prunes):
    rolls = [ShownNode("leaf", roll, 0.5, roll, is_pruned=prunes) for roll in "48"]
    late = ShownNode("chance", "<b>", None, "" if prunes else "6", prunes, False, True, rolls)
    second = ShownNode("min", "b", label="≤2" if prunes else "2", is_chosen=not prunes)
    second.children = [ShownNode("leaf", "x", label="2"), late]
    first = ShownNode("leaf", "a", label="3", is_chosen=prunes)
    return ShownNode("max", label="3", children=[first, second])


FAULT = SearchFault(
    problem=Problem.MISSED_CUT,
    detail="",
    seat="first",
    moves=[],
    position="",
    agent_tree=shown(prunes=False),
    right_tree=shown(prunes=True),
    tree_notes=["A note."],
)

COLUMNS = """\
Your search                           The right search
MAX 3                                 MAX 3
├── a: 3                              ├── a*: 3
└── b*: MIN 2                         └── b: MIN ≤2
    ├── x: 2                              ├── x: 2
    └── <b>: chance 6  ← differs          └── <b>: pruned: chance  ← differs
        ├── 4 (0.5): 4                        ├── 4 (0.5): pruned: 4
        └── 8 (0.5): 8                        └── 8 (0.5): pruned: 8

A note. * marks the move played. ≤ and ≥ mark bounds."""


def test_each_node_shares_a_row_with_its_twin_unless_the_terminal_is_narrow():
    assert comparison_text(FAULT) == COLUMNS
    stacked = comparison_text(FAULT, width=50).splitlines()
    assert max(map(len, stacked)) <= 50
    assert (stacked[0], stacked[9]) == ("Your search", "The right search")


def test_the_picture_holds_both_trees_and_needs_no_styles():
    picture = ElementTree.fromstring(comparison_svg(FAULT))
    texts = [text.text for text in picture.findall(".//{*}text")]
    assert {"Your search", "The right search", "first difference", "≤2", "A note."} <= set(texts)
    assert texts.count("<b>") == 2
    assert not any({"style", "id"} & part.attrib.keys() for part in picture.iter())


def test_a_missing_value_is_explained():
    fault = replace(FAULT, agent_tree=replace(FAULT.agent_tree, label=""))
    assert "a value only where" in comparison_text(fault)
    assert "a value only where" in comparison_svg(fault)


def test_a_fault_without_trees_draws_nothing():
    bare = replace(FAULT, agent_tree=None, right_tree=None)
    assert comparison_text(bare) == comparison_svg(bare) == ""
