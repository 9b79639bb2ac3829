"""Refuses a tree whose commas and semicolons are ambiguous.

A comma between digits is a separator in `[3,5]`, but a decimal point in `[3,5; 2,5]`. The rest of
the node tells which. The form that `Notation` writes has no spaces, and always passes.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from plyground_common.errors import SpecError
from plyground_games.trees.tokens import Token


@dataclass
class _Node:
    """The indexes of the tokens that separate one node's branches."""

    commas: list[int] = field(default_factory=list)
    semicolons: list[int] = field(default_factory=list)
    has_spaces: bool = False  # Whether there is a space before any branch but the first.


def check_separators(tokens: Sequence[Token]) -> None:
    nodes = list(_nodes(tokens))
    has_semicolons = any(node.semicolons for node in nodes)
    has_spaces = any(token.follows_space for token in tokens)
    for node in nodes:
        for comma in node.commas:
            if _may_be_decimal(tokens, comma):
                # In `a: 3,5` and `0,4: 5`, one branch would have a label and the other none.
                has_one_label = (tokens[comma - 2].text == ":") != (tokens[comma + 2].text == ":")
                if has_semicolons or node.has_spaces or (has_one_label and has_spaces):
                    raise _decimal_comma(tokens[comma - 1], tokens[comma + 1])
        if node.commas and node.semicolons:
            raise tokens[node.semicolons[0]].error(
                "this node has both commas and semicolons. Use one of them, put each inner node "
                "in [ ], and write decimals with a point."
            )
    for commas in vectors_in(tokens):
        has_spaces = any(tokens[comma + 1].follows_space for comma in commas)
        for comma in commas:
            if has_spaces and _may_be_decimal(tokens, comma):  # As in (1,5, 2,5).
                raise _decimal_comma(tokens[comma - 1], tokens[comma + 1])


def vectors_in(tokens: Sequence[Token]) -> Iterator[list[int]]:
    """Yield the indexes of the commas inside each pair of round brackets."""
    commas: list[int] = []
    for index, token in enumerate(tokens):
        if token.is_sign("("):
            commas = []
        elif token.is_sign(","):
            commas.append(index)
        elif token.is_sign(")"):
            yield commas
            commas = []


def _nodes(tokens: Sequence[Token]) -> Iterator[_Node]:
    """Yield each node as it closes. Other mistakes are left for the parser to report."""
    open_nodes: list[_Node] = []
    is_in_vector = False
    for index, token in enumerate(tokens[:-1]):
        before, after = tokens[index - 1], tokens[index + 1]
        if token.is_sign("()"):
            is_in_vector = token.text == "("
        if open_nodes and not is_in_vector:
            node = open_nodes[-1]
            if token.is_sign(",;") and before.is_sign("[,;"):
                raise token.error(
                    f"a branch is missing before this `{token.text}`. Write its value, or delete "
                    f"the `{token.text}`."
                )
            if token.is_sign(",;") and not after.is_sign("]"):
                (node.commas if token.text == "," else node.semicolons).append(index)
                node.has_spaces |= after.follows_space
            elif _ends_a_branch(before) and not token.is_sign(",;:]"):
                node.has_spaces |= token.follows_space
        if token.is_sign("["):
            open_nodes.append(_Node())
        elif token.is_sign("]") and open_nodes:
            yield open_nodes.pop()


def _ends_a_branch(token: Token) -> bool:
    return token.is_sign("])") or token.is_number


def _may_be_decimal(tokens: Sequence[Token], comma: int) -> bool:
    """True for the comma of `3,5`, but not for those of `3,12,8` or `1:3,2:5`."""
    if not _joins_digits(tokens, comma) or not re.fullmatch(r"[-+−–]?\d+", tokens[comma - 1].text):
        return False
    is_between_labels = tokens[comma - 2].text == ":" == tokens[comma + 2].text
    is_in_a_list = _joins_digits(tokens, comma - 2) or _joins_digits(tokens, comma + 2)
    is_fraction = re.fullmatch(r"\d+(%|[eE][-+]?\d+)?", tokens[comma + 1].text)
    return bool(is_fraction) and not is_between_labels and not is_in_a_list


def _joins_digits(tokens: Sequence[Token], index: int) -> bool:
    if not 0 < index < len(tokens) - 1 or not tokens[index].is_sign(","):
        return False
    before, comma, after = tokens[index - 1 : index + 2]
    is_bare = not (comma.follows_space or after.follows_space or after.is_quoted)
    return is_bare and before.text[-1:].isdecimal() and after.text[:1].isdecimal()


def _decimal_comma(whole: Token, fraction: Token) -> SpecError:
    left, right = whole.text[:20], fraction.text[:20]
    return whole.error(
        f"{left},{right} may be one number or two. Write {left}.{right} for one, "
        f"or `{left}, {right}` for two."
    )
