"""A search as a picture for a slide."""

import textwrap
from collections.abc import Sequence

from plyground_app.drawing.svg import element, picture, text
from plyground_app.drawing.tree import symbols
from plyground_app.drawing.tree.figure import Figure, has_bounds
from plyground_app.drawing.tree.layout import Layout, lay_out
from plyground_games.pictures.shapes import width_of

_TITLE, _CAPTION = 22, 16  # Font sizes.
_MARGIN, _TOP, _LINE = 28.0, 100.0, 24.0
_WIDEST_ROW = 1400.0  # Trees that are wider than this together go one below another.
_CAPTION_LENGTH = 100  # Characters in a line.


def as_svg(figure: Figure) -> str:
    return side_by_side_svg([figure], figure.notes)


def side_by_side_svg(figures: Sequence[Figure], notes: Sequence[str]) -> str:
    """Draw trees of one shape above one legend, each under its title."""
    layouts = [lay_out(figure.root, symbols.extent, symbols.GAP) for figure in figures]
    tree_width = max(layout.span[1] - layout.span[0] for layout in layouts)
    level = symbols.level_height(tree_width)
    panel_width = max(tree_width, *(width_of(f.title, _TITLE) for f in figures)) + 2 * _MARGIN
    panel_height = _TOP + symbols.height_of(layouts[0], level)
    columns = len(figures) if panel_width * len(figures) <= _WIDEST_ROW else 1

    summaries = [figure.summary for figure in figures if figure.summary]
    captions = [*summaries, *textwrap.wrap(" ".join(notes), _CAPTION_LENGTH)]
    legend_width, legend = _legend(figures)
    footer_width = max([legend_width, *(width_of(line, _CAPTION) * 0.85 for line in captions)])
    width = max(panel_width * columns, footer_width + 2 * _MARGIN)

    parts = []
    for place, (figure, layout) in enumerate(zip(figures, layouts, strict=True)):
        row, column = divmod(place, columns)
        middle, top = width * (column + 0.5) / columns, row * (panel_height + _MARGIN)
        edges, nodes = list[str](), list[str]()
        _draw(layout, middle - sum(layout.span) / 2, top + _TOP, level, edges, nodes)
        parts += [text(figure.title, middle, top + 36, _TITLE, font_weight="bold"), *edges, *nodes]

    bottom = top + panel_height + 40
    legend_shift = f"translate({(width - legend_width) / 2:.1f} {bottom:.1f})"
    parts.append(element("g", legend, transform=legend_shift))
    for number, line in enumerate(captions):
        parts.append(text(line, width / 2, bottom + 36 + _LINE * number, _CAPTION))
    title = ". ".join([*(figure.title for figure in figures), *summaries])
    return picture(width, bottom + 38 + _LINE * len(captions), title, parts)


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
    if shape.differs:
        edges.append(symbols.node_highlight(shape, x, y))
    nodes.append(symbols.node(shape, x, y))
    if shape.kind != "leaf":
        nodes.append(symbols.notes(shape, x, y))


def _legend(figures: Sequence[Figure]) -> tuple[float, str]:
    """The legend's width and its SVG. It explains only the symbols that the picture uses."""
    shapes = [shape for figure in figures for shape in figure.root.walk()]
    kinds = {shape.title: shape for shape in shapes if shape.children and not shape.is_pruned}
    entries = [(symbols.symbol(shape, 10, 0, 9), title) for title, shape in kinds.items()]
    principal = [shape for shape in shapes if shape.is_principal]
    if principal:
        entries.append((symbols.edge(principal[0], (0, 0, 20, 0)), figures[0].principal))
    if any(shape.differs for shape in shapes):
        entries.append((symbols.highlight(0, 20, 0, 9), "first difference"))
    if any(shape.is_pruned for shape in shapes):
        entries.append((symbols.cross(10, 0), "pruned"))
    if has_bounds(shapes):
        entries.append((text("≤ ≥", 8, 0, _CAPTION, font_weight="bold"), "only a bound"))
    if any(shape.is_estimate for shape in shapes):
        sample = text("12", 10, 0, _CAPTION, font_weight="bold", font_style="italic")
        entries.append((sample, "an estimate"))
    if any(shape.window for shape in shapes):
        entries.append((text("→", 10, 0, _CAPTION), "on entry, then on leaving"))
    x, parts = 0.0, []
    for symbol, words in entries:
        label = text(words, 28, 0, _CAPTION, "start")
        parts.append(element("g", symbol + label, transform=f"translate({x:.1f} 0)"))
        x += 52 + width_of(words, _CAPTION) * 0.88
    return x - 24, "".join(parts)
