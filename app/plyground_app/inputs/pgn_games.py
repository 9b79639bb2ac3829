"""Splits PGN into games, for opening books and for results. It does not check the moves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from plyground_common.errors import SpecError
from plyground_common.wording import brief

_TOKEN = re.compile(
    r"""
    \s*+ (?:
        (?P<tag> \[ \s*+ (?P<name>\w++) \s*+ " (?P<value> (?:[^"\\\n]++|\\.)*+ | .*? ) " \s*+ \] )
      | (?P<comment> \{ [^}]*+ \} )
      | (?P<line_comment> [;\#].* | ^%.* )
      # A # that ends a word is the sign of mate. Any other begins a comment.
      | (?P<moves> (?: [^][{}();\#\n]++ | (?<=[\w♔-♟])\#(?!\w) )++ )
      | (?P<bracket> [][{}()] )
      | \Z
    )""",
    re.VERBOSE | re.MULTILINE,
)
_ENDING = re.compile(r"\*|(?<!\S)(?:1-0|0-1|1/2-1/2|½-½)(?!\S)")
_ESCAPE = re.compile(r'\\(["\\])')
_EMPTY_LINE = re.compile(r"\n[^\S\n]*+\n")
_LATER_TAG = re.compile(r'\n\[(Event|Result|FEN) "')
_FIRST_MOVE = re.compile(r"\n1\.(?!\.)")
_MOVE_NUMBER = re.compile(r"(?<!\S)(?P<number>\d++)(?: ?(?P<dots>[.…]++)|(?!\S))")
_BRACKET_ERRORS = {
    "[": 'this tag is not like [White "name"].',
    "{": "this comment is never closed.",
    "]": "this ] closes no tag.",
    "}": "this } closes no comment.",
    ")": "this ) closes no variation.",
}


class TextError(SpecError):
    """An error at one offset in a text."""

    def __init__(self, offset: int, problem: str) -> None:
        super().__init__(problem)
        self.offset = offset

    def with_line(self, text: str) -> str:
        line = text.count("\n", 0, self.offset) + 1
        return f"line {line}: {self}"


@dataclass(slots=True)
class PgnGame:
    offset: int  # Where it begins in the text.
    tags: dict[str, str] = field(default_factory=dict)  # By their names in lower case.
    # The pieces of the main line's text, each with its offset. No piece spans two lines.
    movetext: list[tuple[int, str]] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    ending: str = ""  # The result that follows the moves, if one does.


def games_in(text: str) -> Iterator[PgnGame]:
    """Yield every game, even one with no moves. Raise `TextError` for broken syntax."""
    game, previous_end = PgnGame(0), 0
    for token in _main_line(text):
        kind = token.lastgroup
        if kind == "comment":
            game.comments.append(token[kind][1:-1])
            continue
        if kind == "tag":
            name, offset = token["name"].lower(), token.start(kind)
            if not game.tags or _tag_begins_game(game, name, text[previous_end:offset]):
                yield from _unless_empty(game)
                game = PgnGame(offset)
            _add_tag(game, name, token)
        else:
            for offset, moves, ending in _split_at_endings(token):
                if game.ending or _line_begins_game(game, moves, ending, text, offset):
                    yield from _unless_empty(game)
                    game = PgnGame(offset)
                if moves:
                    game.movetext.append((offset, moves))
                game.ending = ending
        previous_end = token.end()
    yield from _unless_empty(game)


def _main_line(text: str) -> Iterator[re.Match[str]]:
    """Yield the tags, and the moves and comments that are in no variation."""
    variations: list[int] = []  # The offsets of the variations that are open.
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "comment" and _holds_a_later_game(token[kind]):
            raise TextError(token.start(kind), _BRACKET_ERRORS["{"])
        if kind == "bracket":
            if token[kind] == "(":
                variations.append(token.start(kind))
            elif token[kind] == ")" and variations:
                variations.pop()
            else:
                raise TextError(token.start(kind), _BRACKET_ERRORS[token[kind]])
        elif variations and kind in ("tag", None):
            raise TextError(variations[0], "this variation is never closed.")
        elif not variations and kind not in ("line_comment", None):
            yield token


def _holds_a_later_game(comment: str) -> bool:
    """Detect a missing `}`, which makes a comment run on to the end of a later game's comment."""
    if "\n" not in comment:
        return False
    first_move = _FIRST_MOVE.search(comment)
    return bool(_LATER_TAG.search(comment) or (first_move and "{" in comment[first_move.end() :]))


def _tag_begins_game(game: PgnGame, name: str, gap: str) -> bool:
    """Whether a tag begins the next game. `gap` is the text since the previous tag or move."""
    if game.movetext or game.ending:
        return True
    if name in game.tags:  # The earlier game may have tags and nothing else.
        return name == next(iter(game.tags)) or bool(_EMPTY_LINE.search(gap))
    return name == "event" and bool(_EMPTY_LINE.search(gap))


def _add_tag(game: PgnGame, name: str, token: re.Match[str]) -> None:
    value = token["value"]
    if "\\" in value:
        value = _ESCAPE.sub(r"\1", value)
    if game.tags.setdefault(name, value) != value:
        raise TextError(token.start("tag"), f"this game has two {brief(token['name'])} tags.")


def _split_at_endings(token: re.Match[str]) -> Iterator[tuple[int, str, str]]:
    """Yield each piece's offset, its moves, and the result that ends it, if any."""
    text, offset, start = token["moves"], token.start("moves"), 0
    if "*" in text or "-" in text:  # The search is slow, and most text has neither.
        for ending in _ENDING.finditer(text):
            yield offset + start, text[start : ending.start()].strip(), ending[0]
            start = ending.end()
    if rest := text[start:].strip():
        yield offset + start, rest, ""


def _line_begins_game(game: PgnGame, moves: str, ending: str, text: str, offset: int) -> bool:
    """Without tags, each line is a game, unless its move numbers continue the line before."""
    if game.tags or not game.movetext or not moves:
        return False
    earlier_offset, earlier = game.movetext[-1]
    if text.find("\n", earlier_offset, offset) < 0 or earlier.endswith("."):
        return False
    if first := _MOVE_NUMBER.search(moves):
        return first["number"] == "1" and first["dots"] in (".", None)
    is_last_reply = bool(ending) and len(moves.split()) == 1
    return not is_last_reply


def _unless_empty(game: PgnGame) -> list[PgnGame]:
    return [game] if game.tags or game.movetext or game.ending else []
