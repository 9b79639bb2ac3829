"""Lays a student's feedback out as plain text."""

import textwrap
from collections.abc import Iterator

from plyground_app.marking.feedback_files.losses import Loss, Losses
from plyground_app.marking.feedback_files.searches import SearchFeedback
from plyground_app.marking.feedback_files.summary import Part, Summary
from plyground_common.wording import printable, quoted
from plyground_games.move_lists import join_moves


def as_text(summary: Summary, losses: Losses, search: SearchFeedback | None = None) -> str:
    result = f"{summary.result}, {summary.margin}" if summary.margin else summary.result
    paragraphs = [
        [summary.student, f"{summary.title}: {result}"],
        summary.appeals,
        [*map(_describe_part, summary.parts), *summary.standing],
        summary.problems,
        summary.notes,
        [*summary.entry, summary.origin],
        ["Your search", search.text] if search else [],
        *(list(_loss_lines(loss)) for loss in losses.shown),
        textwrap.wrap(losses.rest),
    ]
    return printable("\n\n".join("\n".join(lines) for lines in paragraphs if lines)) + "\n"


def _describe_part(part: Part) -> str:
    earned = f" That earned {part.earned}." if part.earned else ""
    subject = part.name if part.is_search else f"Against {part.name}"
    return f"{subject}, worth {part.worth}: {part.result}.{earned}"


def _loss_lines(loss: Loss) -> Iterator[str]:
    yield loss.heading
    yield from loss.account
    if loss.replay:
        moves = [move.text for turn in loss.replay.turns for move in turn]
        yield f"{loss.moves_label}: {join_moves(moves) or 'none'}"
        if loss.replay.last_view:
            yield textwrap.indent(loss.replay.last_view, "  ")
    for sentence, quotation in loss.log:
        yield quoted(sentence, quotation) if quotation else sentence
