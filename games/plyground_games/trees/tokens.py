"""Splits a typed tree into words and signs, each of which knows its place."""

import re
from fractions import Fraction
from typing import NamedTuple

from plyground_games.errors import SpecError

MAX_CHARACTERS = 200_000

_TOKEN = re.compile(
    r"""(?P<skip>\s+|\#.*|```.*)|(?P<sign>[\[\](),;:=])|["'“”](?P<quoted>[^"'“”\n]*)["'“”]"""
    r"""|(?P<word>[^\s\[\](),;:=#"'“”]+)|(?P<stray>.)"""
)
_NUMBER = re.compile(r"([-+]?((0|[1-9]\d*)\.?\d*|\.\d+)([eE][-+]?\d{1,2})?(/[1-9]\d*)?)(%?)")
_DASHES = str.maketrans("−–", "--")


class Token(NamedTuple):
    text: str  # Empty at the end.
    is_word: bool
    line: int
    column: int

    def error(self, problem: str) -> SpecError:
        return SpecError(f"Line {self.line}, column {self.column}: {problem}")

    def unexpected(self, wanted: str) -> SpecError:
        found = repr(self.text[:40]) if self.text or self.is_word else "the end"
        return self.error(f"expected {wanted}, and found {found}.")

    def number(self) -> Fraction | None:
        """Exact, so that three thirds make 1. It may be written 0.4, 2/5 or 40%."""
        match = _NUMBER.fullmatch(self.text.translate(_DASHES)) if len(self.text) <= 40 else None
        if not match:
            return None
        if re.match(r"0\d", self.text):
            raise self.error(f"{self.text} begins with 0. Write numbers like 1000 and 0.05.")
        top, _, bottom = match[1].partition("/")
        return Fraction(top) / int(bottom or 1) / (100 if match[6] else 1)


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_CHARACTERS:
        raise SpecError(f"A tree may have {MAX_CHARACTERS:,} characters, not {len(text):,}.")
    tokens = []
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        for match in _TOKEN.finditer(line):
            kind = match.lastgroup
            if kind and kind != "skip":
                tokens.append(
                    Token(match[kind], kind in ("word", "quoted"), number, match.start() + 1)
                )
    return [*tokens, Token("", False, len(lines), len(lines[-1]) + 1)]
