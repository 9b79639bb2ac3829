"""A search as lines for a terminal."""

from collections.abc import Iterator

from plyground_app.drawing.tree.figure import DrawnNode, Figure
from plyground_common.wording import count


def as_text(figure: Figure) -> str:
    legend = "* marks best play. ≤ and ≥ mark bounds."
    lines = [figure.title, "", *_lines(figure.root, "", ""), "", figure.summary]
    return "\n".join([*lines, " ".join([*figure.notes, legend])])


def _lines(shape: DrawnNode, branch: str, indent: str) -> Iterator[str]:
    star = "*" if shape.is_principal else ""
    move = f"{shape.edge}{star}: " if shape.edge else ""
    if shape.is_pruned:
        leaves = sum(not below.children for below in shape.walk())
        what = f"{shape.title}, {count(leaves, 'leaf', 'leaves')}"
        yield f"{branch}{move}pruned: {what if shape.children else shape.label}"
        return
    value = f"{shape.title} {shape.label}" if shape.children else shape.label
    yield f"{branch}{move}{value}" + (f"   [{', '.join(shape.window)}]" if shape.window else "")
    for child in shape.children:
        fork, rail = ("└── ", "    ") if child is shape.children[-1] else ("├── ", "│   ")
        yield from _lines(child, indent + fork, indent + rail)
