"""Reads the notation for trees.

tree   = {("lowest" | "highest" | "total") "=" number} node
node   = number | "(" number "," number {"," number} ")" | [kind] "[" branch… "]"
kind   = "chance" | "max" | "min", or with more than two seats "chance" | "first" | "second" | …
branch = [[label] [probability] ":"] node
"""

import math
import re
from fractions import Fraction

from plyground_common.errors import unknown
from plyground_common.wording import count
from plyground_games.seats import MAX_SEATS, Mover
from plyground_games.trees.brackets import USE_SQUARE_BRACKETS, check_brackets
from plyground_games.trees.forks import (
    Fork,
    Notation,
    add_up_like_probabilities,
    as_probability,
    kinds_of_node,
    plain,
    seat_after,
)
from plyground_games.trees.separators import check_separators, vectors_in
from plyground_games.trees.tokens import LONGEST_NUMBER, Token, tokenize

MAX_NODES = 10_000
MAX_DEPTH = 50
LARGEST_UTILITY = 10**9
_MIN_PROBABILITY = Fraction(1, 10**6)
_MIN_UTILITY = Fraction(1, 10**99)  # A smaller one would be written with a longer exponent.
_MAX_DENOMINATOR = 10**1000  # So that adding up a node's probabilities stays quick.

_ALL_KINDS = kinds_of_node(2) | kinds_of_node(MAX_SEATS)
_DECLARATIONS = ("lowest", "highest", "total")
_NEEDS_CHANCE = "only the branches of `chance [ … ]` have probabilities. Write chance before the [."


def read_notation(text: str) -> Notation:
    tokens = tokenize(text)
    check_brackets(tokens, _ALL_KINDS)
    check_separators(tokens)
    return _Reader(tokens).read()


