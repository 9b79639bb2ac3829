"""A search as a picture whose parts appear one step at a time, with a sentence for each step."""

from dataclasses import replace
from itertools import zip_longest

from plyground_app.drawing.svg import element
from plyground_app.drawing.tree import symbols
from plyground_app.drawing.tree.figure import Figure, Shape
from plyground_app.drawing.tree.layout import Layout, lay_out
from plyground_app.drawing.tree.symbols import RADIUS, Ends
from plyground_common.wording import count

_MARGIN = 24.0
_LAST = 10**6  # A page shows this for its last step.


def in_steps(figure: Figure) -> tuple[str, list[str]]:
    """Each part of the picture shows from the step in `data-from`, until that in `data-until`."""
    layout = lay_out(figure.root, symbols.reach, symbols.GAP)
    left, right = layout.span
    story = _Story(figure, symbols.level_height(right - left))
    story.visit(layout, _MARGIN - left, _MARGIN + RADIUS, None)
    story.say(f"{figure.summary} Best play is drawn bold.")
    last = str(len(story.steps) - 1)
    width = round(right - left + 2 * _MARGIN)
    height = round(symbols.height_of(layout, story.level) + RADIUS + 2 * _MARGIN)
    parts = "".join([*story.edges, *story.nodes]).replace(f'from="{_LAST}"', f'from="{last}"')
    size = {"viewBox": f"0 0 {width} {height}", "width": width, "height": height}
    return element("svg", parts, role="img", aria_label=figure.title, **size), story.steps


class _Story:
    def __init__(self, figure: Figure, level: float) -> None:
        self._figure, self.level = figure, level
        self.steps = ["Nothing has been searched yet."]
        self.edges: list[str] = []
        self.nodes: list[str] = []

    def say(self, sentence: str, at: tuple[float, float] | None = None) -> int:
        """Adds a step, and gives its number."""
        self.steps.append(sentence)
        step = len(self.steps) - 1
        if at:
            ring = element("circle", cx=at[0], cy=at[1], r=RADIUS + 12, **{"class": "focus"})
            self.edges.append(_shown(ring, step, step + 1))
        return step

    def visit(self, layout: Layout, x: float, y: float, edge: Ends | None) -> None:
        shape, window = layout.shape, layout.shape.record.window
        name = f"{shape.title} node" if shape.children else "leaf"
        where = f"Move {shape.edge} leads to a {name}" if edge else f"The root is a {name}"
        worth = self._with(window) if shape.children else f", worth {shape.label}"
        entered = self.say(f"{where}{worth}.", (x, y))
        self._draw(shape, x, y, edge, entered)
        if not shape.children:
            return

        # What is written beside the node, and the step from which it is.
        notes, best = [(entered, "", window)], None
        for offset, below in layout.children:
            if not below.shape.is_pruned:
                self.visit(below, x + offset, y + self.level, self._ends(x, y, offset))
                best, window, news = self._learn(shape, below.shape, best, window)
                is_last = below.shape is shape.children[-1]
                ending = f" That was its last move, so it is worth {shape.label}." * is_last
                step = self.say(f"{shape.title} gets {below.shape.label}.{news}{ending}", (x, y))
                notes.append((step, shape.label if is_last else _so_far(shape, best), window))
        if untried := [
            (offset, below) for offset, below in layout.children if below.shape.is_pruned
        ]:
            step = self.say(self._cut(shape, window, len(untried)), (x, y))
            notes.append((step, shape.label, window))
            for offset, below in untried:
                self._draw_pruned(below, x + offset, y + self.level, self._ends(x, y, offset))
                self.nodes.append(_shown(symbols.cut_mark(self._ends(x, y, offset)), step))
        for (step, label, bounds), until in zip_longest(notes, [note[0] for note in notes[1:]]):
            written = symbols.notes(label, self._lines(bounds), x, y)
            self.nodes.append(_shown(written, step, until))

    def _learn(
        self, shape: Shape, child: Shape, best: Shape | None, window: tuple[float, float] | None
    ) -> tuple[Shape | None, tuple[float, float] | None, str]:
        """The best child so far, the window, and a sentence on any change in that."""
        value, text = child.record.result, self._figure.scale.text
        if shape.kind == "chance" or not isinstance(value, int | float):
            return None, window, ""
        sign = 1 if shape.kind == "max" else -1
        if best is None or sign * value > sign * best.record.result:
            best = child
        if window and shape.kind == "max" and value > window[0]:
            return best, (value, window[1]), f" α rises to {text(value)}."
        if window and shape.kind == "min" and value < window[1]:
            return best, (window[0], value), f" β falls to {text(value)}."
        return best, window, ""

    def _cut(self, shape: Shape, window: tuple[float, float] | None, untried: int) -> str:
        because = "by the known bounds, play would never come here"
        if shape.kind == "chance":
            because = "no outcomes that are left could bring the average between α and β"
        elif window:
            alpha, beta = map(self._figure.scale.text, window)
            rival = "MIN" if shape.kind == "max" else "MAX"
            because = f"α ≥ β ({alpha} ≥ {beta}), so {rival} can do as well by not coming here"
        return f"A cut: {because}. That prunes {count(untried, 'move')}."

    def _lines(self, window: tuple[float, float] | None) -> list[str]:
        text = self._figure.scale.text
        return [f"α {text(window[0])}", f"β {text(window[1])}"] if window else []

    def _with(self, window: tuple[float, float] | None) -> str:
        return f", with {' and '.join(self._lines(window))}" if window else ""

    def _ends(self, x: float, y: float, offset: float) -> Ends:
        return symbols.ends_below(x, y, offset, self.level)

    def _draw(self, shape: Shape, x: float, y: float, edge: Ends | None, entered: int) -> None:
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
            self._draw_pruned(below, x + offset, y + self.level, self._ends(x, y, offset))


def _so_far(shape: Shape, best: Shape | None) -> str:
    """What the node's value is already known to be, if anything."""
    sign, other_way = ("≥", "≤") if shape.kind == "max" else ("≤", "≥")
    if best is None or best.label.startswith(other_way):
        return ""
    return sign + best.label.removeprefix(sign)


def _shown(parts: str, since: int, until: int | None = None) -> str:
    return element("g", parts, data_from=since, data_until=until) if parts else ""
