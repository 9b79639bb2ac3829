"""Reads openings: a list of moves on each line, or for chess EPD, FEN or PGN."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from plyground_games import Game, SpecError
from plyground_games.adapters.chess import Chess, setup_move
from plyground_games.openings import opening_moves
from plyground_games.text_files import entries_in, read_text
from plyground_games.typed_positions import played
from plyground_server import limits

_FEN = re.compile(r"([\w]+/){7}\w+ [wb] ")
_PGN = re.compile(r'^\s*(\[\w+\s+"|1\.)', re.MULTILINE)


def read_openings(path: Path, game: Game[Any], rounds: int) -> list[str]:
    """No more than the rounds can use."""
    text, openings = read_text(path), list[str]()
    is_pgn = isinstance(game, Chess) and _PGN.search(text)
    entries = _pgn_games(text) if is_pgn else ((f"line {n}", e) for n, e in entries_in(text))
    for place, entry in islice(entries, min(rounds, limits.OPENINGS)):
        try:
            openings.append(" ".join(opening_moves(game, _as_moves(game, entry))[1]))
        except ValueError as error:
            raise SpecError(f"{path}, {place}: {error}") from None
    if not openings:
        raise SpecError(f"{path} holds no opening. Write one's moves on each line.")
    return openings


def _as_moves(game: Game[Any], entry: Any) -> str:
    if not isinstance(entry, str):
        return _pgn_moves(entry)
    if isinstance(game, Chess) and _FEN.match(entry):
        words = entry.replace(";", " ").split()
        has_counters = len(words) >= 6 and words[4].isdecimal() and words[5].isdecimal()
        return setup_move(" ".join(words[:6] if has_counters else words[:4]))
    return " ".join(played(game, game.start(), entry)[1])


def _pgn_games(text: str) -> Iterator[tuple[str, Any]]:
    import chess.pgn

    class Builder(chess.pgn.GameBuilder[chess.pgn.Game]):
        def handle_error(self, error: Exception) -> None:
            self.game.errors.append(error)  # It would also log a traceback.

    # Without tags, each line that begins at move 1 is an opening of its own.
    spaced = text if "[" in text else re.sub(r"\n(?=\s*1\.(?!\.))", "\n\n", text)
    stream, number = io.StringIO(spaced), 0
    while (found := chess.pgn.read_game(stream, Visitor=Builder)) is not None:
        yield f"game {(number := number + 1)}", found


def _pgn_moves(found: Any) -> str:
    if found.errors:
        raise ValueError(f"{found.errors[0]}.")
    setup = [setup_move(found.headers["FEN"])] if "FEN" in found.headers else []
    return " ".join([*setup, *map(str, found.mainline_moves())])
