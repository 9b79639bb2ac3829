"""Puts what a check of a search found into words, for the agent's author."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from plyground_agents.analysis.diagnosis.findings import Problem, SearchFault, SearchFinding
from plyground_app.drawing.tree.comparison import comparison_text
from plyground_common.wording import count, printable, quoted
from plyground_games.move_lists import join_moves

_WIDTH = 96
_NO_DEPTH = (
    "Note: The search was named without a depth, so it must go to the end of the game. "
    "To check one that stops sooner, give its depth, as in alphabeta:depth=3."
)
_VERDICTS = {
    Problem.CRASH: "search fails",
    Problem.DEPTH: "wrong depth",
    Problem.MOVE: "wrong move",
    Problem.EARLY_CUT: "prunes too much",
    Problem.MISSED_CUT: "prunes too little",
    Problem.VALUE: "wrong value",
    Problem.TIE: "wrong move in a tie",
}


class Part(NamedTuple):
    """A paragraph, a block whose layout matters, or the two trees as text."""

    kind: Literal["text", "block", "trees"]
    text: str


def search_verdict(finding: SearchFinding) -> str:
    if finding.fault:
        return _VERDICTS[finding.fault.problem]
    return "ok" if finding.was_watched else "moves ok, search not seen"


def search_summary(finding: SearchFinding) -> str:
    if finding.fault and finding.fault.problem is Problem.CRASH:
        return finding.fault.detail
    if finding.fault:
        return f"It does not search as {finding.search} does. {finding.fault.detail}"
    positions = count(finding.positions, "position")
    if finding.was_watched:
        return f"It searched as {finding.search} does, in {positions}."
    if not finding.positions:
        return "Its search could not be seen."
    return f"Its search could not be seen. Only its moves were judged, in {positions}."


def search_parts(finding: SearchFinding, game_spec: str) -> list[Part]:
    """Return all that follows the verdict. An agent's own text in it is safe for a terminal."""
    parts = [Part("text", search_summary(finding))]
    if finding.fault:
        parts += _fault_parts(finding.fault, game_spec)
    parts += [Part("text", f"Left out: {text}") for text in finding.left_out]
    parts += [Part("text", f"Note: {text}") for text in finding.notes]
    if finding.fault and finding.fault.problem is not Problem.CRASH and not _has_depth(finding):
        parts.append(Part("text", _NO_DEPTH))
    return [Part(kind, printable(text)) for kind, text in parts]


def search_account(finding: SearchFinding, game_spec: str, with_trees: bool = True) -> str:
    """Write `search_parts` as plain text."""
    texts = []
    for kind, text in search_parts(finding, game_spec):
        if kind == "text":
            texts.append(textwrap.fill(text, _WIDTH, break_on_hyphens=False))
        elif kind == "block":
            texts.append(textwrap.indent(text, "  "))
        elif with_trees:
            texts.append(f"\n{text}\n")
    return "\n".join(texts)


def _has_depth(finding: SearchFinding) -> bool:
    return "depth" in finding.search


def _fault_parts(fault: SearchFault, game_spec: str) -> Iterator[Part]:
    if fault.traceback:
        yield Part("block", quoted("The error:", fault.traceback))
    where = f"after {count(len(fault.moves), 'move')}" if fault.moves else "at the start"
    yield Part("text", f"It is in the {fault.seat} seat, {where}:")
    yield Part("block", fault.position)
    remark = "" if fault.is_real_turn else ", though the fault may show only in the check's tree"
    yield Part("text", f"To give your agent this turn{remark}:")
    yield Part("block", _reproduction(game_spec, fault.moves))
    if fault.difference:
        node = f"the one after {join_moves(fault.node)}" if fault.node else "the root"
        yield Part("text", f"The first node that differs is {node}. {fault.difference}")
    if trees := comparison_text(fault, _WIDTH):
        yield Part("trees", trees)
    if fault.advice:
        yield Part("text", f"Likely cause: {fault.advice}")


def _reproduction(game_spec: str, moves: Sequence[str]) -> str:
    """Write Python that runs as it is pasted. JSON's strings and lists are Python's too."""
    has_spaces = any(" " in move for move in moves)
    arguments = [game_spec, list(moves) if has_spaces else " ".join(moves)]
    written = ", ".join(json.dumps(argument, ensure_ascii=False) for argument in arguments)
    return f"from plyground_agents import turn_after\nturn = turn_after({written})"
