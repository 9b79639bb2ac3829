"""Reads and writes results as PGN. Moves are treated as text, so the game need not be chess."""

import importlib.util
import re
import textwrap
from collections.abc import Mapping
from typing import Any

from plyground_app.inputs.pgn_games import PgnGame, TextError, games_in
from plyground_app.result_files.collector import ResultCollector, score_of
from plyground_common.errors import SpecError
from plyground_common.wording import brief
from plyground_games.adapters.chess import SETUP
from plyground_games.move_lists import join_moves
from plyground_games.outcomes import Reason
from plyground_server.results.matches import Match

_FIRST_TAG = re.compile(r'^[^\S\n]*+\[\s*+(Event|White)\s*+"', re.MULTILINE | re.IGNORECASE)
_NUMBER_OR_ANNOTATION = re.compile(r"(?<!\d)\d++\.+|\$\d+|[!?]")
# Other games' moves go in a comment, so that a chess program does not try to play them.
_MOVES_COMMENT = "moves: "
# The PGN standard's values for its Termination tag.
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


def read_pgn(text: str, collector: ResultCollector) -> None:
    try:
        for game in games_in(text):
            if game.tags or game.ending:  # Other text, such as a title, holds no result.
                _add(game, collector)
    except TextError as error:
        raise SpecError(error.with_line(text)) from None


def _add(game: PgnGame, collector: ResultCollector) -> None:
    tags, words = game.tags, _move_words(game)
    try:
        result = _result(game)
        has_names = all(tags.get(seat, "").strip("? ") for seat in ("white", "black"))
        if score_of(result) is None and not (words and has_names):
            collector.unrated += 1  # The game was never begun, so its names may be placeholders.
            return
        if missing := [name for name in ("white", "black") if name not in tags]:
            raise SpecError(f"this match has no {missing[0].title()} tag.")
        round = tags.get("round", "").strip("?- ").partition(".")[0]
        collector.games.add(tags.get("variant", ""))
        collector.add(
            collector.player(tags["white"]),
            collector.player(tags["black"]),
            result,
            (tags.get("event"), round) if round else None,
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


def _move_words(game: PgnGame) -> list[str]:
    words = _NUMBER_OR_ANNOTATION.sub(" ", " ".join([text for _, text in game.movetext])).split()
    for comment in game.comments:
        if comment.startswith(_MOVES_COMMENT.strip()):
            words += comment.split()[1:]
    return words


def as_pgn(match: Match, names: Mapping[tuple[str, str], str]) -> str:
    """Write a finished match. `names` gives the name to show for an agent and its version."""
    assert match.result and match.reason  # noqa: PT018
    result = "*" if match.result == "0-0" else match.result.value  # Ordo stops at a 0-0.
    tags = {
        "Event": f"Plyground tournament {match.tournament}",
        "Site": "?",
        "Date": "????.??.??",
        "Round": match.round,
        "White": names.get((match.first, match.first_version), match.first),
        "Black": names.get((match.second, match.second_version), match.second),
        "Result": result,
        "Variant": match.game[:200],
        "MatchId": match.id,
        "Termination": _TERMINATIONS[match.reason],
        "Reason": match.reason,
    }
    moves = join_moves(match.moves).replace("}", ")")
    body = f"{{{_MOVES_COMMENT}{moves}}} {result}" if moves else result
    if match.game == "chess" and importlib.util.find_spec("chess"):
        del tags["Variant"]
        body = f"{_chess_moves(match.moves, tags)} {result}".lstrip()
    lines = textwrap.wrap(body, 79, break_long_words=False, break_on_hyphens=False)
    header = [f'[{tag} "{_escaped(value)}"]' for tag, value in tags.items()]
    return "\n".join([*header, "", *lines, ""])


def _chess_moves(moves: list[str], tags: dict[str, Any]) -> str:
    """Write moves in SAN. If the opening sets up a position, add its FEN to `tags`."""
    import chess

    board = chess.Board()
    if moves and moves[0].startswith(SETUP):
        board, moves = chess.Board(moves[0].removeprefix(SETUP).replace("_", " ")), moves[1:]
        tags |= {"SetUp": 1, "FEN": board.fen()}
    return board.variation_san(map(chess.Move.from_uci, moves))


def _escaped(value: object) -> str:
    # Ordo ends a value at the first quote and bracket, escaped or not.
    return str(value).replace("\\", "\\\\").replace('"', '\\"').replace('"]', '" ]')
