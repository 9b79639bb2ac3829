"""Chooses the mark that goes back to each submission, which all of its students can read."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from plyground_app.events import warn
from plyground_app.marking.grade_sheet import Mark
from plyground_common.wording import listed
from plyground_server.records import Submission

_IDS_SHOWN = 10


def shared_marks(
    marks: Iterable[Mark], submissions: Iterable[Submission], returned: Collection[str]
) -> Iterator[tuple[Submission, Mark]]:
    """Yield each submission with one partner's mark. An appeal of one's own is never shared.

    `returned` has the ids whose marks go back. Their partners read the result in any case.
    """
    by_submission = defaultdict(list)
    for mark in marks:
        by_submission[mark.submission_id].append(mark)
    for submission in submissions:
        team, partners = submission.student, by_submission[submission.student]
        if not any(mark.id in returned for mark in partners):
            continue
        common = set(partners[0].appeals).intersection(*(mark.appeals for mark in partners))
        own = [mark.id for mark in partners if set(mark.appeals) != common]
        shared = [mark for mark in partners if mark.id in returned and mark.id not in own]
        if not shared:
            warn(
                f"nothing goes back to {team}, whose students would all read the appeals of "
                f"{some(own)}. If those are for the whole team, withdraw them, and appeal for "
                f"{team} instead."
            )
            continue
        if own:
            warn(
                f"all of {team} read one result, so it omits the appeals of {some(own)}. "
                "Give those to the students yourself."
            )
        uploaders = (mark for mark in shared if mark.id == submission.platform_id)
        yield submission, next(uploaders, shared[0])


def warn_of_missed(submissions: Sequence[Submission], cause: str) -> None:
    if submissions:
        ids = [submission.student for submission in submissions]
        warn(f"give {some(ids)} their feedback yourself. It cannot be uploaded, since {cause}.")


def some(ids: Sequence[str]) -> str:
    """List the first few ids, and count the rest."""
    rest = [f"{len(ids) - _IDS_SHOWN:,} more"] if len(ids) > _IDS_SHOWN else []
    return listed([*ids[:_IDS_SHOWN], *rest])
