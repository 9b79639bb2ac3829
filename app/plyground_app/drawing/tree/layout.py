"""Places a tree's nodes side by side, as closely as their labels allow."""

from collections.abc import Callable
from dataclasses import dataclass, field

from plyground_app.drawing.tree.figure import DrawnNode

Extent = tuple[float, float]  # How far something extends to the left (below 0) and to the right.


@dataclass
class Layout:
    """One subtree, with its root at x = 0."""

    shape: DrawnNode
    outline: list[Extent]  # The subtree's extent at each level, from the root down.
    children: list[tuple[float, "Layout"]] = field(default_factory=list)

    @property
    def span(self) -> Extent:
        return min(left for left, _ in self.outline), max(right for _, right in self.outline)


def lay_out(shape: DrawnNode, extent_of: Callable[[DrawnNode], Extent], gap: float) -> Layout:
    placed: list[tuple[float, Layout]] = []
    outline: list[Extent] = []
    for child in (lay_out(child, extent_of, gap) for child in shape.children):
        # Cousins stand further apart than siblings, so that families can be told apart.
        levels = enumerate(zip(outline, child.outline, strict=False))
        clearances = [own[1] - new[0] + gap * (2 if level else 1) for level, (own, new) in levels]
        x = max(clearances, default=0.0)
        placed.append((x, child))
        for level, (left, right) in enumerate(child.outline):
            if level < len(outline):
                outline[level] = (outline[level][0], x + right)
            else:
                outline.append((x + left, x + right))
    middle = placed[-1][0] / 2 if placed else 0.0
    below = [(left - middle, right - middle) for left, right in outline]
    return Layout(shape, [extent_of(shape), *below], [(x - middle, child) for x, child in placed])
