"""A search as a picture whose parts appear one step at a time, with a sentence for each step."""

from dataclasses import replace
from itertools import zip_longest

from plyground_app.drawing.svg import element
from plyground_app.drawing.tree import symbols
from plyground_app.drawing.tree.figure import DrawnNode, Figure, Window
from plyground_app.drawing.tree.layout import Layout, lay_out
from plyground_app.drawing.tree.symbols import RADIUS, Ends, ends_below
from plyground_common.wording import count

_MARGIN = 24.0
_LAST = 10**6  # A placeholder for the last step's number, until that is known.


def in_steps(figure: Figure) -> tuple[str, list[str]]:
    """Return the SVG and the steps. A part shows from step `data-from` until `data-until`."""
    layout = lay_out(figure.root, symbols.extent, symbols.GAP)
    left, right = layout.span
    stepper = _Stepper(figure, symbols.level_height(right - left))
    stepper.visit(layout, _MARGIN - left, _MARGIN + RADIUS, None)
    stepper.add_step(f"{figure.summary} Best play is drawn bold.")
    last = str(len(stepper.steps) - 1)
    width = round(right - left + 2 * _MARGIN)
    height = round(symbols.height_of(layout, stepper.level) + RADIUS + 2 * _MARGIN)
    parts = "".join([*stepper.edges, *stepper.nodes]).replace(f'from="{_LAST}"', f'from="{last}"')
    size = {"viewBox": f"0 0 {width} {height}", "width": width, "height": height}
    return element("svg", parts, role="img", aria_label=figure.title, **size), stepper.steps


class _Stepper:
    def __init__(self, figure: Figure, level: float) -> None:
        self._figure, self.level = figure, level
        self.steps = ["Nothing has been searched yet."]
        self.edges: list[str] = []
        self.nodes: list[str] = []

    def add_step(self, sentence: str, at: tuple[float, float] | None = None) -> int:
        """Add a step, with a ring round the node at `at`, and return the step's number."""
        self.steps.append(sentence)
        step = len(self.steps) - 1
        if at:
            ring = element("circle", cx=at[0], cy=at[1], r=RADIUS + 12, **{"class": "focus"})
            self.edges.append(_shown(ring, step, step + 1))
        return step

    def visit(self, layout: Layout, x: float, y: float, edge: Ends | None) -> None:
        shape, window = layout.shape, layout.shape.entry_window
        name = f"{shape.title} node" if shape.children else "leaf"
        where = f"Move {shape.edge} leads to a {name}" if edge else f"The root is a {name}"
        detail = self._window_phrase(window) if shape.children else f", worth {shape.label}"
        entered = self.add_step(f"{where}{detail}.", (x, y))
        self._draw(shape, x, y, edge, entered)
        if not shape.children:
            return

        # Each note beside the node: the step at which it appears, its label, and its window.
        notes, best = [(entered, "", window)], None
        pruned = sum(child.is_pruned for child in shape.children)
        for offset, below in layout.children[: len(shape.children) - pruned]:
            self.visit(below, x + offset, y + self.level, ends_below(x, y, offset, self.level))
            best, window, change = self._update(shape, below.shape, best, window)
            is_last = below.shape is shape.children[-1]
            sentence = f"{shape.title} gets {below.shape.label}.{change}"
            if is_last:
                sentence += f" That was its last move, so it is worth {shape.label}."
            label = shape.label if is_last else _bound_so_far(shape, best)
            notes.append((self.add_step(sentence, (x, y)), label, window))
        if pruned:
            step = self.add_step(self._cut(shape, window, pruned), (x, y))
            notes.append((step, shape.label, window))
            for offset, below in layout.children[-pruned:]:
                ends = ends_below(x, y, offset, self.level)
                self._draw_pruned(below, x + offset, y + self.level, ends)
                self.nodes.append(_shown(symbols.cut_mark(ends), step))
        for (step, label, bounds), until in zip_longest(notes, [note[0] for note in notes[1:]]):
            written = symbols.notes(label, self._lines(bounds), x, y)
            self.nodes.append(_shown(written, step, until))

    def _update(
        self, shape: DrawnNode, child: DrawnNode, best: DrawnNode | None, window: Window
    ) -> tuple[DrawnNode | None, Window, str]:
        """After a child's search, return the best child, the window, and how the window changed."""
        value, text = child.result, self._figure.value_text
        if shape.kind == "chance" or not isinstance(value, int | float):
            return None, window, ""
        sign = 1 if shape.kind == "max" else -1
        if best is None or sign * value > sign * best.result:
            best = child
        if window and shape.kind == "max" and value > window[0]:
            return best, (value, window[1]), f" α rises to {text(value)}."
        if window and shape.kind == "min" and value < window[1]:
            return best, (window[0], value), f" β falls to {text(value)}."
        return best, window, ""

    def _cut(self, shape: DrawnNode, window: Window, untried: int) -> str:
        because = "by the known bounds, play would never come here"
        if shape.kind == "chance":
            because = "no outcomes that are left could bring the average between α and β"
        elif window:
            alpha, beta = map(self._figure.value_text, window)
            rival = "MIN" if shape.kind == "max" else "MAX"
            because = f"α ≥ β ({alpha} ≥ {beta}), so {rival} can do as well by not coming here"
        return f"A cut: {because}. That prunes {count(untried, 'move')}."

    def _lines(self, window: Window) -> list[str]:
        text = self._figure.value_text
        return [f"α {text(window[0])}", f"β {text(window[1])}"] if window else []

    def _window_phrase(self, window: Window) -> str:
        return f", with {' and '.join(self._lines(window))}" if window else ""

    def _draw(self, shape: DrawnNode, x: float, y: float, edge: Ends | None, entered: int) -> None:
        unseen = replace(shape, is_pruned=True, is_principal=False)
        seen = replace(shape, is_principal=False)
        for look, steps in [(unseen, (0, entered)), (seen, (entered, None))]:
            drawn = symbols.node(look, x, y)
            if edge:
                self.edges.append(_shown(symbols.edge(look, edge), *steps))
                drawn += symbols.edge_label(look, edge)
            self.nodes.append(_shown(drawn, *steps))
        if edge and shape.is_principal:
            self.edges.append(_shown(symbols.edge(shape, edge), _LAST))

    def _draw_pruned(self, layout: Layout, x: float, y: float, edge: Ends) -> None:
        self.edges.append(symbols.edge(layout.shape, edge))
        self.nodes += [symbols.node(layout.shape, x, y), symbols.edge_label(layout.shape, edge)]
        for offset, below in layout.children:
            ends = ends_below(x, y, offset, self.level)
            self._draw_pruned(below, x + offset, y + self.level, ends)


def _bound_so_far(shape: DrawnNode, best: DrawnNode | None) -> str:
    """The bound that the node's best child so far puts on its value, if any."""
    sign, other_way = ("≥", "≤") if shape.kind == "max" else ("≤", "≥")
    if best is None or best.label.startswith(other_way):
        return ""
    return sign + best.label.removeprefix(sign)


def _shown(parts: str, since: int, until: int | None = None) -> str:
    return element("g", parts, data_from=since, data_until=until) if parts else ""
