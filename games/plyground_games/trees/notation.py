"""Reads and writes the notation for trees.

tree   = {("lowest" | "highest" | "total") "=" number} node
node   = number | "(" number "," number ")" | ["max" | "min" | "chance"] "[" branch… "]"
branch = [[label] [probability] ":"] node
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from plyground_common.errors import unknown
from plyground_games.seats import Mover
from plyground_games.trees.separators import check_separators
from plyground_games.trees.tokens import LONGEST_NUMBER, Token, tokenize

MAX_NODES = 10_000
MAX_DEPTH = 50
LARGEST_UTILITY = 10**9
_MIN_PROBABILITY = Fraction(1, 10**6)
_MIN_UTILITY = Fraction(1, 10**99)  # A smaller one would be written with a longer exponent.
_MAX_DENOMINATOR = 10**1000  # So that adding up a node's probabilities stays quick.

_KINDS = {"max": Mover.FIRST, "min": Mover.SECOND, "chance": Mover.CHANCE}
_WORDS = {mover: word for word, mover in _KINDS.items()}
_DECLARATIONS = ("lowest", "highest", "total")
_NEEDS_CHANCE = "only the branches of `chance [ … ]` have probabilities. Write chance before the [."


@dataclass(eq=False)
class Fork:
    """A node of a tree. A node with no branches is a leaf."""

    mover: Mover
    branches: dict[str, "Fork"] = field(default_factory=dict)
    probabilities: dict[str, Fraction] = field(default_factory=dict)
    utilities: tuple[float, float] = (0.0, 0.0)

    def descendants(self) -> Iterator["Fork"]:
        yield self
        for branch in self.branches.values():
            yield from branch.descendants()


@dataclass
class Notation:
    root: Fork
    declared: dict[str, float]
    has_pairs: bool

    def __str__(self) -> str:
        """Write the tree in its shortest form, with no spaces."""
        declarations = "".join(f"{key}={_plain(value)};" for key, value in self.declared.items())
        return declarations + self._write(self.root, Mover.FIRST)

    def _write(self, fork: Fork, next_seat: Mover) -> str:
        if not fork.branches:
            first, second = map(_plain, fork.utilities)
            return f"({first},{second})" if self.has_pairs else first
        parts = []
        quote = '"' if _add_up_like_probabilities(fork.branches) else ""
        for number, (label, branch) in enumerate(fork.branches.items(), 1):
            if fork.probabilities:
                head = f'"{label}"{fork.probabilities[label]}:'
            else:
                head = "" if label == str(number) else f"{quote}{label}{quote}:"
            parts.append(head + self._write(branch, _seat_after(fork.mover, next_seat)))
        return f"{'' if fork.mover is next_seat else _WORDS[fork.mover]}[{','.join(parts)}]"


def read_notation(text: str) -> Notation:
    tokens = tokenize(text)
    check_separators(tokens)
    return _Reader(tokens).read()


class _Reader:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens[::-1]
        self._declared: dict[str, float] = {}
        self._has_pairs: bool | None = None
        self._nodes = 0
        self._has_spaces = any(token.follows_space for token in tokens)

    def read(self) -> Notation:
        while self._peek().is_word and self._peek(1).text == "=":
            self._declaration()
        start = self._peek()
        root = self._node(Mover.FIRST, 0)
        self._skip_separators()
        if len(self._tokens) > 1:
            raise self._peek().unexpected("the end of the tree")
        if not root.branches:
            raise start.error("a tree needs a move. Put its leaves in brackets, like [3, 5].")
        return Notation(root, self._declared, bool(self._has_pairs))

    def _declaration(self) -> None:
        key, _ = self._take(), self._take()
        if key.text.lower() not in _DECLARATIONS:
            raise key.error(str(unknown("bound", key.text, _DECLARATIONS)))
        if key.text.lower() in self._declared:
            raise key.error(f"{key.text} is declared twice.")
        self._declared[key.text.lower()] = self._utility()
        self._skip_separators()

    def _node(self, next_seat: Mover, depth: int) -> Fork:
        """Read a node. If no kind is written, `next_seat` moves, and the seats alternate."""
        start = self._peek()
        self._nodes += 1
        if self._nodes > MAX_NODES:
            raise start.error(f"a tree may have {MAX_NODES:,} nodes, and this is one more.")
        if depth > MAX_DEPTH:
            raise start.error(f"a tree may be {MAX_DEPTH} moves deep, and this is one more.")
        mover = _KINDS.get(start.text.lower())
        if mover is None and start.text != "[":
            return self._leaf()
        if mover is not None:
            self._take()
        self._expect("[")
        fork = Fork(next_seat if mover is None else mover)
        heads = []
        while self._peek().text != "]":
            if len(self._tokens) == 1:
                raise start.error("this node's [ is never closed.")
            heads.append(self._peek())
            label = self._label(fork)
            fork.branches[label] = self._node(_seat_after(fork.mover, next_seat), depth + 1)
            self._skip_separators()
        self._take()
        if not fork.branches:
            raise start.error(
                "this node is empty. Give it a branch, or write a leaf in its number."
            )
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
            label: head for label, head in labels if _as_probability(label) and not head.is_quoted
        }
        if suspects and (self._has_spaces or _add_up_like_probabilities(suspects)):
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
        if label in fork.branches and _as_probability(label) and not is_chance:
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
        is_pair = start.text == "("
        if is_pair:
            self._take()
            first = self._utility()
            self._expect(",")
            second = self._utility()
            self._expect(")", "`)`, since round brackets hold a pair of utilities")
        else:
            first = self._utility("a number, a pair like (3, 1), or a node in [ ]")
            second = 0 - first  # Unlike -first, this never gives -0.0.
        if self._has_pairs not in (None, is_pair):
            raise start.error("leaves must be all numbers or all pairs.")
        self._has_pairs = is_pair

        declared, shown = self._declared, (first, second) if is_pair else (first,)
        for key, is_broken in [
            ("lowest", min(shown) < declared.get("lowest", -LARGEST_UTILITY)),
            ("highest", max(shown) > declared.get("highest", LARGEST_UTILITY)),
            ("total", first + second > declared.get("total", 2 * LARGEST_UTILITY) + 1e-9),
        ]:
            if is_broken:
                raise start.error(f"this leaf breaks the declared {key} = {_plain(declared[key])}.")
        return Fork(Mover.NOBODY, utilities=(first, second))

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


def _as_probability(label: str) -> float:
    """Return the probability that a label such as 0.4 looks like, or else 0."""
    return float(label) if re.fullmatch(r"0?\.\d+", label) else 0


def _add_up_like_probabilities(labels: Iterable[str]) -> bool:
    """Whether the labels add up to about 1, allowing for rounding and for a typing error."""
    return 0.85 < sum(map(_as_probability, labels)) < 1.15


def _seat_after(mover: Mover, next_seat: Mover) -> Mover:
    return next_seat if mover is Mover.CHANCE else mover.other


def _plain(number: float) -> str:
    return repr(number).removesuffix(".0")
