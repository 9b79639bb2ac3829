"""A search as a picture for a slide."""

from plyground_app.drawing.svg import element, picture, text, width_of
from plyground_app.drawing.tree import symbols
from plyground_app.drawing.tree.figure import Figure
from plyground_app.drawing.tree.layout import Layout, lay_out

_CAPTION = 16  # A font size.
_MARGIN, _TOP = 28.0, 100.0


def as_svg(figure: Figure) -> str:
    layout = lay_out(figure.root, symbols.extent, symbols.GAP)
    left, right = layout.span
    legend_width, legend = _legend(figure)
    captions = [figure.summary, " ".join(figure.notes)]
    widest = max(width_of(figure.title, 22), *(width_of(c, _CAPTION) * 0.85 for c in captions))
    width = max(right - left, legend_width, widest) + 2 * _MARGIN

    step = symbols.level_height(right - left)
    bottom = _TOP + symbols.height_of(layout, step) + 40
    edges, nodes = list[str](), list[str]()
    _draw(layout, (width - left - right) / 2, _TOP, step, edges, nodes)
    legend_shift = f"translate({(width - legend_width) / 2:.1f} {bottom:.1f})"
    return picture(
        width,
        bottom + (86 if figure.notes else 62),
        f"{figure.title}. {figure.summary}",
        [
            text(figure.title, width / 2, 36, 22, font_weight="bold"),
            *edges,
            *nodes,
            element("g", legend, transform=legend_shift),
            *(text(c, width / 2, bottom + 36 + 24 * n, _CAPTION) for n, c in enumerate(captions)),
        ],
    )


def _draw(
    layout: Layout, x: float, y: float, step: float, edges: list[str], nodes: list[str]
) -> None:
    shape = layout.shape
    for offset, below in layout.children:
        ends = symbols.ends_below(x, y, offset, step)
        edges.append(symbols.edge(below.shape, ends))
        nodes.append(symbols.edge_label(below.shape, ends))
        if below.shape.is_pruned and not shape.is_pruned:
            nodes.append(symbols.cut_mark(ends))
        _draw(below, x + offset, y + step, step, edges, nodes)
    nodes.append(symbols.node(shape, x, y))
    if shape.children:
        nodes.append(symbols.notes(shape.label, shape.window, x, y))


def _legend(figure: Figure) -> tuple[float, str]:
    """The legend's width and its SVG. It explains only the symbols that the picture uses."""
    shapes = list(figure.root.walk())
    kinds = {shape.title: shape for shape in shapes if shape.children and not shape.is_pruned}
    entries = [(symbols.symbol(shape, 10, 0, 9), title) for title, shape in kinds.items()]
    entries.append((symbols.edge(figure.root, (0, 0, 20, 0)), "best play"))
    if any(shape.is_pruned for shape in shapes):
        entries.append((symbols.cross(10, 0), "pruned"))
    if any(sign in shape.label for shape in shapes for sign in "≤≥"):
        entries.append((text("≤ ≥", 8, 0, _CAPTION, font_weight="bold"), "only a bound"))
    if any(shape.window for shape in shapes):
        entries.append((text("→", 10, 0, _CAPTION), "on entry, then on leaving"))
    x, parts = 0.0, []
    for symbol, words in entries:
        label = text(words, 28, 0, _CAPTION, "start")
        parts.append(element("g", symbol + label, transform=f"translate({x:.1f} 0)"))
        x += 52 + width_of(words, _CAPTION) * 0.88
    return x - 24, "".join(parts)