class _Reader:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens[::-1]
        self._declared: dict[str, float] = {}
        self._has_vectors: bool | None = None
        # The first leaf tells how many seats there are, and the nodes above it need to know.
        self._seats = min(max(2, len(next(vectors_in(tokens), [])) + 1), MAX_SEATS)
        self._kinds = kinds_of_node(self._seats)
        self._nodes = 0
        self._has_spaces = any(token.follows_space for token in tokens)

    def read(self) -> Notation:
        while self._peek().is_word and self._peek(1).text == "=":
            self._declaration()
        start = self._peek()
        root = self._node(Mover.FIRST, 0)
        self._skip_separators()
        if len(self._tokens) > 1:
            raise self._peek().error(
                "expected the end of the tree. If this is another branch, the [ ] round the whole "
                "tree are missing."
            )
        if not root.branches:
            raise start.error("a tree needs a move. Put its leaves in brackets, like [3, 5].")
        return Notation(root, self._declared, bool(self._has_vectors), self._seats)

    def _declaration(self) -> None:
        key, _ = self._take(), self._take()
        if key.text.lower() not in _DECLARATIONS:
            raise key.error(str(unknown("bound", key.text, _DECLARATIONS)))
        if key.text.lower() in self._declared:
            raise key.error(f"{key.text} is declared twice.")
        self._declared[key.text.lower()] = self._utility()
        self._skip_separators()

    def _node(self, next_seat: Mover, depth: int) -> Fork:
        """Read a node. If no kind is written, `next_seat` moves, and the seats take turns."""
        start = self._peek()
        self._nodes += 1
        if self._nodes > MAX_NODES:
            raise start.error(f"a tree may have {MAX_NODES:,} nodes, and this is one more.")
        if depth > MAX_DEPTH:
            raise start.error(f"a tree may be {MAX_DEPTH} moves deep, and this is one more.")
        mover = self._kinds.get(start.text.lower())
        if mover is None and start.text.lower() in _ALL_KINDS:
            raise start.error(
                f"this tree's leaves give it {self._seats} seats, so a node's kind is one of "
                f"{', '.join(self._kinds)}."
            )
        if mover is None and start.text != "[":
            return self._leaf()
        if mover is not None:
            self._take()
        self._expect("[")
        fork = Fork(next_seat if mover is None else mover)
        heads = []
        while self._peek().text != "]":
            heads.append(self._peek())
            label = self._label(fork)
            seat_below = seat_after(fork.mover, next_seat, self._seats)
            fork.branches[label] = self._node(seat_below, depth + 1)
            self._skip_separators()
        self._take()
        if not fork.branches:
            raise start.error("this node is empty. Give it a branch, or write a leaf in its place.")
        if fork.probabilities:
            _check_probabilities(fork, start)
        else:
            self._refuse_probabilities(fork, heads)
        return fork

    def _refuse_probabilities(self, fork: Fork, heads: list[Token]) -> None:
        """Refuse a seat's node whose unquoted labels look like probabilities.

        A stored tree has no spaces and may have such labels, so it is refused only if they total 1.
        """
        labels = zip(fork.branches, heads, strict=True)
        suspects = {
            label: head for label, head in labels if as_probability(label) and not head.is_quoted
        }
        if suspects and (self._has_spaces or add_up_like_probabilities(suspects)):
            label, head = next(iter(suspects.items()))
            raise head.error(f'{_NEEDS_CHANCE} If {label} is a move\'s name, write "{label}".')

    def _label(self, fork: Fork) -> str:
        """Read the label before a branch's colon, and record any probability in `fork`."""
        start, is_chance = self._peek(), fork.mover is Mover.CHANCE
        words = self._before_colon()
        label = str(len(fork.branches) + 1)
        if is_chance:
            probability = words.pop().number() if words else None
            if probability is None or not _MIN_PROBABILITY <= probability <= 1:
                raise start.error(
                    "an outcome needs a probability from 0.000001 to 1, like `heads 0.5: 3`."
                )
            if len(str(probability)) > LONGEST_NUMBER:
                raise start.error("this probability has too many digits. Write one like 1/3.")
        elif words and words[-1].is_number and (words[1:] or set(words[0].text) & set("/%")):
            raise start.error(_NEEDS_CHANCE)
        if words:
            label = " ".join(word.text for word in words)
        if not re.fullmatch(r"[\w.+*-]{1,30}", label):
            raise start.error(f"a label is one word of up to 30 characters, unlike {label[:40]!r}.")
        if label in fork.branches and as_probability(label) and not is_chance:
            raise start.error(_NEEDS_CHANCE)
        if label in fork.branches:
            raise start.error(f"this node has two branches called {label}.")
        if is_chance and probability:
            fork.probabilities[label] = probability
        return label

    def _before_colon(self) -> list[Token]:
        for size in (1, 2):
            ahead = [self._peek(step) for step in range(size + 1)]
            is_on_one_line = len({token.line for token in ahead}) == 1
            if all(t.is_word for t in ahead[:-1]) and ahead[-1].text == ":" and is_on_one_line:
                del self._tokens[-size - 1 :]
                return ahead[:-1]
        return []

    def _leaf(self) -> Fork:
        start = self._peek()
        is_vector = start.text == "("
        if is_vector:
            utilities = self._vector()
        else:
            first = self._utility("a number, a pair like (3, 1), or a node in [ ]")
            utilities = (first, 0 - first)  # Unlike -first, this never gives -0.0.
        if self._has_vectors not in (None, is_vector) and self._seats == 2:
            raise start.error(f"leaves must be all numbers or all pairs. {USE_SQUARE_BRACKETS}")
        self._has_vectors = is_vector

        declared, shown = self._declared, utilities if is_vector else utilities[:1]
        if len(utilities) > MAX_SEATS:
            raise start.error(f"a leaf may have {MAX_SEATS} utilities. {USE_SQUARE_BRACKETS}")
        if len(utilities) != self._seats:
            raise start.error(
                f"this leaf has {count(len(shown), 'utility', 'utilities')}, and another has "
                f"{self._seats}. Give every leaf one for each seat. {USE_SQUARE_BRACKETS}"
            )
        for key, is_broken in [
            ("lowest", min(shown) < declared.get("lowest", -LARGEST_UTILITY)),
            ("highest", max(shown) > declared.get("highest", LARGEST_UTILITY)),
            ("total", sum(utilities) > declared.get("total", math.inf) + 1e-9),
        ]:
            if is_broken:
                raise start.error(f"this leaf breaks the declared {key} = {plain(declared[key])}.")
        return Fork(Mover.NOBODY, utilities=utilities)

    def _vector(self) -> tuple[float, ...]:
        self._take()
        utilities = [self._utility()]
        while len(utilities) < 2 or self._peek().text == ",":
            self._expect(",")
            utilities.append(self._utility())
        self._expect(")", "`)`, since round brackets hold a utility for each seat")
        return tuple(utilities)

    def _utility(self, wanted: str = "a number") -> float:
        token = self._take()
        number = token.number()
        if number is None:
            raise token.unexpected(wanted)
        if abs(number) > LARGEST_UTILITY:
            raise token.error(f"a utility must lie within ±{LARGEST_UTILITY:,}.")
        if 0 < abs(number) < _MIN_UTILITY:
            raise token.error("this utility is too near 0. Write 0.")
        return float(number)

    def _expect(self, sign: str, wanted: str = "") -> Token:
        token = self._take()
        if token.text != sign:
            raise token.unexpected(wanted or f"`{sign}`")
        return token

    def _skip_separators(self) -> None:
        while self._peek().text in (",", ";"):
            self._take()

    def _peek(self, ahead: int = 0) -> Token:
        return self._tokens[max(0, len(self._tokens) - 1 - ahead)]

    def _take(self) -> Token:
        return self._tokens.pop() if len(self._tokens) > 1 else self._tokens[0]


def _check_probabilities(fork: Fork, start: Token) -> None:
    total = Fraction(0)
    for probability in fork.probabilities.values():
        total += probability
        if total.denominator > _MAX_DENOMINATOR:
            raise start.error("this node's probabilities have too many different denominators.")
    if total != 1:
        raise start.error(
            f"this node's probabilities add up to {float(total):.10g}, not 1. "
            "Fractions such as 1/3 are exact."
        )
