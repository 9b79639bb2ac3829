"""Chooses the mark that goes back to each submission, which all of its students can read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from plyground_app.events import warn
from plyground_app.marking.grade_sheet import Mark
from plyground_common.wording import listed
from plyground_server.records import Submission

_IDS_SHOWN = 10


def shared_marks(
    marks: Iterable[Mark], submissions: Iterable[Submission]
) -> Iterator[tuple[Submission, Mark]]:
    """Yield each submission with one partner's mark. An appeal of one's own is never shared."""
    by_submission = defaultdict(list)
    for mark in marks:
        by_submission[mark.submission_id].append(mark)
    for submission in submissions:
        partners = by_submission[submission.student]
        if not partners:
            continue
        common = set(partners[0].appeals).intersection(*(mark.appeals for mark in partners))
        if own := [mark.id for mark in partners if set(mark.appeals) != common]:
            warn(
                f"all of {submission.student} read one result, so it omits the appeals of "
                f"{some(own)}. Give those to the students yourself."
            )
        if shared := [mark for mark in partners if mark.id not in own]:
            yield submission, shared[0]


def some(ids: Sequence[str]) -> str:
    """List the first few ids, and count the rest."""
    rest = [f"{len(ids) - _IDS_SHOWN:,} more"] if len(ids) > _IDS_SHOWN else []
    return listed([*ids[:_IDS_SHOWN], *rest])
