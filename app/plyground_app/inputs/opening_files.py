"""Reads openings: a list of moves on each line, or for chess EPD, FEN or PGN."""

import heapq
import random
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from plyground_app.inputs.packed_books import read_book
from plyground_app.inputs.pgn_games import PgnGame, TextError, games_in
from plyground_common.errors import SpecError
from plyground_games import Game, IllegalMove
from plyground_games.adapters.chess import Chess
from plyground_games.move_lists import check_unfinished
from plyground_server import limits

_PGN_LINE = re.compile(r'\n[^\S\n]*+(?:\[\s*+\w++\s*+"|\d++ ?\.)')
_LINE = re.compile(r"\S.*")
_COMMENT = re.compile(r"#.*|\{[^}]*+\}?|;")
_CELL_PADDING = " \t\xa0,;\"'"  # Spreadsheets put these around a line.

# The offset of a line or a game in its text, and that line or game. Its moves are not yet checked.
_Entry = tuple[int, str | PgnGame]


def read_openings(path: Path, game: Game[Any], seed: object = None) -> list[str]:
    """Return the file's openings in order, or a sample if a tournament cannot hold them all."""
    text = read_book(path)
    try:
        openings = openings_in(text, game, seed)
    except TextError as error:
        raise SpecError(f"{path}, {error.with_line(text)}") from None
    if not openings:
        raise SpecError(f"{path} holds no opening. Write one's moves on each line.")
    return openings


def openings_in(text: str, game: Game[Any], seed: object = None) -> list[str]:
    """Parse a book's text, or raise `TextError`. Only the sampled openings' moves are checked."""
    openings = []
    for offset, entry in _sample(_entries(text, game), seed):
        try:
            openings.append(_joined(_moves(game, entry), game.move_separator))
        except (SpecError, IllegalMove) as error:
            if isinstance(error, TextError) and isinstance(entry, PgnGame):
                raise  # Its offset is the move's, which is more exact than the game's.
            raise TextError(offset, str(error)) from None
    return [opening for opening in openings if opening]


def _entries(text: str, game: Game[Any]) -> Iterator[_Entry]:
    # `chess_openings` imports the optional `chess` package, so it is imported only for chess.
    if isinstance(game, Chess) and _PGN_LINE.search(f"\n{text}"):
        from plyground_app.inputs.chess_openings import holds_opening

        yield from ((found.offset, found) for found in games_in(text) if holds_opening(found))
        return
    for found in _LINE.finditer(text):
        line = found[0]
        if line[0].isalnum() or _without_comments(line):
            yield found.start(), line


def _sample(entries: Iterator[_Entry], seed: object) -> list[_Entry]:
    first = list(islice(entries, limits.OPENINGS + 1))
    if len(first) <= limits.OPENINGS:
        return first
    rng = random.Random(f"openings {seed}".encode(errors="replace"))
    return heapq.nsmallest(limits.OPENINGS, chain(first, entries), key=lambda _: rng.random())


def _moves(game: Game[Any], entry: str | PgnGame) -> Iterator[str]:
    if not isinstance(game, Chess):
        assert isinstance(entry, str)
        if not game.lists_moves:  # Its moves may have braces, and semicolons separate them.
            return _listed_moves(game, entry.partition("#")[0])
        return _listed_moves(game, _without_comments(entry))

    from plyground_app.inputs.chess_openings import POSITION, game_of_position, moves_of_game

    if isinstance(entry, PgnGame):
        return moves_of_game(game, entry)
    if POSITION.match(entry):
        return moves_of_game(game, game_of_position(entry))
    found = list(games_in(re.sub("[;\"']", " ", _without_comments(entry))))
    if len(found) > 1:
        raise SpecError("this line goes on after its result. Write one opening on each line.")
    return moves_of_game(game, found[0]) if found else iter([])


def _listed_moves(game: Game[Any], line: str) -> Iterator[str]:
    position = game.start()
    for move in game.parse_moves(position, line):
        yield from game.texts_of(position, move)
        position = position.play(move)
    check_unfinished(position)


def _without_comments(line: str) -> str:
    """Remove `#`, `;` and `{}` comments. An unclosed `{` is kept, so that it causes an error."""
    kept, start, is_row = [], 0, _is_csv_row(line.partition("#")[0])
    for comment in _COMMENT.finditer(line):
        sign = comment[0][0]
        if (sign == ";" and is_row) or (sign == "{" and not comment[0].endswith("}")):
            continue
        kept.append(line[start : comment.start()])
        if sign != "{":
            break
        start = comment.end()
    else:
        kept.append(line[start:])
    return " ".join(kept).strip().strip(_CELL_PADDING)


def _is_csv_row(line: str) -> bool:
    """Whether semicolons separate the line's moves, as in `4;4;5`, rather than begin a comment."""
    cells = line.strip().split(";")
    if any(len(cell.split()) > 1 for cell in cells):
        return False
    if not cells[0]:
        return len(cells) > 2 and len(line.split()) == 1
    return len(cells) > 2 or not cells[0][-1].isspace()


def _joined(moves: Iterable[str], separator: str) -> str:
    """Join the moves, and stop reading them as soon as the opening is too long."""
    opening = ""
    for move in moves:
        opening = f"{opening}{separator}{move}" if opening else move
        if len(opening) > limits.TEXT_LENGTH:
            raise SpecError(f"an opening's moves may have {limits.TEXT_LENGTH:,} characters.")
    return opening
