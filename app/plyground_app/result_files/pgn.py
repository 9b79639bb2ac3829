"""Reads and writes results as PGN. Moves are only text here, so any game's will do."""

import importlib.util
import re
import textwrap
from collections.abc import Mapping
from typing import Any

from plyground_app.inputs.pgn_games import PgnGame, TextError, games_in
from plyground_app.result_files.ledger import Ledger, score_of
from plyground_common.wording import brief
from plyground_games import SpecError
from plyground_games.adapters.chess import SETUP
from plyground_games.outcomes import Reason

_FIRST_TAG = re.compile(r'^[^\S\n]*+\[\s*+(Event|White)\s*+"', re.MULTILINE | re.IGNORECASE)
_NUMBERS = re.compile(r"(?<!\d)\d++\.+|\$\d+|[!?]")
_OUR_MOVES = "moves: "  # In a comment, so that a chess program does not try to play them.
# The values that the PGN standard gives for the tag.
_TERMINATIONS = {
    Reason.RULES: "normal",
    Reason.RESIGNED: "normal",
    Reason.MOVE_LIMIT: "adjudication",
    Reason.TIMEOUT: "time forfeit",
    Reason.ILLEGAL_MOVE: "rules infraction",
    Reason.MEMORY: "rules infraction",
    Reason.CRASH: "abandoned",
    Reason.DISCONNECTED: "abandoned",
    Reason.NO_SHOW: "abandoned",
}


def looks_like_pgn(text: str) -> bool:
    return bool(_FIRST_TAG.search(text[:100_000]))


def read_pgn(text: str, ledger: Ledger) -> None:
    try:
        for game in games_in(text):
            if game.tags or game.ending:  # Other text, such as a title, holds no result.
                _add(game, ledger)
    except TextError as error:
        raise SpecError(error.with_line(text)) from None


def _add(game: PgnGame, ledger: Ledger) -> None:
    tags, words = game.tags, _words(game)
    try:
        result = _result(game)
        has_names = all(tags.get(seat, "").strip("? ") for seat in ("white", "black"))
        if score_of(result) is None and not (words and has_names):
            ledger.unrated += 1  # It is the stub of a game that was never begun.
            return
        if missing := [name for name in ("white", "black") if name not in tags]:
            raise SpecError(f"this match has no {missing[0].title()} tag.")
        round = tags.get("round", "").strip("?- ").partition(".")[0]
        ledger.games.add(tags.get("variant", ""))
        ledger.add(
            ledger.player(tags["white"]),
            ledger.player(tags["black"]),
            result,
            round and (tags.get("event"), round),
            " ".join([tags.get("fen", ""), *words]) if words else "",
        )
    except SpecError as error:
        raise TextError(game.offset, str(error)) from None


def _result(game: PgnGame) -> str:
    """The Result tag and the end of the moves must agree, where both give a result."""
    tagged, ending = game.tags.get("result", "").strip("? ") or "*", game.ending or "*"
    if "*" not in (tagged, ending) and score_of(tagged) != score_of(ending):
        raise SpecError(f"this match's Result is {brief(tagged)}, but its moves end {ending}.")
    return ending if tagged == "*" else tagged


def _words(game: PgnGame) -> list[str]:
    words = _NUMBERS.sub(" ", " ".join([text for _, text in game.movetext])).split()
    for comment in game.comments:
        if comment.startswith(_OUR_MOVES.strip()):
            words += comment.split()[1:]
    return words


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
        "Termination": _TERMINATIONS[Reason(match["reason"])],
        "Reason": match["reason"],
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
