"""The content of a drawing of a search, which every format shares."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from plyground_app.drawing.tree.numbers import probability_text
from plyground_common.wording import brief
from plyground_games import Game, Mover


@dataclass(kw_only=True)
class DrawnNode:
    kind: str  # max, min, chance or leaf. With two utilities, max is the first seat.
    title: str
    seat: Mover | None = None  # The mover, where there are too many seats for `kind` to tell which.
    edge: str  # The move that leads to the node, with any probability.
    label: str  # The value, marked if it is a bound.
    detail: str = ""  # A small line under an inner node's value.
    is_estimate: bool = False
    # α and β, each followed by its new value if it changed.
    window: list[str] = field(default_factory=list)
    is_pruned: bool
    is_principal: bool
    differs: bool = False  # Whether this is the first node at which two trees differ.
    board: list[str] = field(default_factory=list)  # A leaf's rows, if the game has a board.
    facts: dict[str, Any] = field(default_factory=dict)  # The node as JSON.
    children: list["DrawnNode"]

    def walk(self) -> Iterator["DrawnNode"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(kw_only=True)
class Figure:
    title: str
    root: DrawnNode
    summary: str = ""
    notes: list[str] = field(default_factory=list)
    principal: str = "best play"  # What the legend calls the branches that are marked.
    facts: dict[str, Any] = field(default_factory=dict)  # The search as JSON.


def title_of(kind: str) -> str:
    return kind.upper() if kind in ("max", "min") else kind


def edge_text(move: str, probability: float | None) -> str:
    return move if probability is None else f"{move} ({probability_text(probability)})"


def game_text(game: Game[Any]) -> str:
    return "a tree" if game.name == "tree" else brief(game.spec)


def has_bounds(shapes: list[DrawnNode]) -> bool:
    return any(sign in shape.label for shape in shapes for sign in "≤≥")
