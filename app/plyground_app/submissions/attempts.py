"""Picks a student's last attempt, in an export that has all of them."""

from plyground_app.submissions.exports import Upload
from plyground_app.submissions.unpacking import is_document
from plyground_common.errors import SpecError
from plyground_common.wording import count


def last_attempt(uploads: list[Upload]) -> tuple[list[Upload], list[str]]:
    """Return the uploads that count, and a note if there are others.

    An attempt that holds only documents, such as a report sent after the code, replaces nothing.
    """
    attempts = {upload.parsed.attempt for upload in uploads}
    if len(attempts) == 1:
        return uploads, []
    with_code = list(filter(_may_hold_code, uploads)) or uploads
    numbers = {upload.parsed.attempt: upload.parsed.upload_number for upload in with_code}
    if len(numbers) > 1 and not all(numbers.values()):
        names = "".join(sorted({f"\n  {upload.member.parts[0]}" for upload in uploads}))
        raise SpecError(
            f"It is not clear which of these attempts is the last:{names}\n"
            "Download the export with the platform set to English, or delete the earlier attempts."
        )
    last = max(numbers, key=lambda attempt: numbers[attempt])
    note = f"The attempt of {last} counts, and not the {count(len(attempts) - 1, 'other')}."
    return [upload for upload in uploads if upload.parsed.attempt == last], [note]


def _may_hold_code(upload: Upload) -> bool:
    path = upload.parsed.path
    return bool(path and not is_document(path[-1]))
