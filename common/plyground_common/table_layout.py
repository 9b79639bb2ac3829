"""Lays out a table as lines of text. Rich's own tables take a quarter of a millisecond a cell."""

import sys
from collections.abc import Iterator, Sequence
from functools import cache

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

_GAP = "  "
_NARROWEST = 4  # A table that needs narrower columns to fit is left at its full width.


def table_lines(table: Sequence[Sequence[str]], right_aligned: Sequence[bool]) -> Iterator[str]:
    """The first row is the headings. In a terminal they are bold, and wide columns are wrapped."""
    console = Console(force_jupyter=False, force_terminal=sys.stdout.isatty())
    titles, *rows = table
    widths = [max(map(_width, set(column))) for column in zip(*table, strict=True)]
    gaps = len(_GAP) * (len(widths) - 1)
    if sys.stdout.isatty():
        widths = _narrowed(widths, console.width - gaps)

    @cache
    def cell_lines(text: str, width: int, is_right_aligned: bool) -> list[str]:
        lines = [text]
        if cell_len(text) > width or not text.isprintable():
            wrapped = Text(text).wrap(console, width, overflow="fold")
            lines = [line.plain.rstrip() for line in wrapped]
        return [_padded(line, width, is_right_aligned) for line in lines]

    def row_lines(row: Sequence[str], is_header: bool = False) -> Iterator[str]:
        cells = list(map(cell_lines, row, widths, right_aligned))
        height = max(map(len, cells))
        if height > 1:
            cells = [_padded_to_height(cell, height, is_header) for cell in cells]
        return (_GAP.join(parts).rstrip() for parts in zip(*cells, strict=True))

    for line in row_lines(titles, is_header=True):
        with console.capture() as styled:
            console.print(Text(line, style="bold"), soft_wrap=True, end="")
        yield styled.get()
    yield ("-" if console.options.ascii_only else "─") * (sum(widths) + gaps)
    for row in rows:
        yield from row_lines(row)


def _width(text: str) -> int:
    return max(map(cell_len, text.expandtabs().split("\n"))) or 1


def _narrowed(widths: list[int], room: int) -> list[int]:
    """Takes from the widest columns, until the columns together fit the room."""
    if sum(min(width, _NARROWEST) for width in widths) > room:
        return widths
    widths = [min(width, room) for width in widths]
    for _ in range(sum(widths) - room):
        widths[widths.index(max(widths))] -= 1
    return widths


def _padded(line: str, width: int, is_right_aligned: bool) -> str:
    padding = " " * (width - cell_len(line))
    return padding + line if is_right_aligned else line + padding


def _padded_to_height(lines: list[str], height: int, is_header: bool) -> list[str]:
    """A heading stands at the bottom of its row, and any other cell at the top."""
    blanks = [" " * cell_len(lines[0])] * (height - len(lines))
    return blanks + lines if is_header else lines + blanks
