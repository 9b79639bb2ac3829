"""Turns one game of PGN, or one FEN or EPD, into the moves of a chess opening."""

import re
from collections.abc import Iterator

from plyground_app.inputs.pgn_games import PgnGame, TextError
from plyground_common.errors import SpecError
from plyground_common.wording import brief
from plyground_games import IllegalMove, Mover
from plyground_games.adapters.chess import SETUP, Chess, setup_move
from plyground_games.adapters.chess_positions import SAN, ChessPosition
from plyground_games.move_lists import check_unfinished

POSITION = re.compile(r'"?(\w++/){3}')  # How a FEN or an EPD begins.

_STANDARD_VARIANTS = ("", "?", "chess", "standard", "normal", "orthodox", "from position")
_CHESS960 = re.compile(r"960|fischer|frc")
_WORD = re.compile(
    r"""
      (?P<number> [0-9]{1,6} ) (?: [.…]++ | (?![^\s,]) )
    | (?: \$[0-9]++ | [!?]++ | [.…]++ | e\.p\.\+? )
    | (?: \+/?[-=] | [-=]/?\+ | [=±∓⩲⩱∞] ) (?![^\s,])  # These assess the position.
    | (?P<move> [^\s,][^\s,!?$]*+ )
    """,
    re.VERBOSE,
)
_EPD_TOKEN = re.compile(r'"(?:[^"\\]|\\.?)*+(?P<closed>")?|\{[^}]*+\}?|#.*|;|[^\s;"]++')
_OPCODE = re.compile(r"[A-Za-z]\w*")
_COUNTER = re.compile(r"[0-9]{1,6}")
_COUNTERS = ("hmvc", "fmvn")  # EPD's names for a FEN's last two fields.


def holds_opening(game: PgnGame) -> bool:
    """False for a game that has tags but neither moves nor a position."""
    return bool(game.movetext or _fen_of(game))


def moves_of_game(chess: Chess, game: PgnGame) -> Iterator[str]:
    """Yield the main line's moves in UCI notation. A FEN becomes a first, set-up move."""
    _check_variant(game)
    position, fen = chess.start(), _fen_of(game)
    if fen:
        position = _set_up(chess, fen)
        yield setup_move(position.state())
    elif game.tags.get("setup") == "1":
        raise SpecError("this game has a SetUp tag, but no FEN tag.")

    # After a FEN, some books number moves from the FEN's number and others from 1. So the first
    # number that is written sets the shift.
    number_shift = None if fen else 0
    for offset, word in _words(game):
        if word["number"]:
            if number_shift is None:
                number_shift = int(word["number"]) - position.move_number
            expected = position.move_number + number_shift
            if int(word["number"]) != expected:
                raise TextError(offset, f"expected move {expected}, but found {word['number']}.")
            continue
        try:
            text, position = _play(chess, position, word["move"])
        except IllegalMove as error:
            raise TextError(offset, str(error)) from None
        if text.startswith(SETUP):
            number_shift = None
        yield text
    check_unfinished(position)


def game_of_position(line: str) -> PgnGame:
    """Read a FEN or an EPD. Moves may follow a FEN, after the word `moves`."""
    line = line.rstrip(" \t,")
    if line.startswith('"'):  # A spreadsheet has quoted the line.
        line = line[1:].removesuffix('"').replace('""', '"')
    first, *operations = _operations(line)
    fields, rest = first[:4], first[4:]
    if len(fields) < 4:
        raise SpecError("a position needs its board, side to move, castling and en passant fields.")

    counters: dict[str, int] = {}
    for name in _COUNTERS:
        if rest and _COUNTER.fullmatch(rest[0]):
            counters[name] = int(rest.pop(0))
    movetext = []
    if rest[:1] == ["moves"]:
        movetext, rest = [(0, " ".join(rest[1:]))], []
    elif rest and not _is_operation(rest):
        raise SpecError(
            f"{brief(rest[0])!r} is not a move counter or an EPD operation. To play on from a "
            "position, write the word moves before the moves."
        )
    for operation in [rest, *operations]:
        _read_counter(operation, counters)
    fen = " ".join([*fields, str(counters.get("hmvc", 0)), str(counters.get("fmvn", 1))])
    return PgnGame(0, {"fen": fen}, movetext)


def _operations(line: str) -> list[list[str]]:
    """Split a line at its semicolons, and each part into words. Comments are left out."""
    operations: list[list[str]] = [[]]
    for token in _EPD_TOKEN.finditer(line):
        word = token[0]
        if word[0] == '"' and not token["closed"]:
            raise SpecError("a quote is never closed.")
        if word[0] == "{" and word[-1] != "}":
            raise SpecError("this comment is never closed.")
        if word == ";":
            operations.append([])
        elif word[0] not in "#{":
            operations[-1].append(word)
    return operations


def _is_operation(words: list[str]) -> bool:
    """Tell an EPD operation from a move. Opcodes c0 to c9 look like moves, but take a comment."""
    if re.fullmatch("c[0-9]", words[0]):
        return len(words) > 1 and not SAN.fullmatch(words[1])
    return bool(_OPCODE.fullmatch(words[0])) and not SAN.fullmatch(words[0])


def _read_counter(operation: list[str], counters: dict[str, int]) -> None:
    """Add an `hmvc` or `fmvn` operation to `counters`. No other one affects the position."""
    if any(POSITION.match(word) for word in operation if word[0] != '"'):
        raise SpecError("this line has two positions. Write each on a line of its own.")
    for name in _COUNTERS:
        if name not in map(str.lower, operation):
            continue
        value = operation[-1].strip('"')
        if len(operation) != 2 or not _COUNTER.fullmatch(value):
            raise SpecError(f"write {name} with a whole number, between semicolons: {name} 12;")
        if counters.setdefault(name, int(value)) != int(value):
            raise SpecError(f"{name} is given as both {counters[name]} and {value}.")


def _fen_of(game: PgnGame) -> str:
    return game.tags.get("fen", "").strip("? ")


def _check_variant(game: PgnGame) -> None:
    variant = game.tags.get("variant", "").strip()
    if variant.lower() not in _STANDARD_VARIANTS:
        name = "Chess960" if _CHESS960.search(variant.lower()) else repr(brief(variant))
        raise SpecError(f"this game's variant is {name}, and only standard chess is played.")


def _set_up(chess: Chess, fen: str) -> ChessPosition:
    try:
        return chess.restore(" ".join(fen.split()))
    except ValueError as error:
        raise SpecError(brief(str(error), 300)) from None


def _words(game: PgnGame) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield the moves and their numbers, each with the offset of its piece of the movetext."""
    for offset, text in game.movetext:
        for word in _WORD.finditer(text):
            if word.lastgroup:
                yield offset, word


def _play(chess: Chess, position: ChessPosition, word: str) -> tuple[str, ChessPosition]:
    """Return the move's text in an opening, and the position after the move."""
    is_setup = word.startswith(SETUP)
    move = chess.parse_move(position, word) if is_setup else position.parse_san(word)
    after = position.play(move)
    if word.endswith("#") and after.mover() is not Mover.NOBODY:
        raise IllegalMove(f"{brief(word)!r} is not checkmate. Put a space before a comment's #.")
    return chess.move_text(position, move), after
