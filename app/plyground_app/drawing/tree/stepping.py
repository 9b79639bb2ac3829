"""A search as a picture whose parts appear one step at a time, with a sentence for each step."""

from dataclasses import replace
from itertools import zip_longest

from plyground_agents.analysis.tracing import Trace, TraceNode
from plyground_app.drawing import svg
from plyground_app.drawing.svg import element, text
from plyground_app.drawing.tree import symbols
from plyground_app.drawing.tree.conclusion import conclusion_of
from plyground_app.drawing.tree.figure import DrawnNode, Figure
from plyground_app.drawing.tree.layout import Extent, Layout, lay_out
from plyground_app.drawing.tree.narration import Narrator, Step
from plyground_app.drawing.tree.symbols import RADIUS, Ends, ends_below
from plyground_app.drawing.tree.values import ValueFormatter
from plyground_games.pictures.shapes import width_of

_MARGIN = 16.0
_RING, _RING_COLOUR = RADIUS + 12, "#ffe58a"
_TALLEST, _LOWEST_LEVEL = 420.0, 88.0  # Levels are brought closer, so that a deep tree fits.
_ESTIMATES, _CAPTION_SIZE = "Values in italics are estimates.", 15


def in_steps(trace: Trace, figure: Figure) -> tuple[str, list[str]]:
    """Return the SVG, which shows step 0, and the steps' sentences.

    A part shows from the step in its `data-from`, until that in its `data-until`.
    """
    values = ValueFormatter(trace)
    drawing = _Drawing(Narrator(trace, values), figure.root, trace.root)
    layout = lay_out(figure.root, drawing.extent, symbols.GAP)
    left, right = layout.span
    level = min(symbols.level_height(right - left), _TALLEST / (len(layout.outline) - 1))
    drawing.level = max(level, _LOWEST_LEVEL)

    caption = _ESTIMATES if values.has_estimates else ""
    width = max(right - left, width_of(caption, _CAPTION_SIZE)) + 2 * _MARGIN
    x, y = (width - left - right) / 2, _RING + (2 * _CAPTION_SIZE if caption else 4)
    height = y + symbols.height_of(layout, drawing.level) + _MARGIN
    drawing.visit(layout, x, y, None)
    drawing.finish(f"{figure.summary} {conclusion_of(trace, values)}", (x, y))

    heading = text(caption, x, _CAPTION_SIZE, _CAPTION_SIZE, font_style="italic")
    content = "".join([*drawing.edges, *drawing.nodes, heading])
    return svg.root(width, height, content, aria_label=figure.title), drawing.sentences


class _Drawing:
    def __init__(self, narrator: Narrator, root: DrawnNode, record: TraceNode) -> None:
        self._narrator = narrator
        self.level = _LOWEST_LEVEL
        self.sentences = ["Nothing has been searched yet."]
        self.edges: list[str] = []
        self.nodes: list[str] = []
        self._best_play: list[str] = []
        self._steps: dict[int, list[Step]] = {}  # By the id of the drawn node.
        self._narrate(root, record, None)

    def extent(self, shape: DrawnNode) -> Extent:
        """The room that a node needs for all that is ever written beside it."""
        if not shape.children:
            return symbols.extent(shape)
        steps = self._steps.get(id(shape), [Step("")])
        lefts, rights = zip(*(symbols.extent(self._at(shape, step)) for step in steps), strict=True)
        return min(lefts), max(rights)

    def visit(self, layout: Layout, x: float, y: float, edge: Ends | None) -> None:
        shape = layout.shape
        steps = self._steps[id(shape)]
        numbers = [self._add_step(steps[0].sentence, x, y)]
        self._draw(shape, x, y, edge, numbers[0])
        if not shape.children:
            return
        for offset, below in layout.children:
            if not below.shape.is_pruned:
                self.visit(below, x + offset, y + self.level, ends_below(x, y, offset, self.level))
                numbers.append(self._add_step(steps[len(numbers)].sentence, x, y))
        pruned = [(offset, below) for offset, below in layout.children if below.shape.is_pruned]
        if pruned:
            numbers.append(self._add_step(steps[-1].sentence, x, y))
        for offset, below in pruned:
            ends = ends_below(x, y, offset, self.level)
            self._draw_pruned(below, x + offset, y + self.level, ends)
            self.nodes.append(_shown(symbols.cut_mark(ends), numbers[-1]))
        for step, since, until in zip_longest(steps, numbers, numbers[1:]):
            self.nodes.append(_shown(symbols.notes(self._at(shape, step), x, y), since, until))

    def finish(self, sentence: str, root: tuple[float, float]) -> None:
        """Add the last step, in which best play is drawn bold."""
        last = self._add_step(sentence, *root)
        self.edges.append(_shown("".join(self._best_play), last))

    def _narrate(self, shape: DrawnNode, record: TraceNode, parent: TraceNode | None) -> None:
        self._steps[id(shape)] = self._narrator.steps_at(record, parent)
        for child, tried in zip(shape.children, record.tried, strict=False):
            self._narrate(child, tried, record)

    def _at(self, shape: DrawnNode, step: Step) -> DrawnNode:
        """An inner node as it is at one of its steps."""
        window = self._narrator.window_lines(step.window)
        return replace(
            shape, label=step.label, window=window, detail=step.detail, is_estimate=step.is_estimate
        )

    def _add_step(self, sentence: str, x: float, y: float) -> int:
        """Add a step, with a ring round the node at `x` and `y`, and return the step's number."""
        self.sentences.append(sentence.replace("….", "…"))
        number = len(self.sentences) - 1
        ring = element("circle", cx=x, cy=y, r=_RING, fill=_RING_COLOUR, **{"class": "focus"})
        self.edges.insert(0, _shown(ring, number, number + 1))
        return number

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
            self._best_play.append(symbols.edge(shape, edge))

    def _draw_pruned(self, layout: Layout, x: float, y: float, edge: Ends) -> None:
        self.edges.append(symbols.edge(layout.shape, edge))
        self.nodes += [symbols.node(layout.shape, x, y), symbols.edge_label(layout.shape, edge)]
        for offset, below in layout.children:
            ends = ends_below(x, y, offset, self.level)
            self._draw_pruned(below, x + offset, y + self.level, ends)


def _shown(parts: str, since: int, until: int | None = None) -> str:
    """Group the parts of some steps. They have `display`, since SVG viewers ignore `hidden`."""
    display = "none" if since else None
    return element("g", parts, data_from=since, data_until=until, display=display) if parts else ""
