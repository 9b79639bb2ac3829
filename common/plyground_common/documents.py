"""Writes paragraphs and tables for a terminal, a report or a notebook. Users' text stays text."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from plyground_common.wording import printable


class Table(NamedTuple):
    headings: Sequence[str]  # One that begins with ">" marks a column that is aligned right.
    rows: Sequence[Sequence[object]]

    def texts(self) -> list[list[str]]:
        """The headings without their marks, and then the rows."""
        titles = [heading.removeprefix(">") for heading in self.headings]
        return [[printable(str(cell)) for cell in row] for row in [titles, *self.rows]]

    def is_right_aligned(self) -> list[bool]:
        return [heading.startswith(">") for heading in self.headings]


Document = Iterable[str | Table]

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # At the start of a row, it would be read as an argument of the \\ before it.
    "*": "{*}",
    "−": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "α": r"$\alpha$",
    "β": r"$\beta$",
    "ε": r"$\varepsilon$",
    "∞": r"$\infty$",
    "\n": " ",
}


def as_text(document: Document) -> str:
    return "\n".join(_text_table(b) if isinstance(b, Table) else printable(b) for b in document)


def as_markdown(document: Document) -> str:
    blocks = (_markdown_table(b) if isinstance(b, Table) else _paragraph(b) for b in document)
    return "\n\n".join(filter(None, blocks))


def as_latex(document: Document) -> str:
    """The result needs no package."""
    blocks = (_latex_table(b) if isinstance(b, Table) else _latex(b) for b in document)
    return "\n\n".join(filter(None, blocks))


def as_html(document: Document) -> str:
    return "\n".join(
        _html_table(block) if isinstance(block, Table) else f"<p>{html.escape(block)}</p>"
        for block in document
    )


def _text_table(table: Table) -> str:
    from plyground_common.table_layout import table_lines  # It imports Rich, which is slow.

    return "\n".join(table_lines(table.texts(), table.is_right_aligned()))


def _markdown(text: str) -> str:
    one_line = printable(text).strip().replace("\n", " ")
    return re.sub(r"[\\`*_\[\]<>|~&$#]", r"\\\g<0>", one_line)


def _paragraph(text: str) -> str:
    """A paragraph of Markdown. One that began like "- x" or "1. x" would become a list."""
    return re.sub(r"^(\d*)([-+.)] )", r"\1\\\2", _markdown(text))


def _markdown_table(table: Table) -> str:
    titles, *rows = ([_markdown(cell) for cell in row] for row in table.texts())
    rule = ["---:" if is_right else "---" for is_right in table.is_right_aligned()]
    return "\n".join(f"| {' | '.join(row)} |" for row in [titles, rule, *rows])


def _latex(text: str) -> str:
    escaped = printable(text).strip().translate(str.maketrans(_LATEX))
    return re.sub("-(?=-)", "-{}", escaped)  # LaTeX would join an option's hyphens into a dash.


def _latex_table(table: Table) -> str:
    titles, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in table.texts())
    columns = "".join("r" if is_right else "l" for is_right in table.is_right_aligned())
    lines = [r"\hline", titles, r"\hline", *rows, r"\hline"]
    return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *lines, r"\end{tabular}"])


def _html_table(table: Table) -> str:
    sides = ["right" if is_right else "left" for is_right in table.is_right_aligned()]
    lines = []
    for number, row in enumerate(table.texts()):
        tag = "td" if number else "th"
        cells = (
            f'<{tag} style="text-align:{side};padding:0.3em 0.6em">{html.escape(cell)}</{tag}>'
            for side, cell in zip(sides, row, strict=True)
        )
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join(["<table>", *lines, "</table>"])
