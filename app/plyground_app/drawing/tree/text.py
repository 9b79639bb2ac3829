"""A search as lines for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from plyground_app.drawing.tree.figure import DrawnNode, Figure, has_bounds
from plyground_common.wording import count

_DIFFERS = "  ← differs"
_ESTIMATE = " (estimate)"
_GUTTER = 6  # The columns between two trees.


def as_text(figure: Figure) -> str:
    lines = [figure.title, "", *_lines(figure.root, "", ""), "", figure.summary]
    return "\n".join([*lines, " ".join([*figure.notes, *_legend([figure])])])


def side_by_side_text(figures: Sequence[Figure], notes: Sequence[str], width: int) -> str:
    """Write trees of one shape in columns, or one below another if `width` is too narrow."""
    roots = [figure.root for figure in figures]
    columns = [[figure.title, *_lines(figure.root, "", "", roots)] for figure in figures]
    widths = [max(map(cell_len, column)) + _GUTTER for column in columns]
    if sum(widths) - _GUTTER <= width:
        rows = zip(*columns, strict=True)
        trees = "\n".join("".join(map(set_cell_size, row, widths)).rstrip() for row in rows)
    else:
        trees = "\n\n".join("\n".join(column) for column in columns)
    footer = textwrap.fill(" ".join([*notes, *_legend(figures)]), width)
    return f"{trees}\n\n{footer}".rstrip()


def _legend(figures: Sequence[Figure]) -> Iterator[str]:
    """Explain only the marks that the trees use."""
    shapes = [shape for figure in figures for shape in figure.root.walk()]
    if any(shape.is_principal for shape in shapes):
        yield f"* marks {figures[0].principal}."
    if has_bounds(shapes):
        yield "≤ and ≥ mark bounds."


def _lines(
    shape: DrawnNode, branch: str, indent: str, beside: Sequence[DrawnNode] = ()
) -> Iterator[str]:
    """Write a subtree. `beside` holds the same node in each tree that shares these rows."""
    star = "*" if shape.is_principal else ""
    move = f"{shape.edge}{star}: " if shape.edge else ""
    is_folded = all(node.is_pruned and not _differs_below(node) for node in [shape, *beside])
    yield f"{branch}{move}{_description(shape, is_folded)}{_DIFFERS if shape.differs else ''}"
    if is_folded:
        return
    for place, child in enumerate(shape.children):
        fork, rail = ("└── ", "    ") if child is shape.children[-1] else ("├── ", "│   ")
        others = [node.children[place] for node in beside]
        yield from _lines(child, indent + fork, indent + rail, others)


def _differs_below(shape: DrawnNode) -> bool:
    return any(below.differs for child in shape.children for below in child.walk())


def _description(shape: DrawnNode, is_folded: bool) -> str:
    if not shape.is_pruned:
        value = shape.label or "?"
        value = value if shape.kind == "leaf" else f"{shape.title} {shape.label}".rstrip()
        value += _ESTIMATE if shape.is_estimate else ""
        return value + (f"   [{', '.join(shape.window)}]" if shape.window else "")
    what = shape.label if shape.kind == "leaf" else shape.title
    what += _ESTIMATE if shape.is_estimate else ""
    if is_folded and shape.children:
        leaves = sum(not below.children for below in shape.walk())
        what += f", {count(leaves, 'leaf', 'leaves')}"
    return f"pruned: {what}" if what else "pruned"
