"""Draws a board, given as rows of text, in SVG. A square is 100 units wide."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

_FILES = "abcdefghijklmnopqrstuvwxyz"
_FIGURINES = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True))
_MARGIN = 44
_MOST_PIXELS = 640
_BLACK = 'fill="#1c1f24" stroke="#8a939e" stroke-width="3"'
_WHITE = 'fill="#f7f5ee" stroke="#555" stroke-width="3"'
_PEN = 'fill="none" stroke-width="11" stroke-linecap="round"'


class _Square(NamedTuple):
    mark: str
    x: int  # The centre's coordinates.
    y: int

    @property
    def is_dark(self) -> bool:
        return (self.x // 100 + self.y // 100) % 2 == 1


class _Layer(NamedTuple):
    """One shape, drawn on each square that holds one of `marks`."""

    marks: str
    attributes: str
    shape: Callable[[_Square], str]


def _disc(radius: int) -> Callable[[_Square], str]:
    return lambda square: f'<circle cx="{square.x}" cy="{square.y}" r="{radius}"/>'


def _path(outline: str) -> Callable[[_Square], str]:
    return lambda square: f'<path d="M{square.x} {square.y}{outline}"/>'


def _figurine(square: _Square) -> str:
    # The variation selector keeps the pawn from being drawn as an emoji.
    return _text(square.x, square.y + 30, _FIGURINES[square.mark.lower()] + "\ufe0e")


_tile = _path("m-50-50h100v100h-100z")
_inner_tile = _path("m-46-46h92v92h-92z")

# Each light cycle's colour, and the shape that its trail is made of.
_CYCLES = {
    "a": ("#1163ae", _path("m0-34l37 68h-74z")),
    "b": ("#b84a00", _path("m0 34l37-68h-74z")),
    "c": ("#06714f", _path("m-30-30h60v60h-60z")),
    "d": ("#a4478a", _disc(33)),
}


def _seat_number(square: _Square) -> str:
    return _text(square.x, square.y + 24, "ABCD".index(square.mark) + 1)


_PIECES = {
    "connect4": [
        _Layer("X", 'fill="#dd3b32"', _disc(41)),
        _Layer("O", 'fill="#ffd23f"', _disc(41)),
        _Layer("X", f'{_PEN} stroke="#0005"', _path("m-13-13l26 26m0-26l-26 26")),
        _Layer("O", f'{_PEN} stroke="#0005"', _disc(17)),
    ],
    "tictactoe": [
        _Layer("X", f'{_PEN} stroke="#1c63b0"', _path("m-24-24l48 48m0-48l-48 48")),
        _Layer("O", f'{_PEN} stroke="#c2501a"', _disc(27)),
    ],
    "othello": [_Layer("X", _BLACK, _disc(40)), _Layer("O", _WHITE, _disc(40))],
    "checkers": [
        _Layer("xX", _BLACK, _disc(36)),
        _Layer("oO", _WHITE, _disc(36)),
        _Layer("XO", 'fill="#e2a712"', _path("m-19 14l-4-27 14 11 9-17 9 17 14-11-4 27z")),
    ],
    "chess": [
        _Layer("kqrbnp", 'font-size="84" fill="#111"', _figurine),
        _Layer(
            "KQRBNP",
            'font-size="84" fill="#fff" stroke="#222" stroke-width="5" paint-order="stroke"',
            _figurine,
        ),
    ],
    "tron": [
        *(_Layer(mark, f'fill="{colour}"', shape) for mark, (colour, shape) in _CYCLES.items()),
        *(_Layer(m.upper(), f'fill="{colour}"', _inner_tile) for m, (colour, _) in _CYCLES.items()),
        _Layer("ABCD", 'font-size="68" font-weight="bold" fill="#fff"', _seat_number),
    ],
}
DRAWN_GAMES = frozenset(_PIECES)


def rows_svg(game_name: str, rows: Sequence[str]) -> str:
    """Draw a position of one of `DRAWN_GAMES`. The rows run from the top down."""
    return _svg(rows, _empty_board(game_name, rows) + _pieces(game_name, rows))


def empty_board_svg(game_name: str, rows: Sequence[str]) -> str:
    return _svg(rows, _empty_board(game_name, rows))


def pieces_svg(game_name: str, rows: Sequence[str], earlier_rows: Sequence[str]) -> str:
    """Draw the pieces to lay over an empty board, and outline the squares that have changed."""
    pairs = zip(_squares(rows), _squares(earlier_rows), strict=True)
    changed = [_inner_tile(now) for now, earlier in pairs if now != earlier]
    outlines = _group('fill="none" stroke="#ffb300" stroke-width="6"', changed)
    return _svg(rows, outlines + _pieces(game_name, rows))


def _pieces(game_name: str, rows: Sequence[str]) -> str:
    squares = _squares(rows)
    return "".join(
        _group(layer.attributes, [layer.shape(s) for s in squares if s.mark in layer.marks])
        for layer in _PIECES[game_name]
    )


def _empty_board(game_name: str, rows: Sequence[str]) -> str:
    squares = _squares(rows)
    if game_name == "connect4":
        colour, pattern = "#1c63b0", _group('fill="#fff"', map(_disc(41), squares))
    elif game_name in ("tictactoe", "tron"):
        colour, pattern = "#c9ced6", _group('fill="#f6f7f9"', map(_inner_tile, squares))
    elif game_name == "othello":
        colour, pattern = "#0e4a32", _group('fill="#23805a"', map(_inner_tile, squares))
    else:
        dark = [_tile(square) for square in squares if square.is_dark]
        colour, pattern = "#efdfc0", _group('fill="#96653d"', dark)
    base = f'<rect width="{100 * len(rows[0])}" height="{100 * len(rows)}" fill="{colour}"/>'
    return base + pattern + _coordinates(game_name, rows)


def _coordinates(game_name: str, rows: Sequence[str]) -> str:
    """Label the board with the names that the game's moves use."""
    width, height = len(rows[0]), len(rows)
    if game_name == "tron":  # Its moves are directions.
        return ""
    if game_name == "checkers":
        dark = [square for square in _squares(rows) if square.is_dark]
        numbers = [_text(s.x - 37, s.y - 32, n) for n, s in enumerate(dark, 1)]
        return _group('font-size="19" fill="#fff"', numbers)
    files = "123456789" if game_name == "connect4" else _FILES
    labels = [_text(100 * i + 50, 100 * height + 32, files[i]) for i in range(width)]
    if game_name != "connect4":
        ranks = range(1, height + 1) if game_name == "othello" else range(height, 0, -1)
        labels += [_text(-22, 100 * i + 60, rank) for i, rank in enumerate(ranks)]
    return _group('font-size="30" fill="#808893"', labels)


def _squares(rows: Sequence[str]) -> list[_Square]:
    return [
        _Square(mark, 100 * column + 50, 100 * row + 50)
        for row, marks in enumerate(rows)
        for column, mark in enumerate(marks)
    ]


def _text(x: int, y: int, content: str | int) -> str:
    return f'<text x="{x}" y="{y}">{content}</text>'


def _group(attributes: str, shapes: Iterable[str]) -> str:
    content = "".join(shapes)
    return f"<g {attributes}>{content}</g>" if content else ""


def _svg(rows: Sequence[str], content: str) -> str:
    width, height = 100 * len(rows[0]) + _MARGIN, 100 * len(rows) + _MARGIN
    scale = min(0.4, _MOST_PIXELS / width)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-_MARGIN} 0 {width} {height}" '
        f'width="{scale * width:.0f}" height="{scale * height:.0f}" '
        f'font-family="sans-serif" text-anchor="middle">{content}</svg>'
    )
