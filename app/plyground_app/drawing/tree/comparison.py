"""An agent's tree beside the right one, for a fault that a check of its search found."""

from plyground_agents.analysis.diagnosis.findings import SearchFault, ShownNode
from plyground_app.drawing.tree.figure import DrawnNode, Figure, edge_text, title_of
from plyground_app.drawing.tree.svg import side_by_side_svg
from plyground_app.drawing.tree.text import side_by_side_text

_NO_NUMBER = "The agent's tree has a value only where one of its functions returned one."


def comparison_text(fault: SearchFault, width: int = 100) -> str:
    """Write a fault's trees in lines of `width` columns. Return "" if it has no trees."""
    figures = _figures(fault)
    return side_by_side_text(figures, _notes(fault, figures[0]), width) if figures else ""


def comparison_svg(fault: SearchFault) -> str:
    """Draw a fault's trees as one picture. Return "" if it has no trees."""
    figures = _figures(fault)
    return side_by_side_svg(figures, _notes(fault, figures[0])) if figures else ""


def _figures(fault: SearchFault) -> list[Figure]:
    if not (fault.agent_tree and fault.right_tree):
        return []
    trees = {"Your search": fault.agent_tree, "The right search": fault.right_tree}
    return [
        Figure(title=title, root=_drawn_node(root), principal="the move played")
        for title, root in trees.items()
    ]


def _notes(fault: SearchFault, agents: Figure) -> list[str]:
    if all(shape.label or shape.is_pruned for shape in agents.root.walk()):
        return fault.tree_notes
    return [*fault.tree_notes, _NO_NUMBER]


def _drawn_node(node: ShownNode) -> DrawnNode:
    return DrawnNode(
        kind=node.kind,
        title=title_of(node.kind),
        edge=edge_text(node.move, node.probability),
        label=node.label,
        is_pruned=node.is_pruned,
        is_principal=node.is_chosen,
        differs=node.differs,
        children=[_drawn_node(child) for child in node.children],
    )
