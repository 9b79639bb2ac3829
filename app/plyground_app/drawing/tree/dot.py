"""A search in Graphviz's DOT language."""

import json

from plyground_app.drawing.tree.figure import DrawnNode, Figure

_SHAPES = {"max": "triangle", "min": "invtriangle", "chance": "ellipse", "leaf": "box"}


def as_dot(figure: Figure) -> str:
    names = {id(shape): f"n{place}" for place, shape in enumerate(figure.root.walk())}
    caption = "\n".join([figure.title, figure.summary, *figure.notes])
    lines = [
        "digraph search {",
        f"  graph [ordering=out, labelloc=t, fontname=Helvetica, label={_quoted(caption)}];",
        "  node [fontname=Helvetica, margin=0];",
        "  edge [fontname=Helvetica, arrowhead=none];",
    ]
    for shape in figure.root.walk():
        mover = [] if shape.seat is None else [shape.seat.word]
        value = [shape.label, "(estimate)"] if shape.is_estimate else [shape.label]
        name, label = names[id(shape)], _quoted("\n".join([*mover, *value, *shape.window]))
        lines.append(f"  {name} [shape={_SHAPES[shape.kind]}, label={label}{_style(shape)}];")
        for child in shape.children:
            label = _quoted(f" {child.edge}")
            lines.append(f"  {name} -> {names[id(child)]} [label={label}{_style(child)}];")
    return "\n".join([*lines, "}"])


def _style(shape: DrawnNode) -> str:
    if shape.is_pruned:
        return ", style=dashed, color=gray55, fontcolor=gray45"
    return ", penwidth=2.5" if shape.is_principal else ""


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
