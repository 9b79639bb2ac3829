"""Reads and writes results as PGN. Moves are only text here, so any game's will do."""

import importlib.util
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from plyground_cli.result_files.ledger import Ledger, score_of
from plyground_games import SpecError
from plyground_games.adapters.chess import SETUP

_TOKEN = re.compile(
    r"""\[\s*(?P<tag>\w+)\s*"(?P<value>(?:[^"\\\n]|\\.)*|.*?)"\s*\]"""
    r"|\{(?P<comment>[^}]*)\}|;.*|^%.*|(?P<moves>[^\[{;\n]+)|(?P<broken>[\[{])",
    re.MULTILINE,
)
_RESULT_TAG = re.compile(r'\n\[Result "')
_ENDINGS = ("1-0", "0-1", "1/2-1/2", "*")
_NUMBERS = re.compile(r"\d+\.+|\$\d+|[!?]")
_OUR_MOVES = "moves: "  # In a comment, so that a chess program does not try to play them.


def looks_like_pgn(text: str) -> bool:
    return bool(
        re.search(r'^\s*\[\s*(Event|White)\s*"', text[:100_000], re.MULTILINE | re.IGNORECASE)
    )


def read_pgn(text: str, ledger: Ledger) -> None:
    for offset, tags, words in _matches(text):
        try:
            if missing := [name for name in ("white", "black") if name not in tags]:
                raise SpecError(f"this match has no {missing[0].title()} tag.")
            ending = words.pop() if words and words[-1] in _ENDINGS else "*"
            result = tags.get("result", "*").strip()
            if "*" not in (ending, result) and score_of(result) != score_of(ending):
                raise SpecError(f"this match's Result is {result}, but its moves end {ending}.")
            round = tags.get("round", "").strip("?- ").partition(".")[0]
            ledger.games.add(tags.get("variant", ""))
            ledger.add(
                ledger.player(tags["white"]),
                ledger.player(tags["black"]),
                ending if result == "*" else result,
                round and (tags.get("event"), round),
                " ".join([tags.get("fen", ""), *words]) if words else "",
            )
        except SpecError as error:
            raise SpecError(f"line {_line(text, offset)}: {error}") from None


def as_pgn(match: Mapping[str, Any], first: str, second: str) -> str:
    result = "*" if match["result"] == "0-0" else match["result"]  # Ordo stops at a 0-0.
    tags = {
        "Event": f"Plyground tournament {match['tournament']}",
        "Site": "?",
        "Date": "????.??.??",
        "Round": match["round"],
        "White": first,
        "Black": second,
        "Result": result,
        "Variant": match["game"][:200],
        "MatchId": match["id"],
        "Termination": match["reason"],
    }
    moves = " ".join(match["moves"]).replace("}", ")")
    body = f"{{{_OUR_MOVES}{moves}}} {result}" if moves else result
    if match["game"] == "chess" and importlib.util.find_spec("chess"):
        del tags["Variant"]
        body = f"{_chess_moves(match['moves'], tags)} {result}".lstrip()
    lines = textwrap.wrap(body, 79, break_long_words=False, break_on_hyphens=False)
    return "\n".join(
        [*(f'[{tag} "{_escaped(value)}"]' for tag, value in tags.items()), "", *lines, ""]
    )


def _chess_moves(moves: list[str], tags: dict[str, Any]) -> str:
    """In the standard notation. It adds the tags of an opening that set a position up."""
    import chess

    board = chess.Board()
    if moves and moves[0].startswith(SETUP):
        board, moves = chess.Board(moves[0].removeprefix(SETUP).replace("_", " ")), moves[1:]
        tags |= {"SetUp": 1, "FEN": board.fen()}
    return board.variation_san(map(chess.Move.from_uci, moves))


def _escaped(value: object) -> str:
    # Ordo ends a value at the first quote and bracket, escaped or not.
    return str(value).replace("\\", "\\\\").replace('"', '\\"').replace('"]', '" ]')


def _matches(text: str) -> Iterator[tuple[int, dict[str, str], list[str]]]:
    """Each one's place in the text, its tags, and the words of its moves."""
    start, tags, words = 0, dict[str, str](), list[str]()
    for token in _TOKEN.finditer(text):
        if tag := (token["tag"] or "").lower():
            if tags and (words or tag in tags):
                yield start, tags, words
                tags = {}
            if not tags:
                start, words = token.start(), []
            tags[tag] = re.sub(r'\\(["\\])', r"\1", token["value"])
        elif token["moves"]:
            words += _NUMBERS.sub(" ", token["moves"]).split()
        elif _RESULT_TAG.search(token["comment"] or ""):
            raise SpecError(f"line {_line(text, token.start())}: this comment is never closed.")
        elif (token["comment"] or "").startswith(_OUR_MOVES.strip()):
            words += token["comment"].split()[1:]
        elif token["broken"]:
            what = (
                "comment is never closed"
                if token["broken"] == "{"
                else 'tag is not like [White "name"]'
            )
            raise SpecError(f"line {_line(text, token.start())}: this {what}.")
    if tags:
        yield start, tags, words


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
