"""A knockout's bracket as text."""

from collections.abc import Sequence

from plyground_common.documents import Document, Table
from plyground_server.results.standings import Standing
from plyground_server.schedule.ties import Tie

_LAST_STAGES = ("Final", "Semi-final", "Quarter-final")
NOTES = {
    "tie-break": "after a tie-break",
    "seeding": "level, so by seed",
    "walkover": "walkover",
    "bye": "bye",
}


def stage_name(number: int, stages: int) -> str:
    """Name a knockout's stage, counting from 1."""
    before_final = stages - number
    return _LAST_STAGES[before_final] if before_final < len(_LAST_STAGES) else f"Stage {number}"


def bracket_document(stages: Sequence[Sequence[Tie]], standings: Sequence[Standing]) -> Document:
    names = {row.version_id: row.name for row in standings}
    rows = [
        (
            stage_name(number, len(stages)),
            " against ".join(names.get(id, "?") for id in tie.version_ids),
            "-".join(f"{points:.3g}" for points in tie.points) if tie.matches else "",
            names.get(tie.winner, "") + (f" ({NOTES[tie.note]})" if tie.note else ""),
        )
        for number, ties in enumerate(stages, 1)
        for tie in ties
        if any(tie.version_ids) and tie.note != "bye"
    ]
    yield ""
    yield Table(["Stage", "Tie", ">Points", "Winner"], rows)
