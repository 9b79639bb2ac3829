"""Splits a typed tree into words and signs, each with its line and column."""

import re
from fractions import Fraction
from typing import NamedTuple

from plyground_common.errors import SpecError

MAX_CHARACTERS = 200_000
LONGEST_NUMBER = 40

_TOKEN = re.compile(
    r"""(?P<skip>\s+|\#.*|```.*)|(?P<sign>[\[\](),;:=])|["'“”](?P<quoted>[^"'“”\n]*)["'“”]"""
    r"""|(?P<word>[^\s\[\](),;:=#"'“”]+)|(?P<stray>.)"""
)
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?(/[1-9]\d*)?%?")
_DASHES = str.maketrans("−–", "--")


class Token(NamedTuple):
    text: str  # Empty in the last token, which marks the end of the input.
    is_word: bool
    line: int
    column: int
    is_quoted: bool = False
    follows_space: bool = False  # A line break or a comment counts as a space.

    def is_sign(self, signs: str) -> bool:
        return not self.is_word and self.text != "" and self.text in signs

    def error(self, problem: str) -> SpecError:
        return SpecError(f"Line {self.line}, column {self.column}: {problem}")

    def unexpected(self, wanted: str) -> SpecError:
        found = repr(self.text[:40]) if self.text or self.is_word else "the end"
        return self.error(f"expected {wanted}, and found {found}.")

    @property
    def is_number(self) -> bool:
        text = self.text.translate(_DASHES)
        return len(text) <= LONGEST_NUMBER and bool(_NUMBER.fullmatch(text))

    def number(self) -> Fraction | None:
        """Parse 0.4, 2/5 or 40% exactly, so that three thirds make 1. None if it is no number."""
        if not self.is_number:
            return None
        if re.match(r"0\d", self.text):
            raise self.error(f"{self.text} begins with 0. Write numbers like 1000 and 0.05.")
        top, _, bottom = self.text.translate(_DASHES).removesuffix("%").partition("/")
        return Fraction(top) / int(bottom or 1) / (100 if self.text.endswith("%") else 1)


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_CHARACTERS:
        raise SpecError(f"A tree may have {MAX_CHARACTERS:,} characters, not {len(text):,}.")
    tokens = []
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        follows_space = number > 1
        for match in _TOKEN.finditer(line):
            kind = match.lastgroup
            if kind and kind != "skip":
                is_word, is_quoted = kind in ("word", "quoted"), kind == "quoted"
                column = match.start() + 1
                tokens.append(Token(match[kind], is_word, number, column, is_quoted, follows_space))
            follows_space = kind == "skip"
    return [*tokens, Token("", False, len(lines), len(lines[-1]) + 1)]
